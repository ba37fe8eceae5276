#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

pub use mipwave_container as container;
pub use mipwave_container::{Extent, FileKind, Limits, MipLevel};
pub use mipwave_heightmap as heightmap;
#[cfg(feature = "io")]
pub use mipwave_io as io;
#[cfg(feature = "stream")]
pub use mipwave_stream as stream;
pub use mipwave_texture as texture;
pub use mipwave_types as types;
#[cfg(feature = "world")]
pub use mipwave_world as world;
