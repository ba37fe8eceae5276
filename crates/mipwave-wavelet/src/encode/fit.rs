//! Fits a band's predictor weights by iteratively reweighted least squares.
//!
//! The bits of a residual grow with its logarithm, so each sample counts in inverse proportion to
//! its squared residual. Sums run in a fixed order, so every machine finds the same weights.

use fearless_simd::{f32x8, prelude::*};

use super::UNCONSTRAINED;
use crate::planes::{Cursor, LANE_COUNT, Planes};
use crate::predictor::{
    CAUSAL_FEATURE, DEFAULT_WEIGHTS, FEATURE_COUNT, Neighborhood, WEIGHT_BITS, Weights,
};

const ITERATION_COUNT: usize = 2;
/// The fit reads about this many rows of a band.
const SAMPLED_ROW_COUNT: usize = 26;
/// Smaller bands keep the default weights, as fitted ones would cost more bits than they save.
const MIN_SAMPLE_COUNT: usize = 128;
/// Smaller errors count about as much as this many quantizer steps, doubled like the residual.
const MIN_ERROR_STEPS: f32 = 4.0;
const WEIGHT_SCALE: f32 = (1 << WEIGHT_BITS) as f32;

/// The normal equations for a change of the weights. The last column is the right-hand side.
type Equations = [[f64; FEATURE_COUNT + 1]; FEATURE_COUNT];

/// Fits the weights of `BAND`, whose plane holds its target codes.
#[inline(always)]
pub fn fit_weights<S: Simd, const BAND: usize>(simd: S, planes: &Planes, step: i32) -> Weights {
    if planes.width * planes.height < MIN_SAMPLE_COUNT {
        return DEFAULT_WEIGHTS[BAND];
    }
    let mut weights = DEFAULT_WEIGHTS[BAND].map(|weight| f32::from(weight) / WEIGHT_SCALE);
    for _ in 0..ITERATION_COUNT {
        let changes = solve(build_equations::<S, BAND>(simd, planes, &weights, step as f32));
        for (weight, change) in weights.iter_mut().zip(changes) {
            *weight = (*weight + change as f32).clamp(-4.0, 4.0);
        }
    }
    weights.map(|weight| (weight * WEIGHT_SCALE).round() as i16)
}

#[inline(always)]
fn build_equations<S: Simd, const BAND: usize>(
    simd: S,
    planes: &Planes,
    weights: &[f32; FEATURE_COUNT],
    step: f32,
) -> Equations {
    let zero = f32x8::splat(simd, 0.0);
    let mut sums = [[zero; FEATURE_COUNT + 1]; FEATURE_COUNT];
    let mut importance_sum = zero;
    let min_error = MIN_ERROR_STEPS * step;
    for row in (1..planes.height).step_by(planes.height.div_ceil(SAMPLED_ROW_COUNT)) {
        for index in 0..planes.width.div_ceil(LANE_COUNT) {
            let cursor = Cursor::new(index * LANE_COUNT, row);
            let target = planes.load(simd, BAND + 1, cursor, [0, 0]);
            let above = planes.load(simd, BAND + 1, cursor, [0, -2]);
            let is_ignored = target.simd_eq(UNCONSTRAINED) | above.simd_eq(UNCONSTRAINED);
            let Neighborhood { nearest, features } =
                Neighborhood::load::<BAND>(simd, planes, cursor);

            // The last term is twice the residual, as the weights apply to a sum of two samples.
            let mut terms = [zero; FEATURE_COUNT + 1];
            let mut residual: f32x8<S> = (target + target - nearest[0] - nearest[1]).to_float();
            for feature in 0..FEATURE_COUNT {
                terms[feature] = features[feature].to_float();
                residual -= terms[feature] * weights[feature];
            }
            terms[FEATURE_COUNT] = residual;
            let importance =
                is_ignored.select(zero, (residual * residual + min_error * min_error).recip());
            importance_sum += importance;
            for (i, sums) in sums.iter_mut().enumerate() {
                let scaled = terms[i] * importance;
                for j in i..=FEATURE_COUNT {
                    sums[j] += scaled * terms[j];
                }
            }
        }
    }

    let add_lanes = |sum: f32x8<S>| sum.to_array().into_iter().map(f64::from).sum::<f64>();
    let mut equations: Equations = std::array::from_fn(|i| {
        std::array::from_fn(|j| add_lanes(if j < i { sums[j][i] } else { sums[i][j] }))
    });
    // The previous row still holds targets, but the predictor will see it with quantization noise.
    let noise = add_lanes(importance_sum) * f64::from(step * step - 1.0) / 3.0;
    equations[CAUSAL_FEATURE][CAUSAL_FEATURE] += noise;
    equations[CAUSAL_FEATURE][FEATURE_COUNT] -= noise * f64::from(weights[CAUSAL_FEATURE]);
    equations
}

/// Gauss-Jordan elimination. Damping keeps the matrix positive definite, so no pivoting is needed.
fn solve(mut equations: Equations) -> [f64; FEATURE_COUNT] {
    for (i, equation) in equations.iter_mut().enumerate() {
        equation[i] = equation[i] * (1.0 + 1e-5) + 1.0;
    }
    for i in 0..FEATURE_COUNT {
        let pivot = equations[i].map(|value| value / equations[i][i]);
        for equation in &mut equations {
            let factor = equation[i];
            equation.iter_mut().zip(pivot).for_each(|(value, term)| *value -= factor * term);
        }
        equations[i] = pivot;
    }
    equations.map(|equation| equation[FEATURE_COUNT])
}
