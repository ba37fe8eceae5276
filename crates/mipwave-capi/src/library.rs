//! The library's version and size limits.

use std::ffi::c_char;

/// The largest files to accept. A side over its limit gives MIPWAVE_STATUS_TOO_LARGE before any
/// memory is allocated for it. Start from mipwave_limits().
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The longest side of a texture. Values above 32768 have no further effect.
    pub max_texture_dimension: u32,
    /// The longest side of a heightmap. Values above 65536 have no further effect.
    pub max_heightmap_dimension: u32,
}

impl From<Limits> for mipwave::Limits {
    fn from(Limits { max_texture_dimension, max_heightmap_dimension }: Limits) -> Self {
        Self { max_texture_dimension, max_heightmap_dimension }
    }
}

/// The limits of the file formats, which the functions without a `limits` parameter use.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_limits() -> Limits {
    let mipwave::Limits { max_texture_dimension, max_heightmap_dimension } =
        mipwave::Limits::FORMAT;
    Limits { max_texture_dimension, max_heightmap_dimension }
}

/// The library's version, such as "0.1.0", as a static string. It equals MIPWAVE_VERSION if the
/// header belongs to this library.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
