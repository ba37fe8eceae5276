//! What a caller can specify about a height file that the file does not.

use std::fmt;
use std::str::FromStr;

use mipwave_container::{FileKind, Limits};
use mipwave_types::Extent;

use super::sample_type::{ByteOrder, SampleType};
use crate::Error;
use crate::images::raster::ExtentLimit;

/// How to read a height file. By default, its values are converted to meters if it declares a
/// scale or a unit, and are otherwise taken as stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeightOptions {
    /// The size of a raw file. Any other file must agree with it.
    pub size: Option<Extent>,
    /// The sample type of a raw file. With it, a file of any extension can be read as raw.
    pub sample_type: Option<SampleType>,
    /// The byte order of a raw file.
    pub byte_order: Option<ByteOrder>,
    /// The meters that the stored values' full integer range, or 0 to 1, stands for. It replaces
    /// any scale, offset and unit that the file declares.
    pub range: Option<HeightRange>,
    /// A stored value that marks a hole, in addition to any that the file declares.
    pub nodata: Option<f64>,
    /// How a color image encodes heights. Without it, a color image is refused.
    pub rgb_encoding: Option<RgbEncoding>,
    /// The EXR channel, layer or part that holds the heights, or a TIFF band counted from 1.
    pub channel: Option<String>,
    /// The largest map to accept.
    pub limits: Limits,
}

impl HeightOptions {
    pub(super) fn has_raw_layout(&self) -> bool {
        self.sample_type.is_some() || self.byte_order.is_some()
    }

    /// Checks `extent` against the limits and against `size`.
    pub(super) fn check_extent(&self, extent: Extent) -> Result<(), Error> {
        self.extent_limit().check(extent)?;
        match self.size.filter(|&specified| specified != extent) {
            Some(specified) => Err(Error::ExtentMismatch { specified, found: extent }),
            None => Ok(()),
        }
    }

    pub(super) fn extent_limit(&self) -> ExtentLimit {
        ExtentLimit { kind: FileKind::Heightmap, limits: self.limits }
    }
}

/// An encoding of meters in 8-bit R, G and B.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[non_exhaustive]
pub enum RgbEncoding {
    /// Mapbox's: -10000 + (65536 R + 256 G + B) / 10.
    #[strum(serialize = "terrain-RGB")]
    TerrainRgb,
    /// Mapzen's: 256 R + G + B / 256 - 32768. Black is a hole.
    Terrarium,
}

impl RgbEncoding {
    pub(super) fn decode(self, [r, g, b]: [f32; 3]) -> f32 {
        let code = r * 65536.0 + g * 256.0 + b;
        match self {
            Self::TerrainRgb => (code - 100_000.0) / 10.0,
            Self::Terrarium if code == 0.0 => f32::NAN,
            Self::Terrarium => code / 256.0 - 32768.0,
        }
    }
}

/// A span of meters, written `LO:HI`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightRange {
    /// The height of the least integer, or of 0.
    pub low: f64,
    /// The height of the greatest integer, or of 1.
    pub high: f64,
}

impl fmt::Display for HeightRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.low, self.high)
    }
}

impl FromStr for HeightRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse_meters = |text: &str| {
            text.trim().parse().ok().filter(|&meters: &f64| (meters as f32).is_finite())
        };
        text.split_once(':')
            .and_then(|(low, high)| {
                Some(Self { low: parse_meters(low)?, high: parse_meters(high)? })
            })
            .filter(|range| range.low < range.high)
            .ok_or_else(|| invalid_option(text, "a range from low to high, like -50:1200"))
    }
}

/// Parses a size written `WxH`.
///
/// # Errors
/// If `text` has another form, or a side is 0.
pub fn parse_extent(text: &str) -> Result<Extent, Error> {
    let parse_dimension = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| {
            Some(Extent::new(parse_dimension(width)?, parse_dimension(height)?))
        })
        .ok_or_else(|| invalid_option(text, "a size like 1024x512"))
}

fn invalid_option(text: &str, expected: &'static str) -> Error {
    Error::InvalidOption { text: text.to_owned(), expected }
}
