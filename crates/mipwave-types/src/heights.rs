//! Uncompressed height grids: the output of readers and the input of encoders.

use crate::{BufferError, Extent};

/// Row-major `f32` heights with their size. `S` is `Vec<f32>` or `&[f32]`.
///
/// A hole is a NaN, the declared no-data value, or a magnitude of at least
/// [`HOLE_MAGNITUDE`](Heights::HOLE_MAGNITUDE).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heights<S = Vec<f32>> {
    /// The width and height.
    pub extent: Extent,
    /// `extent.area()` heights, row by row.
    pub samples: S,
    nodata: Option<f32>,
}

impl Heights {
    /// The smallest magnitude that is a hole. It covers `FLT_MAX` however a tool has rounded it.
    pub const HOLE_MAGNITUDE: f32 = 1e36;
}

impl<S: AsRef<[f32]>> Heights<S> {
    /// Wraps `samples`.
    ///
    /// # Errors
    /// If `extent` is empty, or `samples` does not hold exactly `extent.area()` heights.
    pub fn new(extent: Extent, samples: S) -> Result<Self, BufferError> {
        BufferError::check(extent, 1, samples.as_ref().len())?;
        Ok(Self { extent, samples, nodata: None })
    }

    /// Also treats samples equal to `nodata` as holes.
    #[must_use]
    pub fn with_nodata(self, nodata: f32) -> Self {
        Self { nodata: Some(nodata), ..self }
    }

    /// The width and height.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// The value declared by [`with_nodata`](Self::with_nodata).
    pub fn nodata(&self) -> Option<f32> {
        self.nodata
    }

    /// Borrows the samples, as an encoder takes them.
    pub fn as_view(&self) -> Heights<&[f32]> {
        Heights { extent: self.extent, samples: self.samples.as_ref(), nodata: self.nodata }
    }

    /// The height at column `x` of row `y`, or NaN for a hole. Coordinates are clamped to the edge.
    #[inline]
    pub fn get(&self, x: u32, y: u32) -> f32 {
        let Extent { width, height } = self.extent;
        let index = y.min(height - 1) as usize * width as usize + x.min(width - 1) as usize;
        let sample = self.samples.as_ref()[index];
        let is_valid = sample.abs() < Heights::HOLE_MAGNITUDE && Some(sample) != self.nodata;
        if is_valid { sample } else { f32::NAN }
    }
}
