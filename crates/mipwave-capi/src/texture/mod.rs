//! Textures, and the types that the encoder, the decoder and the cache share.

pub(crate) mod capabilities;
mod decode;
mod encode;

pub use capabilities::*;
pub use decode::*;
pub use encode::*;

use mipwave::texture;

use crate::arguments::bad_argument;
use crate::status::Result;

/// A width and a height.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl From<mipwave::Extent> for Size {
    fn from(mipwave::Extent { width, height }: mipwave::Extent) -> Self {
        Self { width, height }
    }
}

/// A `MipwaveFormat`. `cargo xtask header` declares that enum from the format table.
///
/// cbindgen:ignore
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format(pub u32);

impl Format {
    pub(crate) fn parse(value: u32) -> Result<texture::Format> {
        texture::Format::from_c_value(value)
            .ok_or_else(|| bad_argument(format_args!("{value} is not a MipwaveFormat")))
    }
}

impl From<texture::Format> for Format {
    fn from(format: texture::Format) -> Self {
        Self(format.c_value().expect("every output format of the decoder has a C value"))
    }
}

/// What a texture's color channels hold.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// sRGB color: filtered in linear light, and judged by eye.
    Color = 0,
    /// Roughness, occlusion and the like: filtered and judged as stored.
    Data = 1,
    /// Unit vectors: renormalized in each mip.
    Normal = 2,
}

/// What a .mwt file's header says.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureInfo {
    /// Of mip 0.
    pub size: Size,
    /// The mips, down to 1x1. Sides halve rounding down, as a GPU's do.
    pub mip_count: u32,
    /// Of the source image, from 1 to 4.
    pub channels: u32,
    /// Sample it as sRGB if this is MIPWAVE_KIND_COLOR.
    pub kind: Kind,
    /// What mipwave_decoder_select_format() gives for mip 0 on a GPU with block formats. It is
    /// uncompressed for a lossless file, and for a size that is not a multiple of 4.
    pub default_format: Format,
    /// Whether it was encoded as tiling.
    pub wrap: bool,
    /// Whether mip 0 is exactly the source.
    pub lossless: bool,
}

impl From<&texture::Texture> for TextureInfo {
    fn from(texture: &texture::Texture) -> Self {
        Self {
            size: texture.extent().into(),
            mip_count: texture.header().level_count().into(),
            channels: texture.channels() as u32,
            kind: match texture.description().kind {
                texture::Kind::Color => Kind::Color,
                texture::Kind::Data => Kind::Data,
                texture::Kind::Normal => Kind::Normal,
            },
            default_format: texture.default_format().into(),
            wrap: texture.description().wrap,
            lossless: texture.is_lossless(),
        }
    }
}
