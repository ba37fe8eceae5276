//! Image files: each format's decoder yields a `Raster`, which becomes an 8-bit [`Image`].

mod decoded;
pub(crate) mod formats;
mod generic;
mod jpeg;
pub(crate) mod png;
pub(crate) mod raster;
mod tga;
mod tiff;
pub(crate) mod write;

use std::path::Path;

use mipwave_container::Limits;
use mipwave_types::{Extent, Image};

pub use self::decoded::{DecodedImage, ImageOptions};
pub use self::write::write_png;
use crate::{Error, FileError, source};

/// Reads a PNG, JPEG, TGA, BMP, WebP or TIFF file upright, without any color conversion.
///
/// # Errors
/// As [`DecodedImage::read`].
pub fn read_image(path: impl AsRef<Path>, limits: &Limits) -> Result<Image<'static>, FileError> {
    let options = ImageOptions { limits: *limits, ..ImageOptions::default() };
    Ok(DecodedImage::read(path, &options)?.image)
}

/// Like [`read_image`], for a file in memory.
///
/// # Errors
/// As [`DecodedImage::read`].
pub fn decode_image(file: &[u8], limits: &Limits) -> Result<Image<'static>, Error> {
    let options = ImageOptions { limits: *limits, ..ImageOptions::default() };
    Ok(DecodedImage::decode(file, &options)?.image)
}

/// Reads an image's size as stored, before any rotation, without decoding its texels.
///
/// # Errors
/// If the file is unreadable, or its header is invalid.
pub fn image_extent(path: impl AsRef<Path>) -> Result<Extent, FileError> {
    source::open(path.as_ref()).and_then(formats::read_extent).map_err(|error| error.at(path))
}
