//! Streams the images of 3D materials by their size on screen.

mod density;
mod materials;
mod slots;
mod surfaces;
mod unregistered;
mod viewpoints;

use bevy::asset::AssetEventSystems;
use bevy::pbr::Material;
use bevy::prelude::*;
use bevy::render::RenderApp;

use self::materials::MaterialRegistry;
pub use self::viewpoints::PrefetchViewpoint;
use crate::demand::DemandSystems;
use crate::tracking;

/// Extends `App` with the registration of material types.
pub trait StreamMaterial {
    /// Streams the images of the material type `M`, as those of `StandardMaterial` are. Call it
    /// after adding `MipwavePlugin`.
    ///
    /// Reflection finds every `Handle<Image>` in `M`, also in the base of an `ExtendedMaterial`.
    fn stream_material<M: Material + Reflect>(&mut self) -> &mut Self;
}

impl StreamMaterial for App {
    fn stream_material<M: Material + Reflect>(&mut self) -> &mut Self {
        if self.get_sub_app(RenderApp).is_none()
            || !self.world_mut().get_resource_or_init::<MaterialRegistry>().insert_type::<M>()
        {
            return self;
        }
        let rebind = materials::rebind_materials::<M>
            .before(tracking::mark_replaced_images)
            .before(AssetEventSystems);
        let systems = (
            rebind,
            materials::track_materials::<M>.in_set(DemandSystems::Track),
            surfaces::measure_surfaces::<M>
                .in_set(DemandSystems::Measure)
                .after(viewpoints::collect_viewpoints),
        );
        self.add_systems(PostUpdate, systems.run_if(resource_exists::<Assets<M>>))
            .add_observer(unregistered::record_former_images::<M>)
    }
}

pub(crate) fn register(app: &mut App) {
    if !app.world().contains_resource::<Assets<Mesh>>() {
        return;
    }
    let measure = (
        viewpoints::collect_viewpoints,
        materials::mark_material_images,
        unregistered::mark_unregistered_uses,
    );
    app.init_resource::<density::MeshDensities>()
        .init_resource::<viewpoints::Viewpoints>()
        .add_systems(PostUpdate, density::track_meshes.in_set(DemandSystems::Track))
        .add_systems(PostUpdate, measure.in_set(DemandSystems::Measure))
        .stream_material::<StandardMaterial>();
}
