//! Adding textures to a cache: from disk, from memory or from the engine's own reads.

use std::ffi::{CStr, c_char, c_void};
use std::io;
use std::mem::MaybeUninit;

use mipwave::stream::{FormatChoice, Options, ReadAt, Source};

use super::lock_cache;
use crate::arguments::{bad_argument, check_array, required};
use crate::status::{Result, guard};
use crate::{Cache, Format, Status};

/// How a texture is put on the GPU. Zeroed, it follows the file.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct StreamOptions {
    /// With `set_format`, the MipwaveFormat to use wherever the GPU and the size allow it.
    pub format: u32,
    /// Whether to use `format`, in place of the file's default.
    pub set_format: bool,
    /// With `set_srgb`, whether to sample it as sRGB.
    pub srgb: bool,
    /// Whether to use `srgb`, in place of what the file says.
    pub set_srgb: bool,
}

/// Copies up to `size` bytes of a file, from `offset`, to `buffer`, and returns how many.
///
/// It must not wait. If no byte is ready, it starts fetching them and returns -1, and a later update
/// asks again. It returns 0 at the end of the file, and -2 or less for an error.
pub type ReadFn = Option<
    unsafe extern "C" fn(user: *mut c_void, offset: u64, buffer: *mut u8, size: usize) -> i64,
>;

/// Adds a .mwt file, which the cache's own threads read by range. `path` is UTF-8.
///
/// The next updates load its mips up to 16x16, requested or not. A missing or damaged file shows
/// as MIPWAVE_EVENT_KIND_FAILED. `options` may be null. Ids are never 0, and are not reused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_cache_add_file(
    cache: Option<&Cache>,
    path: *const c_char,
    options: Option<&StreamOptions>,
    id: Option<&mut MaybeUninit<u64>>,
) -> Status {
    // SAFETY: the header's rule for pointers.
    guard(|| add_texture(cache, unsafe { create_file_source(path) }?, options, id))
}

/// Like mipwave_cache_add_file(), for a whole file in memory, which is outside the budget.
///
/// It is not copied: keep it unchanged until the texture is removed or the cache is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_cache_add_memory(
    cache: Option<&Cache>,
    file: *const u8,
    file_size: usize,
    options: Option<&StreamOptions>,
    id: Option<&mut MaybeUninit<u64>>,
) -> Status {
    // SAFETY: this function's contract.
    guard(|| add_texture(cache, unsafe { create_memory_source(file, file_size) }?, options, id))
}

/// Like mipwave_cache_add_file(), for archives and the engine's own asynchronous reads.
///
/// Only mipwave_cache_update() calls `read`, on its own thread, until the texture is removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_cache_add_reader(
    cache: Option<&Cache>,
    read: ReadFn,
    user: *mut c_void,
    options: Option<&StreamOptions>,
    id: Option<&mut MaybeUninit<u64>>,
) -> Status {
    // SAFETY: this function's contract.
    guard(|| add_texture(cache, unsafe { create_reader_source(read, user) }?, options, id))
}

/// `path` must be null or a C string.
pub(crate) unsafe fn create_file_source(path: *const c_char) -> Result<Source> {
    check_array("path", path, 1)?;
    // SAFETY: the caller vouches for the terminator.
    let path = unsafe { CStr::from_ptr(path) };
    let text = path.to_str();
    Ok(Source::file(
        text.map_err(|_| bad_argument(format_args!("the path {path:?} is not UTF-8")))?,
    ))
}

/// `file` must be null, or stay valid and unchanged while the source is in a cache.
pub(crate) unsafe fn create_memory_source(file: *const u8, file_size: usize) -> Result<Source> {
    check_array("file", file, file_size)?;
    Ok(Source::bytes(CallerPointer(std::ptr::slice_from_raw_parts(file, file_size))))
}

/// `read` must follow the contract of [`ReadFn`] for `user` while the source is in a cache.
pub(crate) unsafe fn create_reader_source(read: ReadFn, user: *mut c_void) -> Result<Source> {
    Ok(Source::polled(CallbackReader { read: required("read", read)?, user: CallerPointer(user) }))
}

fn add_texture(
    cache: Option<&Cache>,
    source: Source,
    options: Option<&StreamOptions>,
    id: Option<&mut MaybeUninit<u64>>,
) -> Result<()> {
    let StreamOptions { format, set_format, srgb, set_srgb } = options.copied().unwrap_or_default();
    let format = set_format.then(|| Format::parse(format).map(FormatChoice::Fixed)).transpose()?;
    let options = Options { format: format.unwrap_or_default(), srgb: set_srgb.then_some(srgb) };
    let id = required("id", id)?;
    id.write(lock_cache(cache)?.add(source, options).to_bits());
    Ok(())
}

/// A pointer of the caller's, which is valid while its texture is in the cache.
struct CallerPointer<T: ?Sized>(*const T);

// SAFETY: polled sources are read only within an update, on the thread that the caller chose.
unsafe impl<T: ?Sized> Send for CallerPointer<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: ?Sized> Sync for CallerPointer<T> {}

impl AsRef<[u8]> for CallerPointer<[u8]> {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the contract of `mipwave_cache_add_memory`.
        unsafe { &*self.0 }
    }
}

struct CallbackReader {
    read: unsafe extern "C" fn(*mut c_void, u64, *mut u8, usize) -> i64,
    user: CallerPointer<c_void>,
}

impl ReadAt for CallbackReader {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let size = buffer.len();
        // SAFETY: the contract of `ReadFn`.
        match unsafe { (self.read)(self.user.0.cast_mut(), offset, buffer.as_mut_ptr(), size) } {
            -1 => Err(io::ErrorKind::WouldBlock.into()),
            count => usize::try_from(count).ok().filter(|&count| count <= size).ok_or_else(|| {
                io::Error::other(format!(
                    "the reader returned {count} for a buffer of {size} bytes"
                ))
            }),
        }
    }
}
