//! BMP, WebP and the texels of TGA, through the `image` crate. All have 8-bit samples.

use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};
use mipwave_types::Extent;

use super::raster::{ExtentLimit, Raster, Samples, to_channels};
use crate::Error;
use crate::color::ColorSpace;
use crate::memory::{allocate_zeroed, check_available_memory};
use crate::orientation::Orientation;
use crate::source::Source;

/// The WebP decoder's memory beside its output: at most a frame and a canvas.
const WEBP_BYTES_PER_TEXEL: u64 = 8;

pub(super) fn decode(
    source: impl Source,
    format: ImageFormat,
    limit: ExtentLimit,
) -> Result<Raster, Error> {
    let convert_error = |error| convert_error(format, error);
    // The crate's own limits guard the metadata, until `limit` has been checked.
    let mut decoder =
        ImageReader::with_format(source, format).into_decoder().map_err(convert_error)?;
    let (width, height) = decoder.dimensions();
    let extent = Extent::new(width, height);
    limit.check(extent)?;
    let exif = decoder.exif_metadata().map_err(convert_error)?;
    let color_space = ColorSpace::from_icc(decoder.icc_profile().map_err(convert_error)?);
    decoder.set_limits(image::Limits::no_limits()).map_err(convert_error)?;

    let channels = to_channels(decoder.color_type().bytes_per_pixel())?;
    let mut samples = allocate_zeroed(extent, channels.count())?;
    if format == ImageFormat::WebP {
        check_available_memory(extent, extent.area() * WEBP_BYTES_PER_TEXEL)?;
    }
    decoder.read_image(&mut samples).map_err(convert_error)?;
    let orientation = Orientation::from_exif(exif.as_deref());
    Ok(Raster { extent, channels, samples: Samples::U8(samples), orientation, color_space })
}

pub(super) fn read_extent(source: impl Source, format: ImageFormat) -> Result<Extent, Error> {
    let dimensions = ImageReader::with_format(source, format).into_dimensions();
    let (width, height) = dimensions.map_err(|error| convert_error(format, error))?;
    Ok(Extent::new(width, height))
}

fn convert_error(format: ImageFormat, error: ImageError) -> Error {
    let name = match format {
        ImageFormat::Bmp => "BMP",
        ImageFormat::Jpeg => "JPEG",
        ImageFormat::Png => "PNG",
        ImageFormat::Tga => "TGA",
        ImageFormat::WebP => "WebP",
        _ => "image",
    };
    match error {
        ImageError::IoError(error) => error.into(),
        other => Error::invalid_data(name, std::error::Error::source(&other).unwrap_or(&other)),
    }
}
