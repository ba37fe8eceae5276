#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod cache;
mod config;
mod error;
mod event;
mod id;
mod options;
mod residency;
mod resource;
mod scheduler;
mod source;
mod stats;
mod texture;
mod view;
#[cfg(feature = "world")]
mod world;

pub use cache::Cache;
pub use config::{Budget, Config};
pub use error::Error;
pub use event::{Event, Upload};
pub use id::TextureId;
pub use mipwave_texture::{
    Capabilities, Compression, Extent, Format, Kind, Limits, MipLevel, Texture,
};
pub use options::{FormatChoice, Options};
pub use residency::Residency;
pub use source::{ReadAt, Source};
pub use stats::Stats;
pub use view::{Footprint, View};
#[cfg(feature = "world")]
pub use world::{WorldFailure, WorldId};
