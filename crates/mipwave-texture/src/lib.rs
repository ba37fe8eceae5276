#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

#[cfg(target_endian = "big")]
compile_error!("the texture kernels assume little-endian lanes");

mod buffer;
mod decode;
mod description;
#[cfg(feature = "encoder")]
mod encode;
mod error;
mod execution;
mod format;
#[cfg(feature = "encoder")]
mod mips;
mod output;
mod planes;
#[cfg(feature = "encoder")]
mod texel;
mod texture;

pub use decode::{Decoder, Scratch, Strip, decode, decode_mip_chain};
pub use description::{Alpha, Cutoff, Description, Kind};
#[cfg(feature = "encoder")]
pub use encode::{Effort, Encoded, Encoder, Goal, Quality, Settings, Threshold, encode};
pub use error::{Error, MetadataError, StripError};
pub use execution::ExecutionOptions;
pub use fearless_simd::{self, Level as SimdLevel};
#[cfg(feature = "encoder")]
pub use mips::{mip_chain, resample};
pub use mipwave_container::Limits;
pub use mipwave_types::{Capabilities, Channels, Compression, Extent, Format, Image, MipLevel};
pub use output::Target;
pub use texture::Texture;
