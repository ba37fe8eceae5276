//! The division of a level into strips.

use std::ops::Range;

use mipwave_types::Extent;

#[derive(Clone, Copy, Debug)]
pub struct StripLayout {
    height: usize,
    /// A multiple of 4, so that GPU blocks never span strips. The last strip may have fewer.
    pub rows_per_strip: usize,
}

impl StripLayout {
    pub fn new(extent: Extent) -> Self {
        let padded_width = extent.width.next_multiple_of(32) as usize;
        let height = extent.height as usize;
        let texels_per_strip = (padded_width * height / 4).clamp(1 << 14, 1 << 16);
        Self { height, rows_per_strip: (texels_per_strip / padded_width / 4 * 4).max(4) }
    }

    pub fn strip_count(self) -> usize {
        self.height.div_ceil(self.rows_per_strip)
    }

    pub fn row_range(self, strip: usize) -> Range<usize> {
        strip * self.rows_per_strip..self.height.min((strip + 1) * self.rows_per_strip)
    }
}
