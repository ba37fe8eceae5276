//! A decoded tile.

use std::fmt;

use fearless_simd::dispatch;

use crate::holes::{HOLE, HoleMask, MAX_MASK_BYTES};
use crate::predictor::Weights;
use crate::{Extent, Quantizer, SimdLevel, TILE_SIZE, TileId, WorldInfo};

/// The samples of one tile, as the integer codes from which its children are predicted.
#[derive(Clone)]
pub struct Tile {
    pub(crate) id: TileId,
    pub(crate) extent: Extent,
    pub(crate) quantizer: Quantizer,
    /// Rows of [`stride`](Self::stride) codes. A hole's code only serves prediction.
    pub(crate) codes: Vec<i32>,
    pub(crate) holes: HoleMask,
    /// Re-encoding with the same weights reproduces the residuals of unchanged samples.
    pub(crate) weights: [Weights; 3],
}

impl Tile {
    /// An upper bound on the heap memory of a tile with `extent`.
    pub fn required_memory(extent: Extent) -> usize {
        count_codes(extent) * size_of::<i32>() + MAX_MASK_BYTES
    }

    /// The tile's position.
    #[inline]
    pub fn id(&self) -> TileId {
        self.id
    }

    /// The tile's size: 256x256, unless the edge of its level clips it.
    #[inline]
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// The height at (`x`, `y`) within the tile, or NaN for a hole. Coordinates are clamped.
    #[inline]
    pub fn get_height(&self, x: u32, y: u32) -> f32 {
        let x = x.min(self.extent.width - 1);
        let y = y.min(self.extent.height - 1);
        if self.holes.contains(x, y) {
            return HOLE;
        }
        self.quantizer.to_height(self.codes[y as usize * self.stride() + x as usize])
    }

    /// Replaces a sample with the nearest height that has a code, or with a hole if `height` is NaN.
    ///
    /// # Panics
    /// If (`x`, `y`) lies outside the tile.
    pub fn set_height(&mut self, x: u32, y: u32, height: f32) {
        assert!(x < self.extent.width && y < self.extent.height, "({x}, {y}) is out of range");
        // Many codes decode to the sea level, and a different one would change predictions.
        if !height.is_nan() && height != self.get_height(x, y) {
            let index = y as usize * self.stride() + x as usize;
            self.codes[index] = self.quantizer.to_code(height);
        }
        self.holes.set(x, y, height.is_nan());
    }

    /// Copies the samples that this tile shares with `child`, after an edit of `child`.
    ///
    /// # Panics
    /// If this is not the parent of `child`.
    pub fn copy_from_child(&mut self, child: &Self) {
        assert_eq!(self.id, child.id.parent(), "the parent of {} is required", child.id);
        let [left, top] = [child.id.column, child.id.row].map(|index| index % 2 * TILE_SIZE / 2);
        let stride = self.stride();
        for y in 0..child.extent.height.div_ceil(2) {
            for (x, &code) in (0..).zip(child.row(2 * y as usize).iter().step_by(2)) {
                self.codes[(top + y) as usize * stride + (left + x) as usize] = code;
                self.holes.set(left + x, top + y, child.holes.contains(2 * x, 2 * y));
            }
        }
    }

    /// Fills `heights` from row `y`. Coordinates past the tile's edge replicate it.
    ///
    /// # Panics
    /// If `heights` is shorter than the tile's width.
    pub fn copy_row(&self, y: u32, heights: &mut [f32]) {
        let y = y.min(self.extent.height - 1);
        let (heights, padding) = heights.split_at_mut(self.extent.width as usize);
        let codes = self.row(y as usize);
        dispatch!(SimdLevel::new(), _simd => self.quantizer.to_heights(codes, heights));
        self.holes.apply_to_row(y, heights);
        padding.fill(heights[heights.len() - 1]);
    }

    /// Writes the tile's heights to `output`, whose rows are `row_stride` samples apart.
    ///
    /// # Panics
    /// If `output` is too short.
    pub fn copy_heights(&self, output: &mut [f32], row_stride: usize) {
        for y in 0..self.extent.height {
            self.copy_row(y, &mut output[y as usize * row_stride..][..self.extent.width as usize]);
        }
    }

    /// The tile's heights, row by row.
    pub fn to_heights(&self) -> Vec<f32> {
        let mut heights = vec![0.0; self.extent.area() as usize];
        self.copy_heights(&mut heights, self.extent.width as usize);
        heights
    }

    /// A tile without samples, to be [`reset`](Self::reset).
    pub(crate) fn unallocated() -> Self {
        Self {
            id: TileId::default(),
            extent: Extent::new(0, 0),
            quantizer: Quantizer::FLOAT_BITS,
            codes: Vec::new(),
            holes: HoleMask::default(),
            weights: Default::default(),
        }
    }

    /// Makes this tile `id` of `info`, with unspecified codes. It reuses the allocation.
    pub(crate) fn reset(&mut self, info: &WorldInfo, id: TileId) {
        self.reset_to(id, info.grid().tile_extent(id), info.metadata().quantizer);
    }

    pub(crate) fn reset_to(&mut self, id: TileId, extent: Extent, quantizer: Quantizer) {
        self.id = id;
        self.extent = extent;
        self.quantizer = quantizer;
        if self.codes.len() < count_codes(extent) {
            self.codes = vec![0; count_codes(extent)];
        }
    }

    /// The distance between rows of `codes`: the width, padded to two vectors.
    #[inline]
    pub(crate) fn stride(&self) -> usize {
        self.extent.width.next_multiple_of(16) as usize
    }

    /// The codes of row `y`, without padding.
    #[inline]
    pub(crate) fn row(&self, y: usize) -> &[i32] {
        &self.codes[y * self.stride()..][..self.extent.width as usize]
    }
}

fn count_codes(extent: Extent) -> usize {
    (extent.width.next_multiple_of(16) * extent.height.next_multiple_of(2)) as usize
}

impl fmt::Debug for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Tile");
        fields.field("id", &self.id).field("extent", &self.extent).finish_non_exhaustive()
    }
}
