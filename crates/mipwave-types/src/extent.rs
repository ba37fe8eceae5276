//! Sizes and positions in a mip chain.

use std::fmt;

/// A position in a mip chain. Level 0 is the largest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MipLevel(pub u8);

impl MipLevel {
    /// The full-size level.
    pub const FULL: Self = Self(0);

    /// The next larger level, unless this is level 0.
    pub fn finer(self) -> Option<Self> {
        self.0.checked_sub(1).map(Self)
    }

    /// The level as an index into a list that starts at level 0.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for MipLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "mip {}", self.0)
    }
}

/// A width and a height, in texels or samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Extent {
    /// An extent of `width` columns and `height` rows.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// Width times height.
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// The size that a GPU gives `level`: each side is halved, rounding down, to at least 1.
    pub fn mip(self, level: MipLevel) -> Self {
        let scale = |dimension: u32| dimension.checked_shr(level.0.into()).unwrap_or(0).max(1);
        Self::new(scale(self.width), scale(self.height))
    }

    /// The number of levels in a GPU's chain, down to 1x1.
    pub fn mip_count(self) -> u8 {
        self.width.max(self.height).max(1).ilog2() as u8 + 1
    }

    /// Every level of a GPU's chain, from level 0 down to 1x1.
    pub fn mip_levels(
        self,
    ) -> impl DoubleEndedIterator<Item = MipLevel> + ExactSizeIterator + Clone {
        (0..self.mip_count()).map(MipLevel)
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
