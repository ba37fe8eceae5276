//! Selects the two-subset partition of each block.

use fearless_simd::prelude::*;

use super::covariance::Covariance;
use super::pca::PcaProjection;
use super::subset::Subset;
use crate::lanes::{F32Lanes, I16Lanes, LANES, Plane, outlined, round_to_i16, splat, to_f32};

/// The number of partitions whose error is estimated.
const CANDIDATE_COUNT: usize = 5;

/// A format's 64 ways to split a block into two subsets.
pub struct PartitionTable {
    /// A bit for each texel of the second subset, with texel 0 in the lowest.
    subset_masks: [u16; 64],
    /// Normalizes scores: inversely proportional to the product of the subsets' sizes.
    weights: [i16; 64],
}

impl PartitionTable {
    /// Each subset must have at least two texels.
    pub const fn new(subset_masks: [u16; 64]) -> Self {
        let mut weights = [0; 64];
        let mut i = 0;
        while i < 64 {
            let mask = subset_masks[i];
            weights[i] = (3072 / (mask.count_ones() * mask.count_zeros())) as i16;
            i += 1;
        }
        Self { subset_masks, weights }
    }
}

/// A partition for each block.
pub struct Partition<S: Simd> {
    /// The index in the [`PartitionTable`].
    pub number: I16Lanes<S>,
    /// For each subset, all ones at its texels.
    pub texel_mask: [Plane<S>; 2],
}

impl<S: Simd> Partition<S> {
    /// The partition in `table` with the least estimated error.
    #[inline(never)]
    pub fn select(simd: S, table: &PartitionTable, color: &Subset<S, 3>) -> Self {
        outlined!(simd, {
            let number = select_number(table, &PcaProjection::new(color, &Covariance::new(color)));
            let subset_mask = gather(&table.subset_masks, number);
            let mut texel_mask = [[subset_mask; 16]; 2];
            for i in 0..16 {
                texel_mask[1][i] = (subset_mask << (15 - i as u32)) >> 15;
                texel_mask[0][i] = !texel_mask[1][i];
            }
            Self { number, texel_mask }
        })
    }

    /// Takes each texel's index from its subset's `indices`.
    #[inline(always)]
    pub fn merge_indices(&self, [first, second]: [&Plane<S>; 2]) -> Plane<S> {
        let mut indices = *first;
        for i in 0..16 {
            indices[i] ^= (first[i] ^ second[i]) & self.texel_mask[1][i];
        }
        indices
    }
}

/// The partition number with the least estimated error.
#[inline(always)]
fn select_number<S: Simd>(table: &PartitionTable, projection: &PcaProjection<S>) -> I16Lanes<S> {
    let simd = projection.positions[0][0].simd;
    let whole_block = projection.moments(splat(simd, !0));
    let [mut min_error, mut best] = [F32Lanes::splat(simd, f32::MAX); 2];
    for number in select_candidates(table, projection) {
        let second = projection.moments(gather(&table.subset_masks, number));
        let loss = projection.estimate_error(whole_block.without(second))
            + projection.estimate_error(second);
        best = loss.simd_lt(min_error).select(to_f32(number), best);
        min_error = min_error.min(loss);
    }
    round_to_i16(best)
}

/// The partitions whose subsets' means differ most, along either principal axis.
///
/// Each candidate is the best of every `CANDIDATE_COUNT`th partition, which avoids a sort.
#[inline(always)]
fn select_candidates<S: Simd>(
    table: &PartitionTable,
    projection: &PcaProjection<S>,
) -> [I16Lanes<S>; CANDIDATE_COUNT] {
    let zero = splat(projection.positions[0][0].simd, 0);
    let sums = row_sums(projection);
    let mut candidates = [zero; CANDIDATE_COUNT];
    for first in 0..CANDIDATE_COUNT {
        let mut best_score = zero;
        for i in (first..64).step_by(CANDIDATE_COUNT) {
            let [mut along, mut across] = [zero; 2];
            for y in 0..4 {
                let row = &sums[y][usize::from(table.subset_masks[i]) >> (4 * y) & 15];
                (along, across) = (along + row[0], across + row[1]);
            }
            let distance = (along * along + across * across).cast_unsigned() >> 6;
            // The partition number is packed into the score's low 6 bits.
            best_score =
                best_score.max(((distance.cast_signed() * table.weights[i]) & !63) | i as i16);
        }
        candidates[first] = best_score & 63;
    }
    candidates
}

/// For each row and each 4-bit mask of its texels, the sums of their positions along both axes.
#[inline(always)]
fn row_sums<S: Simd>(
    PcaProjection { positions, .. }: &PcaProjection<S>,
) -> [[[I16Lanes<S>; 2]; 16]; 4] {
    let placeholder = positions[0][0];
    let mut sums = [[[placeholder; 2]; 16]; 4];
    for y in 0..4 {
        for axis in 0..2 {
            sums[y][0][axis] = splat(placeholder.simd, 0);
            for x in 0..4 {
                for others in 0..1 << x {
                    sums[y][1 << x | others][axis] =
                        sums[y][others][axis] + positions[axis][4 * y + x];
                }
            }
        }
    }
    sums
}

/// The entry of `table` at each of `numbers`.
#[inline(always)]
pub fn gather<S: Simd>(table: &[u16; 64], mut numbers: I16Lanes<S>) -> I16Lanes<S> {
    for lane in 0..LANES {
        numbers[lane] = table[numbers[lane] as usize % 64] as i16;
    }
    numbers
}
