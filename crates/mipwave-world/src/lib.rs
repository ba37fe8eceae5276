#![cfg_attr(feature = "encoder", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "encoder"), doc = "Queries and level of detail for large terrain.")]
#![forbid(unsafe_code)]

#[cfg(feature = "encoder")]
mod encode;
mod error;
mod lod;
mod terrain;

#[cfg(feature = "encoder")]
pub use encode::{ErrorSummary, HeightSource, Options, StageErrors, Summary, encode, encode_to};
pub use error::Error;
pub use lod::{Camera, LodSelector, LodSettings, PATCH_CELLS, Patch, PatchId, TileRequest};
pub use mipwave_heightmap::{Format, Rect, SeaLevel};
pub use mipwave_types::Heights;
pub use mipwave_wavelet as wavelet;
pub use mipwave_wavelet::{
    Extent, HeightBounds, Limits, MipLevel, Placement, TILE_SIZE, TileGrid, TileId, WorldInfo,
};
pub use terrain::{Hit, Ray, ResidentTile, Terrain, TileBuilder, TileFormat};
