//! Reading, editing and saving a world's samples.

use std::io::Cursor;
use std::mem::MaybeUninit;

use mipwave::stream::WorldId;
use mipwave::world;

use super::{query_terrain, with_terrain};
use crate::arguments::{check_capacity, slice, slice_mut};
use crate::cache::lock_cache;
use crate::status::guard;
use crate::{Buffer, Cache, Rect, Status};

/// Copies `rect` of mip 0, which must be loaded, to `heights`, as tightly packed rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_world_read(
    cache: Option<&Cache>,
    world: u64,
    rect: Rect,
    heights: *mut f32,
    height_count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let heights = unsafe { slice_mut("heights", heights, height_count) }?;
        let rect = world::Rect::from(rect);
        let heights =
            &mut heights[..check_capacity("heights", height_count, rect.extent().area())?];
        with_terrain(cache, world, |terrain| Ok(terrain.read_rect(rect, heights)?))
    })
}

/// Writes tightly packed rows of heights over `rect` of mip 0, which must be loaded. NaN makes a
/// hole. Edited tiles stay in memory until the world is removed, whatever the budget.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_world_edit(
    cache: Option<&Cache>,
    world: u64,
    rect: Rect,
    heights: *const f32,
    height_count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let heights = unsafe { slice("heights", heights, height_count) }?;
        let rect = world::Rect::from(rect);
        let heights = &heights[..check_capacity("heights", height_count, rect.extent().area())?];
        Ok(lock_cache(cache)?.edit_world(WorldId::from_bits(world), rect, heights)?)
    })
}

/// Writes the world with its edits. `original` is the whole file that it was added from, and may be
/// memory-mapped. Every sample outside the edits keeps its bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_world_save(
    cache: Option<&Cache>,
    world: u64,
    original: *const u8,
    original_size: usize,
    file: Option<&mut MaybeUninit<Buffer>>,
) -> Status {
    query_terrain(cache, world, ("file", file), |terrain| {
        // SAFETY: the header's rule for pointers.
        let original = unsafe { slice("original", original, original_size) }?;
        let mut saved = Vec::new();
        terrain.save(Cursor::new(original), &mut saved)?;
        Ok(saved.into())
    })
}
