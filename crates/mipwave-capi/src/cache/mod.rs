//! The streaming cache: creation, requests and statistics.

mod source;
mod update;

pub use source::*;
pub use update::*;

use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, TryLockError};

use mipwave::stream::{self, Footprint, TextureId};

use crate::arguments::{bad_argument, level, required};
use crate::status::{Failure, Result, guard};
use crate::texture::capabilities::{MIPWAVE_CAPABILITY_BC, parse_capabilities};
use crate::{Limits, Status, TextureInfo, mipwave_limits};

const MAX_WORKER_COUNT: u32 = 1024;

/// Streams textures in and out within a memory budget. Each frame, request what is in view, and
/// then update.
///
/// It serves one call at a time: a second, as from its callbacks, gets MIPWAVE_STATUS_BUSY.
#[derive(Debug)]
pub struct Cache(Mutex<stream::Cache>);

/// A cache's settings. Start from mipwave_cache_config().
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CacheConfig {
    /// The most that resident mips, decoder state, file bytes and bookkeeping may take together.
    pub memory_bytes: usize,
    /// Threads that decode the large mips, up to 1024. With none, the update decodes them itself.
    pub workers: u32,
    /// The longest side that the GPU takes. Larger mips are never loaded.
    pub max_side: u32,
    /// Whether to use block formats. If not, every image is uncompressed.
    pub block_formats: bool,
    /// The block formats that the GPU samples: MIPWAVE_CAPABILITY_ flags.
    pub capabilities: u32,
}

/// A cache's figures, as of the last update.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CacheStats {
    /// Textures in the cache.
    pub textures: usize,
    /// Those that lack a wanted mip, for want of time or of memory.
    pub waiting: usize,
    /// All that counts against the memory budget.
    pub memory_bytes: usize,
    /// The part of that in GPU images.
    pub mip_bytes: usize,
    /// The most that `memory_bytes` has been.
    pub peak_memory_bytes: usize,
    /// Since the cache was made.
    pub bytes_read: u64,
    /// Since the cache was made.
    pub bytes_uploaded: u64,
    /// Images shrunk or cancelled to make room, since the cache was made.
    pub evictions: u64,
    /// Whether nothing more will happen until requests change. Some may still wait for memory.
    pub settled: bool,
}

/// The default settings: 512 MiB, no workers, sides up to 16384, and BC1 to BC7.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_cache_config() -> CacheConfig {
    let stream::Config { memory_bytes, workers, block_formats, max_side, .. } = Default::default();
    CacheConfig {
        memory_bytes,
        workers: workers as u32,
        max_side,
        block_formats,
        capabilities: MIPWAVE_CAPABILITY_BC,
    }
}

/// Makes an empty cache.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_cache_new(
    config: Option<&CacheConfig>,
    cache: Option<&mut MaybeUninit<*mut Cache>>,
) -> Status {
    mipwave_cache_new_with_limits(config, Some(&mipwave_limits()), cache)
}

/// Like mipwave_cache_new(). A texture over `limits` gives MIPWAVE_EVENT_KIND_FAILED.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_cache_new_with_limits(
    config: Option<&CacheConfig>,
    limits: Option<&Limits>,
    cache: Option<&mut MaybeUninit<*mut Cache>>,
) -> Status {
    guard(|| {
        let &CacheConfig { memory_bytes, workers, max_side, block_formats, capabilities } =
            required("config", config)?;
        if workers > MAX_WORKER_COUNT {
            return Err(bad_argument(format_args!(
                "workers must be at most {MAX_WORKER_COUNT}, not {workers}"
            )));
        }
        let new_cache = stream::Cache::new(stream::Config {
            memory_bytes,
            workers: workers as usize,
            block_formats,
            capabilities: parse_capabilities(capabilities)?,
            max_side,
            limits: (*required("limits", limits)?).into(),
        });
        required("cache", cache)?.write(Box::into_raw(Box::new(Cache(Mutex::new(new_cache)))));
        Ok(())
    })
}

/// Asks for a mip for the coming update. Renew it every frame while the texture is in view.
///
/// `priority` says how much it matters, such as its share of the screen; only ratios count.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_cache_request(
    cache: Option<&Cache>,
    id: u64,
    mip: u32,
    priority: f32,
) -> Status {
    guard(|| Ok(lock_cache(cache)?.request(TextureId::from_bits(id), level(mip)?, priority)?))
}

/// Like mipwave_cache_request(), for the mip that has a texel for each pixel.
///
/// `footprint` is how far UVs run across one pixel. For a perspective camera, that is
/// 2 tan(fov_y / 2) / viewport_height * distance * the UVs in one unit of the world.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_cache_request_footprint(
    cache: Option<&Cache>,
    id: u64,
    footprint: f32,
    priority: f32,
) -> Status {
    let id = TextureId::from_bits(id);
    guard(|| Ok(lock_cache(cache)?.request_footprint(id, Footprint(footprint), priority)?))
}

/// Lets a texture that has failed try again, and report again.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_cache_retry(cache: Option<&Cache>, id: u64) -> Status {
    guard(|| Ok(lock_cache(cache)?.retry(TextureId::from_bits(id))?))
}

/// Forgets a texture. Its source is not read again, and the next update frees its images.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_cache_remove(cache: Option<&Cache>, id: u64) -> Status {
    guard(|| Ok(lock_cache(cache)?.remove(TextureId::from_bits(id))?))
}

/// Changes the memory budget. The next update meets it, however long that takes.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_cache_set_memory(cache: Option<&Cache>, bytes: usize) -> Status {
    guard(|| lock_cache(cache).map(|mut cache| cache.set_memory_bytes(bytes)))
}

/// Describes a texture. Until its first MIPWAVE_EVENT_KIND_BEGIN, this may be
/// MIPWAVE_STATUS_BAD_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_cache_texture_info(
    cache: Option<&Cache>,
    id: u64,
    info: Option<&mut MaybeUninit<TextureInfo>>,
) -> Status {
    guard(|| {
        let cache = lock_cache(cache)?;
        let id = TextureId::from_bits(id);
        let unknown = || bad_argument(format_args!("this cache holds no header for {id}"));
        required("info", info)?.write(cache.texture(id).ok_or_else(unknown)?.into());
        Ok(())
    })
}

/// Gives the cache's figures.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_cache_stats(
    cache: Option<&Cache>,
    stats: Option<&mut MaybeUninit<CacheStats>>,
) -> Status {
    guard(|| {
        let current = lock_cache(cache)?.stats();
        required("stats", stats)?.write(CacheStats {
            textures: current.textures,
            waiting: current.waiting,
            memory_bytes: current.memory_bytes,
            mip_bytes: current.mip_bytes,
            peak_memory_bytes: current.peak_memory_bytes,
            bytes_read: current.bytes_read,
            bytes_uploaded: current.bytes_uploaded,
            evictions: current.evictions,
            settled: current.settled,
        });
        Ok(())
    })
}

/// Frees a cache, but never from its callbacks. It sends no events: free its GPU images yourself.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_cache_free(cache: Option<Box<Cache>>) {
    drop(cache);
}

pub(crate) fn lock_cache(cache: Option<&Cache>) -> Result<MutexGuard<'_, stream::Cache>> {
    required("cache", cache)?.0.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => Failure::new(Status::Busy, "the cache is in another call"),
        TryLockError::Poisoned(_) => {
            Failure::new(Status::Internal, "an earlier call on this cache panicked")
        }
    })
}
