//! A validated view of uncompressed heights, with row access for the encoder's inner loops.

use mipwave_container::FileKind;
use mipwave_types::Heights;

use crate::error::check_length;
use crate::{Error, Extent, Limits};

/// The smallest magnitude that is a hole in the caller's heights.
pub(crate) const HOLE_MAGNITUDE: f32 = Heights::HOLE_MAGNITUDE;

/// The same limit for decoded and extrapolated heights, which can overshoot the source.
pub(crate) const INTERNAL_HOLE_MAGNITUDE: f32 = 16.0 * HOLE_MAGNITUDE;

/// Row-major heights that are known to fill their extent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SampleGrid<'a> {
    pub extent: Extent,
    samples: &'a [f32],
    /// NaN if none is declared, as no sample compares equal to that.
    nodata: f32,
    hole_magnitude: f32,
}

impl<'a> SampleGrid<'a> {
    /// Checks the length of `heights`, and that each side is from 1 to 65536.
    pub fn new(heights: &'a Heights<impl AsRef<[f32]>>) -> Result<Self, Error> {
        let extent = heights.extent;
        let samples = heights.samples.as_ref();
        Limits::FORMAT.check(FileKind::Heightmap, extent)?;
        check_length(extent, samples)?;
        let nodata = heights.nodata().unwrap_or(f32::NAN);
        Ok(Self { extent, samples, nodata, hole_magnitude: HOLE_MAGNITUDE })
    }

    /// Wraps heights that this crate computed, which need no validation.
    pub fn from_internal(extent: Extent, samples: &'a [f32]) -> Self {
        Self { extent, samples, nodata: f32::NAN, hole_magnitude: INTERNAL_HOLE_MAGNITUDE }
    }

    /// One height, or NaN for a hole. Coordinates are clamped to the edge.
    #[cfg(feature = "encoder")]
    #[inline]
    pub fn get(&self, x: u32, y: u32) -> f32 {
        self.normalize_hole(self.raw_row(y)[x.min(self.extent.width - 1) as usize])
    }

    /// Row `y`, clamped to the edge, with holes as the caller stored them.
    #[inline]
    pub fn raw_row(&self, y: u32) -> &'a [f32] {
        let width = self.extent.width as usize;
        &self.samples[y.min(self.extent.height - 1) as usize * width..][..width]
    }

    /// Maps every representation of a hole to NaN.
    #[inline]
    pub fn normalize_hole(&self, raw: f32) -> f32 {
        if self.is_hole(raw) { f32::NAN } else { raw }
    }

    #[inline]
    pub fn is_hole(&self, raw: f32) -> bool {
        !((raw.abs() < self.hole_magnitude) & (raw != self.nodata))
    }
}
