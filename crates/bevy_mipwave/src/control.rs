//! The components, settings and messages by which a game steers streaming.

use bevy::prelude::*;
use mipwave_wgpu::stream::{MipLevel, Residency};

/// Loads all mips of an image although a streamed material uses it, such as one that UI shows too.
#[derive(Component, Clone, Debug)]
pub struct LoadWhole(pub Handle<Image>);

/// Requests a mip of an image while this component exists, as if a surface in view needed it.
///
/// The image streams even if no material uses it, so bind it again on [`ImageReplaced`].
#[derive(Component, Clone, Debug)]
pub struct RequestMip {
    /// The image to load.
    pub image: Handle<Image>,
    /// The finest level to load. [`StreamingSettings`] does not change it.
    pub level: MipLevel,
}

/// The texture quality, as a settings menu would set it. It can change at any time, and does not
/// apply to images that load whole.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct StreamingSettings {
    /// Added to the mip level that each surface needs: 1 halves the resolution. The default is 0.
    pub mip_bias: f32,
    /// The largest width or height to load. Lowering it frees the larger mips. The default is no limit.
    pub max_size: u32,
    /// The width or height that images are loaded to even out of view, as far as memory allows.
    /// The default is 16.
    pub min_resident_size: u32,
}

impl Default for StreamingSettings {
    fn default() -> Self {
        Self { mip_bias: 0.0, max_size: u32::MAX, min_resident_size: 16 }
    }
}

/// An image has a new GPU texture. A bind group that you made yourself still holds the old one.
#[derive(Message, Clone, Copy, Debug)]
pub struct ImageReplaced {
    /// The image whose `GpuImage` changed.
    pub image: AssetId<Image>,
    /// The mips in the new texture.
    pub residency: Residency,
}
