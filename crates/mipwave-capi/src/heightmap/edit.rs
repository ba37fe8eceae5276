//! Editing a compressed heightmap in place.

use std::mem::MaybeUninit;

use mipwave::heightmap;

use crate::arguments::{check_capacity, required, slice};
use crate::status::guard;
use crate::{Heightmap, Rect, Status};

/// Rectangles of a heightmap's GPU texture. They last until its next edit, or until it is freed.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct DirtyRects {
    /// Pass each to mipwave_heightmap_texels(), and upload it.
    pub rects: *const Rect,
    /// Their number.
    pub count: usize,
}

/// Writes tightly packed rows of heights over `rect` of mip 0, and refreshes the mips.
///
/// No height is clamped, and NaN makes a hole. On an error the map is unchanged. `dirty` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_heightmap_edit(
    map: Option<&mut Heightmap>,
    rect: Rect,
    heights: *const f32,
    height_count: usize,
    dirty: Option<&mut MaybeUninit<DirtyRects>>,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let heights = unsafe { slice("heights", heights, height_count) }?;
        let handle = required("map", map)?;
        let rect = heightmap::Rect::from(rect);
        let heights = &heights[..check_capacity("heights", height_count, rect.extent().area())?];
        let rects = handle.map.edit(rect, heights)?.into_iter();
        handle.dirty = rects
            .map(|heightmap::Rect { x, y, width, height }| Rect { x, y, width, height })
            .collect();
        if let Some(dirty) = dirty {
            dirty.write(DirtyRects { rects: handle.dirty.as_ptr(), count: handle.dirty.len() });
        }
        Ok(())
    })
}

/// Frees the exact heights that edits keep so that samples beside a brush do not drift.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_heightmap_finish_edits(map: Option<&mut Heightmap>) -> Status {
    guard(|| required("map", map).map(|handle| handle.map.finish_edits()))
}
