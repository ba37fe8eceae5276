//! Worlds in a cache: adding them, requesting areas, and their failures.

mod edit;
mod encode;
mod query;

pub use edit::*;
pub use encode::*;
pub use query::*;

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use mipwave::stream::{self, Source, WorldId};
use mipwave::world::{Terrain, TileFormat};

use crate::arguments::required;
use crate::cache::{create_file_source, create_memory_source, create_reader_source, lock_cache};
use crate::status::{Failure, Result, guard};
use crate::{Cache, ReadFn, Size, Status};

/// A world's header. World space has x along the columns, y up and z along the rows, in meters.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldInfo {
    /// The samples of mip 0.
    pub size: Size,
    /// The x and z of the first sample.
    pub origin: [f64; 2],
    /// The distance between columns, and between rows.
    pub spacing: [f64; 2],
    /// No sample differs from its source by more. It is 0 in a lossless file.
    pub max_error: f32,
}

/// Receives a failure of `world`. `message` lasts until it returns.
pub type WorldFailureFn = Option<
    unsafe extern "C" fn(user: *mut c_void, world: u64, status: Status, message: *const c_char),
>;

/// Adds a .mwh file with wavelet storage, which the cache's own threads read by range.
///
/// The next updates load its header and its coarsest tile, under the same budgets as textures, and
/// send no events for it. World ids are never 0, are not reused, and are not texture ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_world_add_file(
    cache: Option<&Cache>,
    path: *const c_char,
    world: Option<&mut MaybeUninit<u64>>,
) -> Status {
    // SAFETY: the header's rule for pointers.
    guard(|| add_world(cache, unsafe { create_file_source(path) }?, world))
}

/// Like mipwave_world_add_file(), with the rules of mipwave_cache_add_memory().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_world_add_memory(
    cache: Option<&Cache>,
    file: *const u8,
    file_size: usize,
    world: Option<&mut MaybeUninit<u64>>,
) -> Status {
    // SAFETY: this function's contract.
    guard(|| add_world(cache, unsafe { create_memory_source(file, file_size) }?, world))
}

/// Like mipwave_world_add_file(), with the rules of mipwave_cache_add_reader().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_world_add_reader(
    cache: Option<&Cache>,
    read: ReadFn,
    user: *mut c_void,
    world: Option<&mut MaybeUninit<u64>>,
) -> Status {
    // SAFETY: this function's contract.
    guard(|| add_world(cache, unsafe { create_reader_source(read, user) }?, world))
}

/// Forgets a world, with any unsaved edits. Its source is not read again.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_world_remove(cache: Option<&Cache>, world: u64) -> Status {
    guard(|| Ok(lock_cache(cache)?.remove_world(WorldId::from_bits(world))?))
}

/// Describes a world. Until its header has loaded, this and every query of it give
/// MIPWAVE_STATUS_BAD_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_world_info(
    cache: Option<&Cache>,
    world: u64,
    info: Option<&mut MaybeUninit<WorldInfo>>,
) -> Status {
    query_terrain(cache, world, ("info", info), |terrain| {
        Ok(WorldInfo {
            size: terrain.grid().extent().into(),
            origin: terrain.placement().origin,
            spacing: terrain.placement().spacing,
            max_error: terrain.info().metadata().max_error,
        })
    })
}

/// Asks for full detail within `radius` of `x` and `z` for the coming update. Renew it every frame.
///
/// `is_loaded`, which may be null, receives whether all of the area has it.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_world_request_area(
    cache: Option<&Cache>,
    world: u64,
    x: f64,
    z: f64,
    radius: f64,
    priority: f32,
    is_loaded: Option<&mut MaybeUninit<bool>>,
) -> Status {
    guard(|| {
        let world = WorldId::from_bits(world);
        let is_resident = lock_cache(cache)?.request_area(world, [x, z], radius, priority)?;
        if let Some(is_loaded) = is_loaded {
            is_loaded.write(is_resident);
        }
        Ok(())
    })
}

/// Passes each header or tile that has failed since the last call to `on_failure`. Queries use a
/// coarser level in place of a failed tile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_world_take_failures(
    cache: Option<&Cache>,
    on_failure: WorldFailureFn,
    user: *mut c_void,
) -> Status {
    guard(|| {
        let on_failure = required("on_failure", on_failure)?;
        let failures = lock_cache(cache)?.take_world_failures();
        for stream::WorldFailure { world, error, .. } in failures {
            let failure = Failure::from(error);
            // SAFETY: the header's rule for callbacks.
            unsafe { on_failure(user, world.to_bits(), failure.status, failure.message.as_ptr()) };
        }
        Ok(())
    })
}

/// Lets a world's failed header and tiles try again, and report again.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_world_retry(cache: Option<&Cache>, world: u64) -> Status {
    guard(|| Ok(lock_cache(cache)?.retry_world(WorldId::from_bits(world))?))
}

fn add_world(
    cache: Option<&Cache>,
    source: Source,
    world: Option<&mut MaybeUninit<u64>>,
) -> Result<()> {
    let world = required("world", world)?;
    world.write(lock_cache(cache)?.add_world(source, TileFormat::Heights).to_bits());
    Ok(())
}

fn with_terrain<T>(
    cache: Option<&Cache>,
    world: u64,
    work: impl FnOnce(&Terrain) -> Result<T>,
) -> Result<T> {
    let world = WorldId::from_bits(world);
    work(lock_cache(cache)?.terrain(world).ok_or(stream::Error::UnknownWorld(world))?)
}

/// Writes the result of `query` to the named output.
fn query_terrain<T>(
    cache: Option<&Cache>,
    world: u64,
    (name, output): (&str, Option<&mut MaybeUninit<T>>),
    query: impl FnOnce(&Terrain) -> Result<T>,
) -> Status {
    guard(|| {
        required(name, output)?.write(with_terrain(cache, world, query)?);
        Ok(())
    })
}
