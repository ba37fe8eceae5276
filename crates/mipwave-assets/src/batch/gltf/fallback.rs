//! The small PNG that viewers without `MIPWAVE_texture` show in place of a texture.

use std::io;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use mipwave::Limits;
use mipwave::texture::{Channels, Texture, decode};

use crate::Error;

/// A fallback is part of its model's file, so its bytes delay the first frame. This size takes
/// about 2 KB.
const MAX_DIMENSION: u32 = 32;

/// Encodes the largest mip of the `.mwt` file that is within [`MAX_DIMENSION`].
pub fn encode_fallback(file: &[u8]) -> Result<Vec<u8>, Error> {
    let extent = Texture::parse(file, &Limits::default())?.extent();
    let level = extent.mip_levels().find(|&level| {
        let mip = extent.mip(level);
        mip.width.max(mip.height) <= MAX_DIMENSION
    });
    let mip = decode(file, level.expect("the last mip is 1x1"))?;
    let color_type = match mip.channels() {
        Channels::Gray => ExtendedColorType::L8,
        Channels::GrayAlpha => ExtendedColorType::La8,
        Channels::Rgb => ExtendedColorType::Rgb8,
        Channels::Rgba => ExtendedColorType::Rgba8,
    };
    let mut png = Vec::new();
    PngEncoder::new_with_quality(&mut png, CompressionType::Best, FilterType::Adaptive)
        .write_image(mip.texels(), mip.extent().width, mip.extent().height, color_type)
        .map_err(io::Error::other)?;
    Ok(png)
}
