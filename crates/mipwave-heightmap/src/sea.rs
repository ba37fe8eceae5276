//! The sea level, and the dead zone that makes dense blocks decode it exactly.
//!
//! A block's coded heights from `level - width` to `level` all decode to `level`. Coded heights
//! above that interval decode unchanged, and those below it decode `width` higher. The width is
//! proportional to the block's quantizer step, so that it can absorb the block's error.

use crate::grid::HOLE_MAGNITUDE;

/// A map's sea level and dead zone. The default has an empty dead zone, and means no sea.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sea {
    level: f32,
    band: u8,
}

impl Sea {
    /// Returns `None` unless `level` is zero or a normal float, and is not a hole.
    ///
    /// GPUs disagree on `min` and `max` of subnormals and of -0, so -0 becomes 0.
    pub fn new(level: f32, band: u8) -> Option<Self> {
        let is_valid = level == 0.0 || level.is_normal() && level.abs() < HOLE_MAGNITUDE;
        is_valid.then_some(Self { level: level + 0.0, band })
    }

    /// The sea level, or 0 if there is no sea.
    #[inline(always)]
    pub fn level(self) -> f32 {
        self.level
    }

    /// The width of the dead zone, in quantizer steps of a block's mean.
    #[inline(always)]
    pub fn band(self) -> u32 {
        self.band.into()
    }

    #[inline(always)]
    pub fn is_present(self) -> bool {
        self.band > 0
    }
}
