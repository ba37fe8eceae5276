//! Reading heights straight from the blocks.

use std::mem::MaybeUninit;

use mipwave::heightmap;

use crate::arguments::{check_capacity, level, required, slice_mut};
use crate::status::guard;
use crate::{Heightmap, Rect, Status};

/// A unit vector. `x` and `z` run along a heightmap's columns and rows.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal {
    /// Towards later columns.
    pub x: f32,
    /// Up.
    pub y: f32,
    /// Towards later rows.
    pub z: f32,
}

/// One sample of a mip, with the same bits as a shader gets, or NaN for a hole. Positions past an
/// edge give the edge.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_heightmap_sample(
    map: Option<&Heightmap>,
    mip: u32,
    x: u32,
    y: u32,
    height: Option<&mut MaybeUninit<f32>>,
) -> Status {
    guard(|| {
        required("height", height)?.write(required("map", map)?.map.sample_mip(
            level(mip)?,
            x,
            y,
        )?);
        Ok(())
    })
}

/// The bilinear height at a position that is counted in samples and clamped to the map. It is NaN
/// where a hole has any weight.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_heightmap_height_at(
    map: Option<&Heightmap>,
    x: f32,
    y: f32,
    height: Option<&mut MaybeUninit<f32>>,
) -> Status {
    guard(|| {
        required("height", height)?.write(required("map", map)?.map.height_at(x, y));
        Ok(())
    })
}

/// The normal at such a position, for samples that lie `spacing` apart.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_heightmap_normal_at(
    map: Option<&Heightmap>,
    x: f32,
    y: f32,
    spacing: f32,
    normal: Option<&mut MaybeUninit<Normal>>,
) -> Status {
    guard(|| {
        let [x, y, z] = required("map", map)?.map.normal_at(x, y, spacing);
        required("normal", normal)?.write(Normal { x, y, z });
        Ok(())
    })
}

/// Decodes a rectangle of one mip to `heights`, as tightly packed rows with NaN for holes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_heightmap_decode(
    map: Option<&Heightmap>,
    mip: u32,
    rect: Rect,
    heights: *mut f32,
    height_count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let heights = unsafe { slice_mut("heights", heights, height_count) }?;
        let rect = heightmap::Rect::from(rect);
        let heights =
            &mut heights[..check_capacity("heights", height_count, rect.extent().area())?];
        Ok(required("map", map)?.map.decode_rect(level(mip)?, rect, heights)?)
    })
}
