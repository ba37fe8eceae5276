#![cfg_attr(feature = "encoder", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "encoder"), doc = "Heightmaps that stay compressed on the GPU.")]
#![forbid(unsafe_code)]

mod classic;
mod decoder;
mod dense;
#[cfg(feature = "encoder")]
mod edit_cache;
#[cfg(feature = "encoder")]
mod encode;
mod error;
mod format;
mod gpu;
mod gpu_tables;
mod grid;
mod heightmap;
mod kernel;
mod layout;
mod mips;
mod query;
mod rect;
mod sea;
mod shader;
mod stats;
mod storage;

#[cfg(feature = "encoder")]
pub use encode::{
    Effort, Options, Region, RegionSize, SeaLevel, Side, Transcoder, encode, encode_regions,
    encode_with_max_error,
};
pub use error::Error;
pub use fearless_simd::Level as SimdLevel;
pub use format::{Format, MipFilter};
pub use gpu::Carrier;
pub use heightmap::Heightmap;
pub use layout::Layout;
pub use mipwave_container::{Extent, Limits, MipLevel};
pub use rect::Rect;
pub use shader::{Language, Shader};
pub use stats::ErrorStats;
pub use storage::FileInfo;

/// Borrowed uncompressed heights. Encoders also accept the owned form, which file readers return.
pub type Heights<'a> = mipwave_types::Heights<&'a [f32]>;
