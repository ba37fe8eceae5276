//! Measures, each frame, the footprint of every material's images from every viewpoint.

use bevy::camera::primitives::Aabb;
use bevy::pbr::Material;
use bevy::prelude::*;
use mipwave_wgpu::stream::Footprint;

use super::density::MeshDensities;
use super::materials::MaterialRegistry;
use super::viewpoints::Viewpoints;
use crate::StreamedImages;

type Surface<'a, M> =
    (&'a Mesh3d, &'a MeshMaterial3d<M>, &'a GlobalTransform, &'a ViewVisibility, Option<&'a Aabb>);

pub fn measure_surfaces<M: Material>(
    mut streamed: ResMut<StreamedImages>,
    registry: Res<MaterialRegistry>,
    densities: Res<MeshDensities>,
    viewpoints: Res<Viewpoints>,
    server: Res<AssetServer>,
    surfaces: Query<Surface<M>>,
) {
    for (mesh, material, transform, visibility, bounds) in &surfaces {
        let viewpoints = if visibility.get() { viewpoints.all() } else { viewpoints.prefetch() };
        if viewpoints.is_empty() {
            continue;
        }
        let slots = registry.get_slots(material.id());
        if slots.is_empty() {
            continue;
        }
        let density = densities.get(&mesh.id()).copied().unwrap_or_default();
        let axes = transform.affine().matrix3;
        let max_scale = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());

        for viewpoint in viewpoints {
            let (depth, priority) =
                bounds.map_or((0.0, 1.0), |bounds| viewpoint.project_bounds(bounds, transform));
            for slot in slots {
                let Some(demand) = streamed.find_needed_demand(slot.image, &server) else {
                    continue;
                };
                let density =
                    density.for_channel(slot.channel.as_ref()) * slot.uv_scale / max_scale;
                let Footprint(footprint) = viewpoint.view.footprint(depth, density);
                let finest = demand.footprint.map_or(footprint, |finest| finest.0.min(footprint));
                demand.footprint = Some(Footprint(finest));
                demand.priority = demand.priority.max(priority);
            }
        }
    }
}
