#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![allow(
    clippy::needless_range_loop,
    reason = "kernels index several arrays at once, and a closure that is not inlined loses its SIMD level"
)]

mod astc;
mod bc1;
mod bc3;
mod bc4;
mod bc7;
mod block_writer;
mod candidate;
mod channel;
#[cfg(feature = "decoder")]
mod decode;
mod eac;
mod encode;
mod error;
mod etc2;
mod fit;
mod group;
mod lanes;
mod normals;
mod solid_cache;
mod stages;
mod texels;
mod transpose;

#[cfg(feature = "decoder")]
pub use decode::decode;
pub use encode::{encode, encode_to_vec};
pub use error::Error;
pub use fearless_simd::Level;
pub use mipwave_types::{Extent, Format};
pub use texels::Texels;
