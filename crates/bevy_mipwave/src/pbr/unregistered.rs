//! Finds the streamed images that materials of unregistered types may share, so that they load whole.
//!
//! The fields of such a material cannot be read. It is assumed to have the images of the material
//! that it replaced on its entity, and of the model that its mesh came from.

use std::any::TypeId;

use bevy::ecs::archetype::Archetypes;
use bevy::ecs::component::Components;
use bevy::pbr::Material;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;

use super::materials::MaterialRegistry;
use crate::StreamedImages;

/// The images of the streamed material that was last removed from an entity.
#[derive(Component)]
pub struct FormerImages(Vec<AssetId<Image>>);

pub fn record_former_images<M: Material>(
    removal: On<Remove<MeshMaterial3d<M>>>,
    materials: Query<&MeshMaterial3d<M>>,
    registry: Res<MaterialRegistry>,
    mut commands: Commands,
) {
    if let Ok(material) = materials.get(removal.entity)
        && let slots @ [_, ..] = registry.get_slots(material.id())
    {
        let images = slots.iter().map(|slot| slot.image).collect();
        commands.entity(removal.entity).try_insert(FormerImages(images));
    }
}

pub fn mark_unregistered_uses(
    mut streamed: ResMut<StreamedImages>,
    registry: Res<MaterialRegistry>,
    types: Res<AppTypeRegistry>,
    (archetypes, components): (&Archetypes, &Components),
    meshes: Query<(&Mesh3d, Option<&FormerImages>)>,
    mut unregistered_types: Local<Option<Vec<TypeId>>>,
) {
    let mut mark_image = |id: AssetId<Image>| {
        streamed.images.entry(id).and_modify(|image| image.demand.has_unmeasured_user = true);
    };
    let types =
        unregistered_types.get_or_insert_with(|| list_unregistered_types(&types, &registry));
    let component_ids: Vec<_> = types.iter().filter_map(|&id| components.get_id(id)).collect();
    let entities = archetypes
        .iter()
        .filter(|archetype| component_ids.iter().any(|&id| archetype.contains(id)))
        .flat_map(|archetype| archetype.entities());

    let mut model_paths = HashSet::new();
    for (mesh, former_images) in entities.filter_map(|entity| meshes.get(entity.id()).ok()) {
        model_paths.extend(mesh.0.path().map(|path| path.without_label()));
        former_images.iter().flat_map(|images| &images.0).copied().for_each(&mut mark_image);
    }
    if model_paths.is_empty() {
        return;
    }
    for record in registry.materials.values() {
        if record.model_path.as_ref().is_some_and(|path| model_paths.contains(path)) {
            record.slots.iter().map(|slot| slot.image).for_each(&mut mark_image);
        }
    }
}

/// `MaterialPlugin<M>` adds `MeshMaterial3d<M>` to the type registry.
fn list_unregistered_types(types: &AppTypeRegistry, registry: &MaterialRegistry) -> Vec<TypeId> {
    let types = types.read();
    let material_components = types.iter().filter(|registration| {
        registration.type_info().type_path_table().ident() == Some("MeshMaterial3d")
    });
    let ids = material_components.map(|registration| registration.type_id());
    ids.filter(|id| !registry.component_types.contains(id)).collect()
}
