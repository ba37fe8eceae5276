//! Wraps texel bytes in Godot's `Image` and `ImageTexture`.

use godot::classes::{Image, ImageTexture, image};
use godot::prelude::*;
use mipwave::Extent;
use mipwave::types::Format;

use crate::error::Error;

/// The longest side that Godot's renderers accept on desktop GPUs.
pub const MAX_TEXTURE_DIMENSION: u32 = 16384;

/// Whether `extent` is within [`MAX_TEXTURE_DIMENSION`].
pub fn fits_texture(extent: Extent) -> bool {
    extent.width.max(extent.height) <= MAX_TEXTURE_DIMENSION
}

/// An image of `bytes`, which hold every mip from `extent` down to 1x1 if `has_mips` is set.
pub fn create_image(
    extent: Extent,
    format: Format,
    has_mips: bool,
    bytes: &PackedByteArray,
) -> Result<Gd<Image>, Error> {
    let create = |image_format| {
        Image::create_from_data(
            extent.width as i32,
            extent.height as i32,
            has_mips,
            image_format,
            bytes,
        )
    };
    format
        .godot_format()
        .and_then(image::Format::try_from_ord)
        .and_then(create)
        .filter(|image| !image.is_empty())
        .ok_or(Error::ImageRejected { extent, format })
}

/// Like [`create_image`], uploaded to the GPU.
pub fn create_texture(
    extent: Extent,
    format: Format,
    has_mips: bool,
    bytes: &PackedByteArray,
) -> Result<Gd<ImageTexture>, Error> {
    let image = create_image(extent, format, has_mips, bytes)?;
    ImageTexture::create_from_image(&image).ok_or(Error::ImageRejected { extent, format })
}
