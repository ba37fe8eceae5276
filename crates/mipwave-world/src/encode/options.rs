//! The encoder's options.

use mipwave_container::FileKind;
use mipwave_wavelet::SimdLevel;

use crate::{Error, Extent, Format, Limits, Placement, SeaLevel};

/// How to encode a world.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The largest error of any decoded sample, in the heights' unit. 0 is lossless.
    pub max_error: f64,
    /// The dense format that loading converts to. It does not affect the file's size.
    pub block_format: Format,
    /// The height that decodes exactly.
    pub sea_level: SeaLevel,
    /// The map's position and sample spacing.
    pub placement: Placement,
    /// Whether to fill in [`Summary::errors`](crate::Summary::errors). It about doubles the time.
    pub measure_errors: bool,
    /// The instruction set. It does not change the result.
    pub simd: SimdLevel,
}

impl Options {
    /// Keeps every sample within `max_error`, with 8-bit blocks, a detected sea and 1 m spacing.
    pub fn new(max_error: f64) -> Self {
        Self {
            max_error,
            block_format: Format::Dense8,
            sea_level: SeaLevel::Detect,
            placement: Placement::default(),
            measure_errors: false,
            simd: SimdLevel::new(),
        }
    }

    /// Keeps every sample exactly, except that -0 may decode as +0.
    pub fn lossless() -> Self {
        Self::new(0.0)
    }

    pub(super) fn validate(&self, extent: Extent) -> Result<(), Error> {
        Limits::FORMAT.check(FileKind::Heightmap, extent)?;
        if !(0.0..f64::INFINITY).contains(&self.max_error) {
            Err(Error::InvalidMaxError(self.max_error))
        } else if !self.placement.is_valid() {
            Err(Error::InvalidPlacement(self.placement))
        } else if self.block_format == Format::Classic {
            Err(Error::ClassicFormat)
        } else {
            Ok(())
        }
    }
}
