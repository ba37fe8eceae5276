//! Dispatch from a height file's signature and extension to the reader of its format.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use image::ImageFormat;
use mipwave_types::Heights;

use super::grid::Grid;
use super::options::HeightOptions;
use super::raw::{RawFile, RawFormat};
use super::{asc, exr, geotiff};
use crate::{Error, FileError, source};

/// Reads a height file of any format in the [crate's table](crate#heights).
///
/// # Errors
/// As [`DecodedHeights::read`].
pub fn read_heights(path: impl AsRef<Path>, options: &HeightOptions) -> Result<Heights, FileError> {
    Ok(DecodedHeights::read(path, options)?.heights)
}

/// The heights of a file, with what is known of their unit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DecodedHeights {
    /// Rows from the top, or from the north. Each sample is finite, or NaN for a hole.
    pub heights: Heights,
    /// Whether these are floats within -1 to 1 for which neither the file nor
    /// [`HeightOptions::range`] gives a scale. They are then almost certainly not meters.
    pub is_normalized: bool,
}

impl DecodedHeights {
    /// Reads a height file of any format in the [crate's table](crate#heights).
    ///
    /// # Errors
    /// If the file is unreadable, invalid or too large, if it holds only holes, or if it
    /// contradicts `options` or is ambiguous without one of them.
    pub fn read(path: impl AsRef<Path>, options: &HeightOptions) -> Result<Self, FileError> {
        let read = || {
            let grid = OpenFile::open(path.as_ref(), options)?.read_grid(path.as_ref(), options)?;
            let is_unscaled_float = grid.is_unscaled_float() && options.range.is_none();
            let heights = grid.into_heights(options)?;
            let is_normalized = is_unscaled_float && spans_unit_range(&heights.samples);
            Ok(Self { heights, is_normalized })
        };
        read().map_err(|error: Error| error.at(&path))
    }
}

/// Whether `samples` vary, and stay within -1 to 1 but for the overshoot of a resampling filter.
pub(super) fn spans_unit_range(samples: &[f32]) -> bool {
    const MAX_MAGNITUDE: f32 = 1.05;
    let mut valid = samples.iter().filter(|sample| !sample.is_nan());
    let first = valid.clone().next();
    valid.clone().all(|sample| sample.abs() <= MAX_MAGNITUDE)
        && valid.any(|sample| Some(sample) != first)
}

/// An open height file, by the reader that it needs.
pub(super) enum OpenFile {
    Raw(RawFile<BufReader<File>>),
    Tiff(BufReader<File>),
    Other { file: BufReader<File>, file_len: u64, format: Option<ImageFormat> },
}

impl OpenFile {
    pub fn open(path: &Path, options: &HeightOptions) -> Result<Self, Error> {
        use ImageFormat::{OpenExr, Png, Tiff};

        let mut file = source::open(path)?;
        let file_len = file.get_ref().metadata()?.len();
        let format = source::detect_format(&mut file)?;
        // Raw samples can match a short signature by chance, so only long ones outrank the extension.
        let raw_format = RawFormat::select(path, options)
            .filter(|_| !matches!(format, Some(Png | Tiff | OpenExr)));
        if raw_format.is_none() && options.has_raw_layout() {
            let option = "sample type or byte order";
            return Err(Error::InapplicableOption { option, format: "raw" });
        }
        if options.channel.is_some() && !matches!(format, Some(Tiff | OpenExr)) {
            return Err(Error::InapplicableOption { option: "channel", format: "EXR and TIFF" });
        }
        Ok(match (raw_format, format) {
            (Some(raw), _) => Self::Raw(RawFile::open(file, file_len, path, raw, options)?),
            (_, Some(Tiff)) => Self::Tiff(file),
            _ => Self::Other { file, file_len, format },
        })
    }

    fn read_grid(self, path: &Path, options: &HeightOptions) -> Result<Grid, Error> {
        use ImageFormat::{Bmp, Jpeg, OpenExr, Png, Tga, WebP};

        match self {
            Self::Raw(file) => file.read_grid(options),
            Self::Tiff(file) => geotiff::read(file, path, options),
            Self::Other { file, file_len, format } => match format {
                Some(Png) => super::image::read_png(file, options),
                Some(OpenExr) => exr::read(file, options),
                Some(Bmp | Jpeg | Tga | WebP) => super::image::read_8_bit(file, options),
                _ => asc::read(file, file_len, options),
            },
        }
    }
}
