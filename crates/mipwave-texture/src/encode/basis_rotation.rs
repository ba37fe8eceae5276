//! Rotates a color basis so that coefficients are sparse in it.
//!
//! Principal components minimize the bits of Gaussian data. Channels that are packed together are
//! independent and heavy-tailed instead, and any mix of them has more nonzero coefficients.

use std::array::from_fn;
use std::f32::consts::PI;

use super::matrix::{self, Matrix};
use super::mode_estimate::estimate_log2;
use super::quantizer::sum_lanes;
use crate::execution::ExecutionOptions;

/// The sampled vectors' units in a typical quantizer step.
const TYPICAL_STEP: f64 = 14.0;

/// Each sweep tries this many angles on either side, at a quarter of the previous sweep's spacing.
const ANGLE_COUNT: i8 = 3;
const INITIAL_ANGLE_SPACING: f32 = PI / 14.0;

/// A rotation must save this fraction of the estimated bits, or it may fit only the sample.
const MIN_SAVING: f32 = 0.002;

const LANES: usize = 16;

/// Applies Jacobi rotations to the orthonormal `basis`, in which `vectors` are coded after
/// `error_weights`. The components with `is_fixed` are left as they are.
pub fn rotate_for_sparsity(
    mut basis: Matrix,
    is_fixed: [bool; 3],
    vectors: &[[i16; 3]],
    error_weights: Matrix,
    execution: ExecutionOptions,
) -> Matrix {
    let mut components = basis.map(|axis| {
        let weights = matrix::multiply(matrix::transpose(error_weights), axis)
            .map(|weight| (weight / TYPICAL_STEP) as f32);
        let project = |&[r, g, b]: &[i16; 3]| {
            weights[0] * f32::from(r) + weights[1] * f32::from(g) + weights[2] * f32::from(b)
        };
        let mut values: Vec<f32> = vectors.iter().map(project).collect();
        values.resize(values.len().next_multiple_of(LANES), 0.0);
        values
    });
    for spacing in [1.0, 0.25, 0.0625].map(|scale| scale * INITIAL_ANGLE_SPACING) {
        for (first, second) in [(0, 1), (0, 2), (1, 2)] {
            if is_fixed[first] || is_fixed[second] {
                continue;
            }
            let [xs, ys] =
                components.get_disjoint_mut([first, second]).expect("the indices differ");
            let evaluate = |angle: f32| {
                let rotation = libm::sincosf(angle);
                let bits = execution.vectorize(
                    #[inline(always)]
                    || estimate_bits(xs, ys, rotation),
                );
                (if angle == 0.0 { bits * (1.0 - MIN_SAVING) } else { bits }, rotation)
            };
            let angles = (1..=ANGLE_COUNT)
                .flat_map(|index| [index, -index])
                .map(|index| f32::from(index) * spacing);
            let select_cheaper =
                |best: (f32, _), next: (f32, _)| if next.0 < best.0 { next } else { best };
            let (_, (sin, cos)) = angles.map(evaluate).fold(evaluate(0.0), select_cheaper);
            for (x, y) in xs.iter_mut().zip(ys) {
                (*x, *y) = (cos * *x + sin * *y, cos * *y - sin * *x);
            }
            let [sin, cos] = [sin, cos].map(f64::from);
            let [x, y] = [basis[first], basis[second]];
            basis[first] = from_fn(|plane| cos * x[plane] + sin * y[plane]);
            basis[second] = from_fn(|plane| cos * y[plane] - sin * x[plane]);
        }
    }
    basis
}

/// A proxy for the bits of two components after a rotation: the sum of `log2(1 + 3 r²)`.
#[inline(always)]
fn estimate_bits(xs: &[f32], ys: &[f32], (sin, cos): (f32, f32)) -> f32 {
    let mut sums = [0.0; LANES];
    for (xs, ys) in xs.as_chunks::<LANES>().0.iter().zip(ys.as_chunks::<LANES>().0) {
        for (sum, (x, y)) in sums.iter_mut().zip(xs.iter().zip(ys)) {
            let first = cos * x + sin * y;
            let second = cos * y - sin * x;
            *sum += estimate_log2((1.0 + 3.0 * first * first) * (1.0 + 3.0 * second * second));
        }
    }
    sum_lanes(sums)
}
