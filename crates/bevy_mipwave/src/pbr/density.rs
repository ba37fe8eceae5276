//! Measures each mesh's UV density: the change in UV per unit of its local space.

use bevy::mesh::{Indices, PrimitiveTopology, UvChannel, VertexAttributeValues};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

/// The largest number of triangles to sample from one mesh.
const MAX_SAMPLED_TRIANGLES: usize = 2048;
/// The fraction of a mesh's area that may get too coarse a mip, so that slivers have no effect.
const IGNORED_AREA_FRACTION: f32 = 0.05;

/// The density of both UV channels. It is zero, which requests mip 0, if it cannot be measured.
#[derive(Clone, Copy, Default)]
pub struct Density([f32; 2]);

impl Density {
    /// An unknown channel gets whichever of the two needs the finer mip.
    pub fn for_channel(self, channel: Option<&UvChannel>) -> f32 {
        let [first, second] = self.0;
        match channel {
            Some(UvChannel::Uv1) => second,
            None if second > 0.0 => first.min(second),
            _ => first,
        }
    }
}

#[derive(Resource, Default, Deref)]
pub struct MeshDensities(HashMap<AssetId<Mesh>, Density>);

/// Measures meshes as they arrive, since Bevy may then move their vertices to the render world.
pub fn track_meshes(
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut densities: ResMut<MeshDensities>,
    meshes: Res<Assets<Mesh>>,
) {
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                let density = [0, 1].map(|channel| measure_density(meshes.get(id)?, channel));
                densities.0.insert(id, Density(density.map(Option::unwrap_or_default)));
            }
            AssetEvent::Unused { id } => _ = densities.0.remove(&id),
            _ => {}
        }
    }
}

/// The density where the texture is stretched most. A mean would blur the large faces of an atlas.
fn measure_density(mesh: &Mesh, channel: usize) -> Option<f32> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?;
    let uvs = mesh.try_attribute([Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_UV_1][channel]).ok()?;
    let indices = mesh.try_indices_option().ok()?;
    let stride = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => 3,
        PrimitiveTopology::TriangleStrip => 1,
        _ => return None,
    };
    let corner = |index: usize| {
        let vertex = match indices {
            Some(Indices::U16(indices)) => indices[index].into(),
            Some(Indices::U32(indices)) => indices[index] as usize,
            None => index,
        };
        Some((read_position(mesh, positions, vertex)?, read_uv(mesh, channel, uvs, vertex)?))
    };
    let triangle = |first: usize| {
        let [a, b, c] = [corner(first)?, corner(first + 1)?, corner(first + 2)?];
        let area = (b.0 - a.0).cross(c.0 - a.0).length();
        let density = ((b.1 - a.1).perp_dot(c.1 - a.1).abs() / area).sqrt();
        density.is_normal().then_some((density, area))
    };

    let first_indices =
        (0..indices.map_or(positions.len(), Indices::len).saturating_sub(2)).step_by(stride);
    let step = first_indices.len().div_ceil(MAX_SAMPLED_TRIANGLES).max(1);
    let mut triangles: Vec<_> = first_indices.step_by(step).filter_map(triangle).collect();
    triangles.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut ignored = IGNORED_AREA_FRACTION * triangles.iter().map(|(_, area)| area).sum::<f32>();
    triangles.into_iter().find_map(|(density, area)| {
        ignored -= area;
        (ignored < 0.0).then_some(density)
    })
}

/// The position of `vertex`, up to a translation. A compressed one is relative to the mesh's bounds.
fn read_position(mesh: &Mesh, positions: &VertexAttributeValues, vertex: usize) -> Option<Vec3> {
    match positions {
        VertexAttributeValues::Float32x3(values) => Some(Vec3::from(*values.get(vertex)?)),
        VertexAttributeValues::Snorm16x4(values) => {
            let bounds = mesh.final_aabb?;
            let normalized = Vec4::from(values.get(vertex)?.map(f32::from)) / f32::from(i16::MAX);
            Some(normalized.truncate() * Vec3::from(bounds.max - bounds.min) / 2.0)
        }
        _ => None,
    }
}

/// The UV of `vertex`, up to a translation. A compressed one is relative to the channel's range.
fn read_uv(
    mesh: &Mesh,
    channel: usize,
    uvs: &VertexAttributeValues,
    vertex: usize,
) -> Option<Vec2> {
    match uvs {
        VertexAttributeValues::Float32x2(values) => Some(Vec2::from(*values.get(vertex)?)),
        VertexAttributeValues::Unorm16x2(values) => {
            let size =
                mesh.final_uv_ranges[channel].map_or(Vec2::ONE, |range| range.max - range.min);
            Some(Vec2::from(values.get(vertex)?.map(f32::from)) / f32::from(u16::MAX) * size)
        }
        _ => None,
    }
}
