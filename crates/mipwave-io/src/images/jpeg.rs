//! JPEG, decoded strictly. The `image` crate would fill the rest of a truncated file with gray.

use mipwave_types::{Channels, Extent};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace as ColorModel;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::raster::{ExtentLimit, Raster, Samples};
use crate::Error;
use crate::color::ColorSpace;
use crate::memory::allocate_zeroed;
use crate::orientation::Orientation;
use crate::source::Source;

const DCT_BLOCK_TEXELS: u64 = 8 * 8;

pub(super) fn decode(mut source: impl Source, limit: ExtentLimit) -> Result<Raster, Error> {
    let mut file = Vec::new();
    source.read_to_end(&mut file)?;

    // Padding between marker segments is common and harmless, so only the scans are strict.
    let lenient = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&file), lenient);
    decoder.decode_headers().map_err(convert_error)?;
    let info = decoder.info().ok_or(Error::Truncated)?;
    let extent = Extent::new(info.width.into(), info.height.into());
    limit.check(extent)?;
    // Each block takes at least one bit. The decoder would zero-fill a progressive file's others.
    if extent.area() / DCT_BLOCK_TEXELS > 8 * file.len() as u64 {
        return Err(Error::Truncated);
    }

    let (model, channels) = match decoder.input_colorspace() {
        Some(ColorModel::Luma) => (ColorModel::Luma, Channels::Gray),
        _ => (ColorModel::RGB, Channels::Rgb),
    };
    decoder.set_options(lenient.set_strict_mode(true).jpeg_set_out_colorspace(model));
    let mut samples = allocate_zeroed(extent, channels.count())?;
    decoder.decode_into(&mut samples).map_err(convert_error)?;
    Ok(Raster {
        extent,
        channels,
        samples: Samples::U8(samples),
        orientation: Orientation::from_exif(decoder.exif().map(Vec::as_slice)),
        color_space: ColorSpace::from_icc(decoder.icc_profile()),
    })
}

fn convert_error(error: DecodeErrors) -> Error {
    match error {
        DecodeErrors::ExhaustedData | DecodeErrors::IoErrors(_) => Error::Truncated,
        other => Error::invalid_data("JPEG", other),
    }
}
