//! Rectangles of samples, blocks or texels.

use std::fmt;
use std::ops::Range;

use crate::Extent;

/// A rectangle of samples or texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The first column.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Rect {
    /// `width` columns from `x` and `height` rows from `y`.
    pub const fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    /// The width and height.
    pub const fn extent(self) -> Extent {
        Extent::new(self.width, self.height)
    }

    pub(crate) fn columns(self) -> Range<u32> {
        self.x..self.x + self.width
    }

    pub(crate) fn rows(self) -> Range<u32> {
        self.y..self.y + self.height
    }

    /// Every position, row by row.
    pub(crate) fn points(self) -> impl Iterator<Item = (u32, u32)> {
        self.rows().flat_map(move |y| self.columns().map(move |x| (x, y)))
    }

    /// The index of a position in a row-major buffer of this rectangle.
    pub(crate) fn index(self, x: u32, y: u32) -> usize {
        (y - self.y) as usize * self.width as usize + (x - self.x) as usize
    }

    /// The cells of size `cell` that this rectangle intersects.
    pub(crate) fn cells(self, cell: Extent) -> Self {
        let x = self.x / cell.width;
        let y = self.y / cell.height;
        let right = self.columns().end.div_ceil(cell.width);
        Self::new(x, y, right - x, self.rows().end.div_ceil(cell.height) - y)
    }

    /// Converts a rectangle of cells of the given size to one of samples.
    pub(crate) fn scaled(self, Extent { width, height }: Extent) -> Self {
        Self::new(self.x * width, self.y * height, self.width * width, self.height * height)
    }

    /// The intersection with `other`, which must overlap this rectangle.
    pub(crate) fn clipped(self, other: Self) -> Self {
        let x = self.x.max(other.x);
        let y = self.y.max(other.y);
        let right = self.columns().end.min(other.columns().end);
        Self::new(x, y, right - x, self.rows().end.min(other.rows().end) - y)
    }

    /// Splits `extent` into full-width strips of 8 rows, a multiple of every block height.
    pub(crate) fn strips(extent: Extent) -> impl Iterator<Item = Self> {
        let strip = move |y| Self::new(0, y, extent.width, 8).clipped(extent.into());
        (0..extent.height).step_by(8).map(strip)
    }
}

impl From<Extent> for Rect {
    fn from(extent: Extent) -> Self {
        Self::new(0, 0, extent.width, extent.height)
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at ({}, {})", self.extent(), self.x, self.y)
    }
}

/// Copies `rect` between two row-major buffers, each given with the rectangle that it covers.
pub(crate) fn copy_rect(
    rect: Rect,
    (source_rect, source): (Rect, &[f32]),
    (target_rect, target): (Rect, &mut [f32]),
) {
    let width = rect.width as usize;
    for y in rect.rows() {
        let row = &source[source_rect.index(rect.x, y)..][..width];
        target[target_rect.index(rect.x, y)..][..width].copy_from_slice(row);
    }
}
