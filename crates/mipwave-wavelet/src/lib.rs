#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod block_mode;
mod bounds;
mod decode;
#[cfg(feature = "encoder")]
mod encode;
mod error;
mod grid;
mod holes;
mod info;
mod level;
mod metadata;
mod planes;
mod predictor;
mod quantizer;
mod tile;

pub use bounds::{BoundsPyramid, HeightBounds};
pub use decode::TileDecoder;
#[cfg(feature = "encoder")]
pub use encode::TileEncoder;
pub use error::{Error, TileError};
pub use fearless_simd::Level as SimdLevel;
pub use grid::{TILE_SIZE, TileGrid, TileId};
pub use info::WorldInfo;
pub use metadata::{Metadata, Placement};
pub use mipwave_container::{Extent, Limits, MipLevel};
pub use quantizer::Quantizer;
pub use tile::Tile;
