//! Dispatch from a file's signature to the decoder of its format.

use image::ImageFormat;
use mipwave_types::Extent;

use super::raster::{ExtentLimit, Raster};
use super::{generic, jpeg, png, tga, tiff};
use crate::Error;
use crate::source::{self, Source};
use crate::tiff_file::TiffFile;

pub(crate) fn decode_raster(mut source: impl Source, limit: ExtentLimit) -> Result<Raster, Error> {
    match detect_supported_format(&mut source)? {
        ImageFormat::Jpeg => jpeg::decode(source, limit),
        ImageFormat::Png => png::decode(source, limit),
        ImageFormat::Tga => tga::decode(source, limit),
        ImageFormat::Tiff => tiff::decode(source, limit),
        format => generic::decode(source, format, limit),
    }
}

pub(super) fn read_extent(mut source: impl Source) -> Result<Extent, Error> {
    match detect_supported_format(&mut source)? {
        ImageFormat::Tga => generic::read_extent(tga::normalize(source)?, ImageFormat::Tga),
        ImageFormat::Tiff => Ok(TiffFile::open(source)?.extent),
        format => generic::read_extent(source, format),
    }
}

fn detect_supported_format(source: &mut impl Source) -> Result<ImageFormat, Error> {
    use ImageFormat::{Bmp, Hdr, Jpeg, OpenExr, Png, Tga, Tiff, WebP};
    match source::detect_format(source)? {
        Some(format @ (Bmp | Jpeg | Png | Tga | Tiff | WebP)) => Ok(format),
        Some(Hdr | OpenExr) => Err(Error::Hdr),
        _ => Err(Error::NotAnImage),
    }
}
