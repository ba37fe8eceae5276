//! Tracks the images of each streamed material, and makes materials bind replaced textures.

use std::any::TypeId;

use bevy::asset::{AssetMut, AssetPath, UntypedAssetId};
use bevy::pbr::Material;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;

use super::slots::{Slot, collect_slots};
use crate::StreamedImages;

/// The material types that stream, and their assets.
#[derive(Resource, Default)]
pub struct MaterialRegistry {
    /// The `MeshMaterial3d` component of each type.
    pub component_types: HashSet<TypeId>,
    /// The materials that have images.
    pub materials: HashMap<UntypedAssetId, MaterialRecord>,
}

pub struct MaterialRecord {
    pub slots: Vec<Slot>,
    /// The file that the material came from, without a label.
    pub model_path: Option<AssetPath<'static>>,
}

impl MaterialRegistry {
    /// Returns whether `M` is new.
    pub fn insert_type<M: Material>(&mut self) -> bool {
        self.component_types.insert(TypeId::of::<MeshMaterial3d<M>>())
    }

    pub fn get_slots(&self, material: impl Into<UntypedAssetId>) -> &[Slot] {
        self.materials.get(&material.into()).map_or(&[], |record| &record.slots)
    }
}

pub fn track_materials<M: Material + Reflect>(
    mut events: MessageReader<AssetEvent<M>>,
    mut registry: ResMut<MaterialRegistry>,
    materials: Res<Assets<M>>,
    server: Res<AssetServer>,
) {
    for event in events.read() {
        let (AssetEvent::Added { id } | AssetEvent::Modified { id } | AssetEvent::Removed { id }) =
            *event
        else {
            continue;
        };
        let slots = materials.get(id).map(|material| collect_slots(material)).unwrap_or_default();
        if slots.is_empty() {
            registry.materials.remove(&id.untyped());
        } else {
            let model_path = server.get_path(id).map(|path| path.without_label().into_owned());
            registry.materials.insert(id.untyped(), MaterialRecord { slots, model_path });
        }
    }
}

pub fn mark_material_images(mut streamed: ResMut<StreamedImages>, registry: Res<MaterialRegistry>) {
    for slot in registry.materials.values().flat_map(|record| &record.slots) {
        if let Some(image) = streamed.images.get_mut(&slot.image) {
            image.demand.is_measured = true;
            image.demand.samples_rgb |= slot.samples_rgb;
        }
    }
}

/// A material's bind group keeps the old texture until the material is marked as modified.
pub fn rebind_materials<M: Material>(
    streamed: Res<StreamedImages>,
    registry: Res<MaterialRegistry>,
    mut materials: ResMut<Assets<M>>,
) {
    if streamed.replaced.is_empty() {
        return;
    }
    let is_replaced = |slot: &Slot| streamed.replaced.contains(&slot.image);
    // A modified material is not drawn until all its images exist.
    let is_bindable =
        |slot: &Slot| streamed.images.get(&slot.image).is_none_or(|image| image.is_published);
    for (id, MaterialRecord { slots, .. }) in &registry.materials {
        if let Ok(id) = id.try_typed::<M>()
            && slots.iter().any(is_replaced)
            && slots.iter().all(is_bindable)
        {
            materials.get_mut(id).map(AssetMut::into_inner);
        }
    }
}
