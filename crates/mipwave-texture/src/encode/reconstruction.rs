//! The quantizer's reconstruction levels, and their centroid update as in Lloyd's algorithm.
//!
//! Everything is in quantizer steps, which normalizes the subbands and components of a level. The
//! file stores each reconstruction level as an offset from its integer index.

use std::array::from_fn;
use std::ops::Range;

use mipwave_coefficients::{BLOCK_LEN, Block};

use crate::format::ReconstructionOffsets;

/// A block's unquantized residuals in steps, in scan order.
pub type FloatBlock = [f32; BLOCK_LEN];

/// The last index with an offset of its own. Larger ones share it.
const LAST_INDEX: usize = 15;

/// Adding this rounds a float to an integer in its low mantissa bits, on any instruction set.
const ROUNDING_MAGIC: f32 = (3 << 22) as f32;

/// The value that each nonnegative index is dequantized to.
pub struct ReconstructionLevels {
    offsets: ReconstructionOffsets,
}

impl ReconstructionLevels {
    pub const UNIFORM: Self = Self { offsets: [0; LAST_INDEX + 1] };

    /// Raises `offsets` where needed, so that the levels are strictly increasing.
    pub fn new(mut offsets: ReconstructionOffsets) -> Self {
        for index in 1..=LAST_INDEX {
            offsets[index] = offsets[index].max(offsets[index - 1].saturating_sub(15));
        }
        Self { offsets }
    }

    #[inline(always)]
    pub fn get(&self, index: i16) -> f32 {
        f32::from(index) + f32::from(self.offsets[(index as usize).min(LAST_INDEX)]) / 16.0
    }

    /// The largest index under `max_index` whose level is at most `magnitude`.
    #[inline(always)]
    pub fn lower_level_index(&self, magnitude: f32, max_index: i16) -> i16 {
        let table_index =
            (1..=LAST_INDEX as i16).filter(|&index| self.get(index) <= magnitude).count();
        let steps_past_table = (magnitude - self.get(LAST_INDEX as i16)).max(0.0) as i16;
        steps_past_table.saturating_add(table_index as i16).min(max_index - 1)
    }

    /// For each of `magnitudes`: its lower level's index, that level, and the next higher one.
    #[inline(always)]
    pub fn bracket(
        &self,
        magnitudes: &FloatBlock,
        max_index: i16,
    ) -> (Block, FloatBlock, FloatBlock) {
        if self.offsets == Self::UNIFORM.offsets {
            let limit = f32::from(max_index - 1);
            let lower_levels: FloatBlock = from_fn(|lane| {
                if magnitudes[lane] < limit {
                    (magnitudes[lane] - 0.5 + ROUNDING_MAGIC) - ROUNDING_MAGIC
                } else {
                    limit
                }
            });
            let indices = from_fn(|lane| (lower_levels[lane] + ROUNDING_MAGIC).to_bits() as i16);
            return (indices, lower_levels, from_fn(|lane| lower_levels[lane] + 1.0));
        }
        let indices: Block = from_fn(|lane| self.lower_level_index(magnitudes[lane], max_index));
        (
            indices,
            from_fn(|lane| self.get(indices[lane])),
            from_fn(|lane| self.get(indices[lane] + 1)),
        )
    }
}

/// The count and mean of the magnitudes that were quantized to each index.
#[derive(Clone, Copy, Default)]
pub struct CentroidStats {
    counts: [u64; LAST_INDEX + 1],
    /// The sums of `magnitude - index`, in 256ths of a step.
    offset_sums: [i64; LAST_INDEX + 1],
}

impl CentroidStats {
    /// Adds the residuals of `block` whose `indices` are not 0.
    #[inline(always)]
    pub fn add_block(&mut self, block: &FloatBlock, indices: &Block) {
        let mut nonzero_mask =
            (0..BLOCK_LEN).fold(0u32, |mask, lane| mask | u32::from(indices[lane] != 0) << lane);
        while nonzero_mask != 0 {
            let lane = nonzero_mask.trailing_zeros() as usize;
            nonzero_mask &= nonzero_mask - 1;
            self.add(block[lane].abs(), indices[lane].abs(), 1);
        }
    }

    /// Adds `count` residuals of `magnitude` that were quantized to `index`.
    #[inline(always)]
    pub fn add(&mut self, magnitude: f32, index: i16, count: u64) {
        let bin = (index as usize).min(LAST_INDEX);
        self.counts[bin] += count;
        self.offset_sums[bin] +=
            i64::from(((magnitude - f32::from(index)) * 256.0) as i32) * count as i64;
    }

    pub fn merge(&mut self, other: &Self) {
        for bin in 0..=LAST_INDEX {
            self.counts[bin] += other.counts[bin];
            self.offset_sums[bin] += other.offset_sums[bin];
        }
    }

    /// The offsets that move each level to its centroid. Each stored offset takes a byte, which
    /// costs `distortion_per_byte`, so the last indices share one where that is cheaper.
    pub fn update_centroids(&self, distortion_per_byte: f32) -> ReconstructionOffsets {
        // The offset of a pooled centroid, and the reduction in squared error that it gives.
        let pool_bins = |bins: Range<usize>| {
            let count = self.counts[bins.clone()].iter().sum::<u64>().max(1) as f64;
            let mean = self.offset_sums[bins].iter().sum::<i64>() as f64 / 256.0 / count;
            ((mean * 16.0).round() as i8, count * mean * mean)
        };
        let mut best_offsets = ReconstructionOffsets::default();
        let mut best_gain = 0.0;
        let mut offsets = best_offsets;
        let mut gain = 0.0;
        for bin in 1..=LAST_INDEX {
            gain -= f64::from(distortion_per_byte);
            let (tail_offset, tail_gain) = pool_bins(bin..LAST_INDEX + 1);
            offsets[bin..].fill(tail_offset);
            if gain + tail_gain > best_gain {
                best_offsets = offsets;
                best_gain = gain + tail_gain;
            }
            let (bin_offset, bin_gain) = pool_bins(bin..bin + 1);
            offsets[bin] = bin_offset;
            gain += bin_gain;
        }
        best_offsets
    }
}
