//! Cheap estimates that rule out most of a block's modes before any is quantized.

use mipwave_coefficients::BLOCK_LEN;

use super::hadamard::Lines;
use super::quantizer::{compute_dot_product, sum_lanes};
use super::settings::Effort;
use crate::format::{BlockMode, Transform};

/// The modes with one step: plain and predicted, for each transform.
pub const MODE_COUNT: usize = BlockMode::FIRST_FINE.0 as usize;

/// How widely a block's modes are searched.
#[derive(Clone, Copy)]
pub struct ModeSearch {
    /// A prediction is tried if it leaves less than this fraction of the block's energy.
    pub max_unpredicted_energy: f32,
    /// A transform is tried if the values that it combines correlate by more than this.
    pub min_correlation: f32,
    /// A mode is quantized if its estimated cost is within this many bits of the least.
    pub margin_bits: f32,
    /// In bits, for the time that it takes to decode a block that is not plain.
    pub penalty_bits: f32,
}

impl ModeSearch {
    pub fn for_effort(effort: Effort) -> Self {
        match effort {
            Effort::Fast | Effort::Normal => Self {
                max_unpredicted_energy: 0.9,
                min_correlation: 0.35,
                margin_bits: 0.0,
                penalty_bits: 6.0,
            },
            Effort::Best => Self {
                max_unpredicted_energy: 1.2,
                min_correlation: 0.1,
                margin_bits: 12.0,
                penalty_bits: 1.0,
            },
        }
    }
}

/// The bits of each mode over those of the plain one. They adapt to the modes of a strip.
pub struct ModeRates {
    counts: [f32; MODE_COUNT],
    penalty_bits: f32,
}

impl ModeRates {
    pub fn new(search: ModeSearch) -> Self {
        const PRIOR_COUNTS: [f32; MODE_COUNT] = [16.0, 2.0, 1.0, 1.0, 1.0, 1.0];
        Self { counts: PRIOR_COUNTS, penalty_bits: search.penalty_bits }
    }

    #[inline(always)]
    pub fn record_mode(&mut self, mode: BlockMode) {
        self.counts[usize::from(mode.0)] += 1.0;
    }

    #[inline(always)]
    pub fn estimate_bits(&self, mode: BlockMode) -> f32 {
        let bits = estimate_log2(self.counts[0]) - estimate_log2(self.counts[usize::from(mode.0)]);
        if mode == BlockMode::PLAIN { 0.0 } else { bits.max(1.0) + self.penalty_bits }
    }
}

/// How many of a strip's blocks are predicted or transformed.
#[derive(Clone, Copy, Debug, Default)]
pub struct ModeUsage {
    block_count: u32,
    plain_count: u32,
}

impl ModeUsage {
    #[inline(always)]
    pub fn record_mode(&mut self, mode: BlockMode) {
        self.block_count += 1;
        self.plain_count += u32::from(mode == BlockMode::PLAIN);
    }

    /// Whether so many blocks are plain that modes are not worth their time in the finer level, as in
    /// a texture without straight edges.
    pub fn is_negligible(self) -> bool {
        const MIN_BLOCK_COUNT: u32 = 200;
        const MIN_PLAIN_FRACTION: f32 = 0.9;
        self.block_count >= MIN_BLOCK_COUNT
            && self.plain_count as f32 > MIN_PLAIN_FRACTION * self.block_count as f32
    }
}

#[inline(always)]
pub fn compute_energy(lines: &Lines) -> f32 {
    compute_dot_product(lines.as_flattened(), lines.as_flattened())
}

/// Whether the values that `transform` combines correlate by more than `min_correlation`.
#[inline(always)]
pub fn is_correlated(lines: &Lines, transform: Transform, min_correlation: f32) -> bool {
    let values = lines.as_flattened();
    let correlation = match transform {
        Transform::Identity => return true,
        Transform::Columns => compute_dot_product(values, [lines[1], lines[0]].as_flattened()),
        Transform::Lines => {
            let mut neighbors = [0.0; BLOCK_LEN];
            neighbors[1..].copy_from_slice(&values[..BLOCK_LEN - 1]);
            compute_dot_product(values, &neighbors)
        }
    };
    correlation.abs() > min_correlation * compute_energy(lines)
}

/// A proxy for the bits plus distortion of `values`, each of which is either zeroed or coded. A
/// value's square times `energy_scale` is in squared steps.
#[inline(always)]
pub fn estimate_cost(values: &Lines, energy_scale: f32, distortion_weight: f32) -> f32 {
    /// Lossless coding has an infinite weight.
    const MAX_WEIGHT: f32 = 64.0;
    const MIN_CODED_BITS: f32 = 2.5;
    let weight = distortion_weight.min(MAX_WEIGHT);
    let mut costs = [0.0; BLOCK_LEN];
    for (cost, value) in costs.iter_mut().zip(values.as_flattened()) {
        let energy = value * value * energy_scale;
        let coded = estimate_log2(1.0 + 2.0 * energy) + MIN_CODED_BITS;
        let zeroed = energy * weight;
        *cost = if zeroed < coded { zeroed } else { coded };
    }
    sum_lanes(costs)
}

/// A float's bit pattern is a piecewise linear log2.
#[inline(always)]
pub fn estimate_log2(value: f32) -> f32 {
    value.to_bits().wrapping_sub(1f32.to_bits()) as i32 as f32 / (1 << 23) as f32
}
