//! GPU formats: their sizes, their identifiers in other APIs, and the choice among them.

mod table;

use std::fmt;
use std::str::FromStr;

pub use self::table::{Format, SampleType};
use self::table::{ROWS, Row};
use crate::{Capabilities, Compression, Extent, UnknownFormat};

impl Format {
    #[inline]
    const fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// The formats that a texture can be decoded to, without their sRGB variants.
    pub fn texture_formats() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied().filter(|format| format.c_value().is_some() && !format.is_srgb())
    }

    /// The smallest linear format that holds `channel_count` 8-bit channels at high quality.
    ///
    /// It is block-compressed if `capabilities` allow that. A count above 4 gives RGBA8.
    pub fn select(channel_count: usize, capabilities: Capabilities) -> Self {
        Self::texture_formats()
            .filter(|format| format.row().is_automatic && format.is_supported(capabilities))
            .filter(|format| format.channel_count() >= channel_count)
            .min_by_key(|format| if format.is_compressed() { 0 } else { format.channel_count() })
            .unwrap_or(Self::Rgba8)
    }

    /// This format if a device with `capabilities` accepts it for an image whose largest mip is
    /// `extent`, and otherwise its [uncompressed](Self::to_uncompressed) equivalent.
    ///
    /// WebGPU, Direct3D and Godot require the largest mip to be a whole number of blocks.
    #[must_use]
    pub fn or_fallback(self, extent: Extent, capabilities: Capabilities) -> Self {
        let is_aligned = |dimension: u32| dimension.is_multiple_of(self.block_dimension());
        let is_accepted = self.is_supported(capabilities)
            && is_aligned(extent.width)
            && is_aligned(extent.height);
        if is_accepted { self } else { self.to_uncompressed() }
    }

    /// Whether a device with `capabilities` samples this format.
    pub fn is_supported(self, capabilities: Capabilities) -> bool {
        self.compression().is_none_or(|family| capabilities.supports(family))
    }

    /// The uncompressed format with the same channels and transfer function.
    #[must_use]
    pub const fn to_uncompressed(self) -> Self {
        self.row().fallback.with_srgb(self.is_srgb())
    }

    /// The same texel layout, sampled as sRGB if `is_srgb` is set and GPUs have such a format.
    #[must_use]
    pub const fn with_srgb(self, is_srgb: bool) -> Self {
        match self.row().srgb {
            Some(srgb) if is_srgb => srgb,
            _ => self.to_linear(),
        }
    }

    /// The same texel layout, sampled without the sRGB transfer function.
    #[inline]
    #[must_use]
    pub const fn to_linear(self) -> Self {
        self.row().linear
    }

    /// Whether a GPU decodes the color channels from sRGB when it samples them.
    pub const fn is_srgb(self) -> bool {
        self as usize != self.to_linear() as usize
    }

    /// The lowercase name that flags and reports use, such as `bc7` or `bc7-srgb`.
    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// A sentence or two on what the format holds.
    pub const fn description(self) -> &'static str {
        self.row().description.trim_ascii_start()
    }

    /// The family of a block-compressed format.
    #[inline]
    pub const fn compression(self) -> Option<Compression> {
        self.row().compression
    }

    /// Whether the format stores blocks of several texels.
    #[inline]
    pub const fn is_compressed(self) -> bool {
        self.compression().is_some()
    }

    /// The number of channels that it stores, in the order R, G, B, A.
    #[inline]
    pub const fn channel_count(self) -> usize {
        self.row().channel_count
    }

    /// The type of each channel's values.
    pub const fn sample_type(self) -> SampleType {
        self.row().sample_type
    }

    /// The width and height of a block in texels: 1 for an uncompressed format.
    #[inline]
    pub const fn block_dimension(self) -> u32 {
        self.row().block_dimension
    }

    /// The size of a block, or of one texel in an uncompressed format.
    #[inline]
    pub const fn block_bytes(self) -> usize {
        self.row().block_bytes
    }

    /// The size of a row of blocks that covers `width` texels. It saturates at `usize::MAX`.
    #[inline]
    pub const fn row_bytes(self, width: usize) -> usize {
        width.div_ceil(self.block_dimension() as usize).saturating_mul(self.block_bytes())
    }

    /// The number of rows of blocks that cover `height` texels.
    #[inline]
    pub const fn row_count(self, height: usize) -> usize {
        height.div_ceil(self.block_dimension() as usize)
    }

    /// The size of a tightly packed image. It saturates at `usize::MAX`.
    #[inline]
    pub const fn image_bytes(self, extent: Extent) -> usize {
        self.row_bytes(extent.width as usize).saturating_mul(self.row_count(extent.height as usize))
    }

    /// The size of a tightly packed mip chain from `extent` down to 1x1. It saturates.
    pub fn chain_bytes(self, extent: Extent) -> usize {
        let mip_bytes = extent.mip_levels().map(|level| self.image_bytes(extent.mip(level)));
        mip_bytes.fold(0, usize::saturating_add)
    }

    /// The `VkFormat`, which KTX2 also uses.
    pub const fn vk_format(self) -> u32 {
        self.row().vk_format
    }

    /// The `DXGI_FORMAT`, which DDS also uses, if Direct3D has this format.
    pub const fn dxgi_format(self) -> Option<u32> {
        self.row().dxgi_format
    }

    /// The sized internal format in OpenGL ES and WebGL 2.
    pub const fn gl_internal_format(self) -> u32 {
        self.row().gl_internal_format
    }

    /// WebGPU's `GPUTextureFormat`.
    pub const fn webgpu_name(self) -> &'static str {
        self.row().webgpu_name
    }

    /// Godot's `Image.Format`, if it has this texel layout. It does not distinguish sRGB.
    pub const fn godot_format(self) -> Option<i32> {
        self.row().godot_format
    }

    /// The `MipwaveFormat` of `mipwave.h`, if it has this texel layout. It does not distinguish sRGB.
    pub const fn c_value(self) -> Option<u32> {
        self.row().c_value
    }

    /// The linear format whose [`c_value`](Self::c_value) is `value`.
    pub fn from_c_value(value: u32) -> Option<Self> {
        Self::texture_formats().find(|format| format.c_value() == Some(value))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Parses a [name](Format::name) in any letter case.
impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let found = Self::ALL.iter().find(|format| format.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| UnknownFormat { name: name.to_owned() })
    }
}

#[cfg(feature = "wgpu")]
impl From<Format> for wgpu_types::TextureFormat {
    fn from(format: Format) -> Self {
        let linear = format.row().wgpu_format;
        if format.is_srgb() { linear.add_srgb_suffix() } else { linear }
    }
}
