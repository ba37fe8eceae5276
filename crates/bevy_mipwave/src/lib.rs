#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod budgets;
mod control;
mod demand;
pub mod diagnostics;
mod format;
#[cfg(feature = "gltf")]
mod gltf;
mod heights;
mod images;
mod loader;
#[cfg(feature = "pbr")]
mod pbr;
mod plugin;
#[cfg(feature = "processor")]
mod processor;
mod render;
mod source;
mod texels;
mod tracking;

pub use budgets::StreamingBudgets;
pub use control::{ImageReplaced, LoadWhole, RequestMip, StreamingSettings};
pub use heights::HeightmapAsset;
pub use images::StreamedImages;
pub use mipwave_wgpu::heightmap;
pub use mipwave_wgpu::stream::{Budget, MipLevel, Residency};
#[cfg(feature = "pbr")]
pub use pbr::{PrefetchViewpoint, StreamMaterial};
pub use plugin::MipwavePlugin;
#[cfg(feature = "processor")]
pub use processor::{MipwaveProcessor, MipwaveProcessorPlugin};
