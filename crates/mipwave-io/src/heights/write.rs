//! The height writers: exact `f32` with NaN for holes, or 16-bit codes within a range.

use std::io::{self, Seek, Write};
use std::path::Path;

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use mipwave_container::{FileKind, Limits};
use mipwave_types::{Channels, Extent, Heights};
use png::BitDepth;
use tiff::TiffResult;
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{TiffEncoder, TiffKind};
use tiff::tags::Tag;

use super::options::HeightRange;
use crate::images::write::stream_png;
use crate::{Error, FileError, extension};

/// Beyond this many bytes of samples, offsets do not fit a classic TIFF.
const MAX_CLASSIC_TIFF_BYTES: usize = 4_000_000_000;
const MAX_CODE: f64 = 65535.0;
const SAMPLES_PER_WRITE: usize = 1 << 16;

/// A format that heights can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeightFormat {
    /// Little-endian `f32` with no header.
    R32,
    /// OpenEXR with one `f32` channel, `Y`.
    Exr,
    /// Uncompressed gray `f32` TIFF.
    Tiff,
    /// 16-bit gray PNG. If there are holes, it has alpha and they are transparent.
    Png16,
    /// Little-endian `u16` with no header. If there are holes, the code 0 is reserved for them.
    R16,
}

impl HeightFormat {
    /// The format that the extension of `path` stands for, in any letter case.
    ///
    /// # Errors
    /// If it stands for none.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, FileError> {
        match extension::to_lowercase(path.as_ref()).as_str() {
            "r32" | "f32" => Ok(Self::R32),
            "exr" => Ok(Self::Exr),
            "tif" | "tiff" => Ok(Self::Tiff),
            "png" => Ok(Self::Png16),
            "r16" | "raw" => Ok(Self::R16),
            _ => Err(Error::UnknownHeightFormat.at(path)),
        }
    }

    /// The range that [`write_heights`] maps to the codes 0 to 65535, which is the range to read
    /// them back with. `None` for the `f32` formats.
    pub fn fit_range(self, samples: &[f32]) -> Option<HeightRange> {
        if !matches!(self, Self::Png16 | Self::R16) {
            return None;
        }
        let [min, max] = find_height_bounds(samples).unwrap_or_default().map(f64::from);
        let span = if max > min { max - min } else { min.abs().max(1.0) };
        let reserves_zero = self == Self::R16 && has_holes(samples);
        let low = if reserves_zero { min - span / (MAX_CODE - 1.0) } else { min };
        // Round outward to a decimal place finer than a step, so that the range is short as text.
        let scale = 10f64.powi((MAX_CODE / span).log10().ceil().max(0.0) as i32);
        let high = ((min + span) * scale).ceil() / scale;
        Some(HeightRange { low: (low * scale).floor() / scale, high })
    }
}

/// Writes rows of heights to `writer`, which should be buffered. The 16-bit formats use the range
/// from [`HeightFormat::fit_range`].
///
/// # Errors
/// If `samples` does not fill `extent` exactly, or `writer` fails.
pub fn write_heights(
    writer: impl Write + Seek,
    format: HeightFormat,
    extent: Extent,
    samples: &[f32],
) -> Result<(), Error> {
    write_heights_in_range(writer, format, extent, samples, None)
}

/// Like [`write_heights`], with the `range` of a 16-bit format, such as one for all of a world.
///
/// # Errors
/// As [`write_heights`], and if a height is outside `range` or `format` takes no range.
pub fn write_heights_in_range(
    mut writer: impl Write + Seek,
    format: HeightFormat,
    extent: Extent,
    samples: &[f32],
    range: Option<HeightRange>,
) -> Result<(), Error> {
    Limits::FORMAT.check(FileKind::Heightmap, extent)?;
    Heights::new(extent, samples)?;
    match (format, range.or_else(|| format.fit_range(samples))) {
        (HeightFormat::R32, None) => Ok(write_samples(&mut writer, samples, f32::to_le_bytes)?),
        (HeightFormat::Exr, None) => Ok(write_exr(writer, extent, samples)?),
        (HeightFormat::Tiff, None) if size_of_val(samples) > MAX_CLASSIC_TIFF_BYTES => {
            Ok(write_tiff(TiffEncoder::new_big(writer)?, extent, samples)?)
        }
        (HeightFormat::Tiff, None) => Ok(write_tiff(TiffEncoder::new(writer)?, extent, samples)?),
        (HeightFormat::Png16, Some(range)) => write_png16(writer, extent, samples, range),
        (HeightFormat::R16, Some(range)) => write_r16(writer, samples, range),
        _ => Err(Error::InapplicableOption { option: "range", format: "PNG and R16" }),
    }
}

fn is_hole(sample: f32) -> bool {
    sample.is_nan() || sample.abs() >= Heights::HOLE_MAGNITUDE
}

fn has_holes(samples: &[f32]) -> bool {
    samples.iter().copied().any(is_hole)
}

/// The least and greatest of `samples`; `None` if every sample is a hole.
pub fn find_height_bounds(samples: &[f32]) -> Option<[f32; 2]> {
    let heights = samples.iter().copied().filter(|&sample| !is_hole(sample));
    Some([heights.clone().reduce(f32::min)?, heights.reduce(f32::max)?])
}

/// Checks that `range` holds `samples`. Returns the function from a sample to its code, which is
/// `None` for a hole.
fn build_quantizer(
    samples: &[f32],
    range: HeightRange,
) -> Result<impl Fn(f32) -> Option<u16> + use<>, Error> {
    let codes_per_meter = MAX_CODE / (range.high - range.low);
    let to_code = move |height: f32| ((f64::from(height) - range.low) * codes_per_meter).round();
    if let Some([min, max]) = find_height_bounds(samples)
        && (to_code(min) < 0.0 || to_code(max) > MAX_CODE)
    {
        return Err(Error::HeightsOutOfRange { min, max, low: range.low, high: range.high });
    }
    Ok(move |sample| (!is_hole(sample)).then(|| to_code(sample) as u16))
}

fn write_samples<const N: usize>(
    writer: &mut dyn Write,
    samples: &[f32],
    encode: impl Fn(f32) -> [u8; N],
) -> io::Result<()> {
    samples.chunks(SAMPLES_PER_WRITE).try_for_each(|run| {
        let encoded: Vec<_> = run.iter().copied().map(&encode).collect();
        writer.write_all(encoded.as_flattened())
    })
}

fn write_r16(mut writer: impl Write, samples: &[f32], range: HeightRange) -> Result<(), Error> {
    let quantize = build_quantizer(samples, range)?;
    let min_code = u16::from(has_holes(samples));
    let encode = |sample| quantize(sample).map_or(0, |code| code.max(min_code)).to_le_bytes();
    Ok(write_samples(&mut writer, samples, encode)?)
}

fn write_png16(
    writer: impl Write,
    extent: Extent,
    samples: &[f32],
    range: HeightRange,
) -> Result<(), Error> {
    let quantize = build_quantizer(samples, range)?;
    let channels = if has_holes(samples) { Channels::GrayAlpha } else { Channels::Gray };
    let encode_gray = |sample| quantize(sample).unwrap_or(0).to_be_bytes();
    let encode_gray_alpha = |sample| {
        let [high, low] = encode_gray(sample);
        let alpha = if is_hole(sample) { 0 } else { u8::MAX };
        [high, low, alpha, alpha]
    };
    stream_png(writer, extent, channels, BitDepth::Sixteen, |rows| match channels {
        Channels::Gray => write_samples(rows, samples, encode_gray),
        _ => write_samples(rows, samples, encode_gray_alpha),
    })
}

fn write_exr(writer: impl Write + Seek, extent: Extent, samples: &[f32]) -> exr::error::UnitResult {
    let width = extent.width as usize;
    let size = (width, extent.height as usize);
    let channels = SpecificChannels::build()
        .with_channel::<f32>("Y")
        .with_pixel_fn(|Vec2(x, y)| (samples[y * width + x],));
    Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels)
        .write()
        .to_buffered(writer)
}

fn write_tiff(
    mut encoder: TiffEncoder<impl Write + Seek, impl TiffKind>,
    extent: Extent,
    samples: &[f32],
) -> TiffResult<()> {
    let mut image = encoder.new_image::<Gray32Float>(extent.width, extent.height)?;
    if samples.iter().any(|sample| sample.is_nan()) {
        image.encoder().write_tag(Tag::GdalNodata, "nan")?;
    }
    image.write_data(samples)
}
