//! Queries of a world, in world space.

use std::mem::MaybeUninit;

use mipwave::world;

use super::query_terrain;
use crate::arguments::required;
use crate::{Cache, Normal, Status};

/// The lowest and the highest height. `min` exceeds `max` if there are only holes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightBounds {
    /// In meters.
    pub min: f32,
    /// In meters.
    pub max: f32,
}

/// A ray in world space.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    /// Its start, as x, y and z.
    pub origin: [f64; 3],
    /// Its direction, of any nonzero length.
    pub direction: [f64; 3],
    /// Its length in meters, which may be infinite.
    pub max_distance: f64,
}

/// The result of a ray cast.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// Whether the ray hits the surface. If not, the other fields are 0.
    pub is_hit: bool,
    /// The mip of the triangle that it hits: 0 at full detail.
    pub mip: u32,
    /// The meters from the ray's origin.
    pub distance: f64,
    /// The point on the ray.
    pub position: [f64; 3],
    /// The triangle's normal.
    pub normal: Normal,
}

/// The bilinear height at `x` and `z`, which are clamped to the world, from the finest loaded tile.
/// It is NaN where a hole has any weight, and while no tile is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_world_height_at(
    cache: Option<&Cache>,
    world: u64,
    x: f64,
    z: f64,
    height: Option<&mut MaybeUninit<f32>>,
) -> Status {
    query_terrain(cache, world, ("height", height), |terrain| Ok(terrain.height_at(x, z)))
}

/// Like mipwave_world_height_at(), on the triangles that rays hit. A cell's diagonal joins its corner
/// with the higher x to the one with the higher z.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_world_triangle_height_at(
    cache: Option<&Cache>,
    world: u64,
    x: f64,
    z: f64,
    height: Option<&mut MaybeUninit<f32>>,
) -> Status {
    query_terrain(cache, world, ("height", height), |terrain| Ok(terrain.triangle_height_at(x, z)))
}

/// The smooth normal at such a position.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_world_normal_at(
    cache: Option<&Cache>,
    world: u64,
    x: f64,
    z: f64,
    normal: Option<&mut MaybeUninit<Normal>>,
) -> Status {
    query_terrain(cache, world, ("normal", normal), |terrain| {
        Ok(to_normal(terrain.normal_at(x, z)))
    })
}

/// Bounds of the full-detail surface between two corners. They are exact where it is loaded, and
/// wider elsewhere.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_world_bounds(
    cache: Option<&Cache>,
    world: u64,
    min_x: f64,
    min_z: f64,
    max_x: f64,
    max_z: f64,
    bounds: Option<&mut MaybeUninit<HeightBounds>>,
) -> Status {
    query_terrain(cache, world, ("bounds", bounds), |terrain| {
        let world::HeightBounds { min, max } = terrain.bounds_in([min_x, min_z], [max_x, max_z]);
        Ok(HeightBounds { min, max })
    })
}

/// Finds where `ray` first passes from above the surface to below it. It passes through holes.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_world_cast_ray(
    cache: Option<&Cache>,
    world: u64,
    ray: Option<&Ray>,
    hit: Option<&mut MaybeUninit<RayHit>>,
) -> Status {
    query_terrain(cache, world, ("hit", hit), |terrain| {
        let &Ray { origin, direction, max_distance } = required("ray", ray)?;
        let hit = terrain.cast_ray(&world::Ray { origin, direction, max_distance });
        Ok(RayHit {
            is_hit: hit.is_some(),
            mip: hit.map_or(0, |hit| hit.level.0.into()),
            distance: hit.map_or(0.0, |hit| hit.distance),
            position: hit.map_or([0.0; 3], |hit| hit.position),
            normal: to_normal(hit.map_or([0.0; 3], |hit| hit.normal)),
        })
    })
}

fn to_normal([x, y, z]: [f32; 3]) -> Normal {
    Normal { x, y, z }
}
