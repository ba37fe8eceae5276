//! Coordinate descent on a block's quantized values, toward an interval for each sample.
//!
//! Rounding each coefficient minimizes the squared error over all samples. When some samples only
//! have to lie in an interval, other roundings are better for the rest. All heights here are in
//! quantizer steps of the mean, relative to the sea level.

use fearless_simd::{dispatch, f32x8, prelude::*};

use crate::SimdLevel;
use crate::dense::FormatTables;
use crate::encode::dense::search::Quantization;
use crate::encode::dense::tables::{SearchTables, basis_functions};
use crate::format::MAX_BLOCK_SAMPLES;

/// The weight of a constraint's violation, relative to a land sample's error, in successive rounds.
const PENALTIES: [f32; 3] = [4.0, 64.0, 4096.0];
/// The most passes over the coefficients in one round.
const MAX_SWEEP_COUNT: usize = 2;

type PerSample = [f32; MAX_BLOCK_SAMPLES];

/// A lower or an upper limit for each sample. The cost of exceeding it is quadratic.
pub(super) struct Limits {
    pub values: PerSample,
    /// Bit `k` is set if limit `k` is a constraint, as opposed to a least-squares target.
    pub constraint_mask: u64,
}

pub(super) struct Descent<'a> {
    pub tables: &'static FormatTables,
    pub lower: &'a Limits,
    pub upper: &'a Limits,
    /// The amount by which a sample may exceed a constraint.
    pub tolerance: f32,
}

pub(super) struct Solution {
    /// The steps to add to the mean.
    pub mean_change: i64,
    pub heights: PerSample,
    pub meets_constraints: bool,
}

impl Descent<'_> {
    /// Adjusts the fields of `quantization`, whose mean is at the height `mean`.
    pub fn run(&self, simd: SimdLevel, quantization: &mut Quantization, mean: f32) -> Solution {
        dispatch!(simd, simd => self.run_kernel(simd, quantization, mean))
    }

    #[inline(always)]
    fn run_kernel<S: Simd>(&self, simd: S, quantization: &mut Quantization, mean: f32) -> Solution {
        let sample_count = self.tables.sample_count();
        let functions = basis_functions(sample_count);
        let norms = &SearchTables::for_sample_count(sample_count).norms;
        let is_target = |&k: &usize| self.lower.values[k] == self.upper.values[k];
        // A low estimate of the cost's curvature along a basis function of unit norm. Moves whose
        // slope cannot overcome it are not evaluated.
        let curvature =
            0.8 * (0..sample_count).filter(is_target).count() as f32 / sample_count as f32;
        let Quantization { fields, field_offsets, step, .. } = quantization;
        let max_field = |k: usize| (1u32 << (field_offsets[k + 1] - field_offsets[k])) - 1;
        let step_size = step.mantissa() as f32 / (8 << self.tables.gain_shift) as f32;
        let mut heights = [mean; MAX_BLOCK_SAMPLES];
        for k in 1..sample_count {
            let level = fields[k] as f32 - 0.5 * max_field(k) as f32;
            add_scaled(simd, &mut heights[..sample_count], &functions[k], level * step_size);
        }
        let mut mean_change = 0;
        for penalty in PENALTIES {
            let weights = [self.lower, self.upper].map(|limits| limits.weights(penalty));
            let mut gradient = [0.0; MAX_BLOCK_SAMPLES];
            let mut cost = self.evaluate(simd, &heights, &weights, &mut gradient);
            for _ in 0..MAX_SWEEP_COUNT {
                let cost_before_sweep = cost;
                for k in (0..sample_count).filter(|&k| k == 0 || max_field(k) > 0) {
                    let slope = dot_product(simd, &gradient[..sample_count], &functions[k]);
                    let direction = if slope > 0.0 { -1 } else { 1 };
                    let field = fields[k].wrapping_add_signed(direction);
                    let size = if k == 0 { 1.0 / functions[0][0] } else { step_size };
                    if k > 0 && field > max_field(k)
                        || 2.0 * slope.abs() <= size * norms[k] * curvature
                    {
                        continue;
                    }
                    let amount = direction as f32 * size;
                    let mut trial = heights;
                    let mut trial_gradient = [0.0; MAX_BLOCK_SAMPLES];
                    add_scaled(simd, &mut trial[..sample_count], &functions[k], amount);
                    let trial_cost = self.evaluate(simd, &trial, &weights, &mut trial_gradient);
                    if trial_cost < cost {
                        cost = trial_cost;
                        heights = trial;
                        gradient = trial_gradient;
                        if k == 0 { mean_change += i64::from(direction) } else { fields[k] = field }
                    }
                }
                if cost == cost_before_sweep {
                    break;
                }
            }
            if self.satisfies_constraints(&heights[..sample_count]) {
                return Solution { mean_change, heights, meets_constraints: true };
            }
        }
        Solution { mean_change, heights, meets_constraints: false }
    }

    /// Returns the cost of `heights`, and writes half of its derivative to `gradient`.
    #[inline(always)]
    fn evaluate<S: Simd>(
        &self,
        simd: S,
        heights: &PerSample,
        [lower_weights, upper_weights]: &[PerSample; 2],
        gradient: &mut PerSample,
    ) -> f32 {
        let mut costs = f32x8::splat(simd, 0.0);
        for (vector, out) in
            gradient[..self.tables.sample_count()].as_chunks_mut().0.iter_mut().enumerate()
        {
            let heights = load_vector(simd, heights, vector);
            let below = (heights - load_vector(simd, &self.lower.values, vector)).min(0.0);
            let above = (heights - load_vector(simd, &self.upper.values, vector)).max(0.0);
            let weighted = below * load_vector(simd, lower_weights, vector)
                + above * load_vector(simd, upper_weights, vector);
            costs += weighted * (below + above);
            weighted.store_array(out);
        }
        sum_lanes(costs)
    }

    fn satisfies_constraints(&self, heights: &[f32]) -> bool {
        heights.iter().enumerate().all(|(k, height)| {
            (!self.lower.is_constraint(k) || self.lower.values[k] - height <= self.tolerance)
                && (!self.upper.is_constraint(k) || height - self.upper.values[k] <= self.tolerance)
        })
    }
}

impl Limits {
    #[inline(always)]
    fn is_constraint(&self, k: usize) -> bool {
        self.constraint_mask >> k & 1 == 1
    }

    #[inline(always)]
    fn weights(&self, penalty: f32) -> PerSample {
        std::array::from_fn(|k| if self.is_constraint(k) { penalty } else { 1.0 })
    }
}

#[inline(always)]
fn load_vector<S: Simd>(simd: S, values: &[f32], vector: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &values[8 * vector..][..8])
}

#[inline(always)]
fn add_scaled<S: Simd>(simd: S, values: &mut [f32], others: &PerSample, factor: f32) {
    for (vector, values) in values.as_chunks_mut().0.iter_mut().enumerate() {
        (f32x8::load_array_ref(simd, values) + load_vector(simd, others, vector) * factor)
            .store_array(values);
    }
}

#[inline(always)]
fn dot_product<S: Simd>(simd: S, values: &[f32], others: &PerSample) -> f32 {
    let mut sums = f32x8::splat(simd, 0.0);
    for (vector, values) in values.as_chunks().0.iter().enumerate() {
        sums += f32x8::load_array_ref(simd, values) * load_vector(simd, others, vector);
    }
    sum_lanes(sums)
}

/// Adds in a fixed order, which `reduce_sum` does not guarantee.
#[inline(always)]
fn sum_lanes<S: Simd>(vector: f32x8<S>) -> f32 {
    let (low, high) = vector.split();
    let [a, b, c, d] = (low + high).to_array();
    (a + b) + (c + d)
}
