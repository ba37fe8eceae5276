//! A level as planes of 16-bit samples, from which the next finer level is predicted.

use std::ops::Range;
use std::slice::ChunksMut;

use fearless_simd::Simd;
use mipwave_coefficients::BLOCK_WIDTH;
use mipwave_haar::rows::{ParentRows, RowSegment, SampleVector};
use mipwave_types::Extent;

use crate::buffer::{MAX_LANES, find_aligned_index};
use crate::error::AllocationError;
use crate::format::StripLayout;

/// The memory layout of a level. A *row* holds one padded *line* for each plane.
#[derive(Clone, Copy, Debug)]
pub struct PlaneLayout {
    pub width: usize,
    pub plane_count: usize,
    /// The lanes of the widest vector that may process the level. It is also the left padding of
    /// a line, whose last sample is the left border.
    pub lane_count: usize,
    /// The samples from one line to the next.
    pub line_stride: usize,
}

impl PlaneLayout {
    pub fn new(width: u32, plane_count: usize) -> Self {
        let width = width as usize;
        let lane_count = if width > MAX_LANES { MAX_LANES } else { BLOCK_WIDTH };
        // Kernels write whole pairs of vectors, and two border samples follow the line.
        let padded_width =
            width.next_multiple_of(2 * lane_count).max((width + 2).next_multiple_of(lane_count));
        Self { width, plane_count, lane_count, line_stride: lane_count + padded_width }
    }

    /// The samples from one row to the next.
    #[inline]
    pub fn row_stride(self) -> usize {
        self.line_stride * self.plane_count
    }

    #[inline]
    pub fn row_bytes(self) -> usize {
        self.row_stride() * size_of::<i16>()
    }

    /// The groups of `lane_count` quads across the level.
    #[inline(always)]
    pub fn group_count(self, lane_count: usize) -> usize {
        self.width.div_ceil(2 * lane_count)
    }

    /// The top and bottom line of `plane` in `row_pair`, each with what follows it.
    #[inline(always)]
    pub fn split_lines(self, row_pair: &mut [i16], plane: usize) -> [&mut [i16]; 2] {
        row_pair[plane * self.line_stride..].split_at_mut(self.row_stride()).into()
    }

    /// The samples of a padded `line`, as one segment for each group.
    #[inline(always)]
    pub fn split_segments<S: Simd, V: SampleVector<S>>(
        self,
        line: &mut [i16],
    ) -> &mut [RowSegment<S, V>] {
        let group_count = self.group_count(V::LEN);
        let samples = &mut line[self.lane_count..][..group_count * 2 * V::LEN];
        &mut bytemuck::cast_slice_mut(samples)[..group_count]
    }

    /// Sets the left and right border of a padded `line`.
    #[inline(always)]
    pub fn fill_border(self, line: &mut [i16], wrap: bool) {
        let line = &mut line[self.lane_count - 1..][..self.width + 3];
        for (target, source) in list_border_copies(self.width, wrap) {
            line[target] = line[source];
        }
    }
}

/// The `(target, source)` indices that extend `len` elements, at `1..=len`, by one element before
/// and two after. A finer level of odd size reads the second one after.
#[inline(always)]
fn list_border_copies(len: usize, wrap: bool) -> [(usize, usize); 3] {
    let [before, after, second_after] = if wrap { [len, 1, 2] } else { [1, len, len] };
    [(0, before), (len + 1, after), (len + 2, second_after)]
}

/// Every plane of one level, with a border on all sides.
#[derive(Clone, Debug)]
pub struct Planes {
    pub layout: PlaneLayout,
    height: usize,
    /// It grows a strip at a time, so zeroing warms the cache and never stalls a frame.
    samples: Vec<i16>,
    /// The aligned index at which the top border starts.
    start: usize,
}

impl Planes {
    #[cfg(feature = "encoder")]
    pub fn new(extent: Extent, plane_count: usize) -> Result<Self, AllocationError> {
        Self::with_buffer(Vec::new(), extent, plane_count)
    }

    /// Reuses the allocation of `samples` if it is large enough.
    pub fn with_buffer(
        mut samples: Vec<i16>,
        extent: Extent,
        plane_count: usize,
    ) -> Result<Self, AllocationError> {
        let bytes = Self::required_memory(extent, plane_count);
        let len = bytes / size_of::<i16>();
        if samples.capacity() < len {
            samples = Vec::new();
            samples.try_reserve_exact(len).or(Err(AllocationError { bytes }))?;
        }
        let layout = PlaneLayout::new(extent.width, plane_count);
        let start = find_aligned_index(&samples);
        Ok(Self { layout, height: extent.height as usize, samples, start })
    }

    pub fn into_buffer(self) -> Vec<i16> {
        self.samples
    }

    /// The heap memory that a level takes: its rows, three border rows, and a vector at each end
    /// for alignment and for loads past the last line.
    pub fn required_memory(extent: Extent, plane_count: usize) -> usize {
        let row_bytes = PlaneLayout::new(extent.width, plane_count).row_bytes();
        row_bytes
            .saturating_mul(extent.height as usize + 3)
            .saturating_add(2 * size_of::<[i16; MAX_LANES]>())
    }

    pub fn heap_bytes(&self) -> usize {
        self.samples.capacity() * size_of::<i16>()
    }

    /// The padded rows of each strip in `strip_range`. An odd row count is rounded up.
    pub fn strips_mut(
        &mut self,
        strips: StripLayout,
        strip_range: Range<usize>,
    ) -> ChunksMut<'_, i16> {
        let first_row = strip_range.start * strips.rows_per_strip;
        let end_row = self.height.next_multiple_of(2).min(strip_range.end * strips.rows_per_strip);
        let range = self.row_offset(first_row + 1)..self.row_offset(end_row + 1);
        self.grow_to(range.end);
        self.samples[range].chunks_mut(self.layout.row_stride() * strips.rows_per_strip)
    }

    /// Sets the top and bottom border. Call it after the last strip.
    pub fn fill_border_rows(&mut self, wrap: bool) {
        self.grow_to(self.row_offset(self.height + 3) + MAX_LANES);
        for (target, source) in list_border_copies(self.height, wrap) {
            let source_range = self.row_offset(source)..self.row_offset(source + 1);
            let target_offset = self.row_offset(target);
            self.samples.copy_within(source_range, target_offset);
        }
    }

    /// The samples from column 0 of a line to the end of the buffer.
    #[cfg(feature = "encoder")]
    #[inline]
    pub fn line(&self, y: usize, plane: usize) -> &[i16] {
        &self.samples
            [self.row_offset(y + 1) + plane * self.layout.line_stride + self.layout.lane_count..]
    }

    /// The lines of `plane` in rows `y - 1`, `y` and `y + 1`.
    #[inline(always)]
    pub fn parent_rows(&self, y: usize, plane: usize) -> ParentRows<'_> {
        let layout = self.layout;
        let above = &self.samples
            [self.row_offset(y) + plane * layout.line_stride + layout.lane_count - 1..];
        let center = &above[layout.row_stride()..];
        ParentRows([above, center, &center[layout.row_stride()..]])
    }

    fn grow_to(&mut self, len: usize) {
        self.samples.resize(len.max(self.samples.len()), 0);
    }

    /// Row 0 is the top border.
    #[inline(always)]
    fn row_offset(&self, padded_row: usize) -> usize {
        self.start + padded_row * self.layout.row_stride()
    }
}
