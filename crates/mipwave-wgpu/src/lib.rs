#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod heights;
mod image;
#[cfg(feature = "world")]
mod terrain;
mod textures;

pub use heights::{HeightTexture, UploadError};
pub use image::{Image, texture_format};
pub use mipwave_heightmap as heightmap;
pub use mipwave_stream as stream;
#[cfg(feature = "world")]
pub use mipwave_world as world;
#[cfg(feature = "world")]
pub use terrain::{TerrainMaterial, TerrainRenderer};
pub use textures::{Change, Textures};
