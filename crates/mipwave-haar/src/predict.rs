//! Prediction of a level's detail coefficients from the slopes of the coarser level.

use fearless_simd::prelude::*;

use crate::quads::Coefficients;
use crate::vector::SampleVector;

/// How detail coefficients are predicted. The default predicts 0, which is plain Haar.
///
/// With `a` and `b` `previous - center` and `center - next` in the coarser level, the slope along
/// that direction is `gain * (a + b)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predictor {
    /// The horizontal and vertical details are the slopes. It suits smooth and noisy surfaces.
    Linear {
        /// The factor from `a + b` to the slope, in 256ths.
        gain: u8,
        /// The diagonal detail over the cross difference of the diagonal neighbors, in 256ths.
        cross: u8,
    },
    /// A slope limiter, so that sharp edges do not ring. The horizontal and vertical details are
    /// `scale * clamp(slope, min(max(a, b), -slack), max(min(a, b), slack))`; the diagonal is 0.
    Limited {
        /// The factor from `a + b` to the slope, in 256ths.
        gain: u8,
        /// The factor from the limited slope to the detail, in 128ths.
        scale: u8,
        /// Slopes up to this magnitude are never limited.
        slack: u8,
    },
}

impl Default for Predictor {
    fn default() -> Self {
        Self::Linear { gain: 0, cross: 0 }
    }
}

/// A row of the coarser level, between the rows above and below it.
///
/// Each slice starts one sample left of the row and ends at least one past the last group.
#[derive(Clone, Copy, Debug)]
pub struct ParentRows<'a>(pub [&'a [i16]; 3]);

impl Predictor {
    /// Calls `visit` with the index and predicted coefficients of the first `group_count` groups.
    ///
    /// Mark the closure `#[inline(always)]`, so that it shares the caller's instruction set.
    ///
    /// # Panics
    /// If a row of `parents` is too short.
    #[inline(always)]
    pub fn predict_row<S: Simd, V: SampleVector<S>>(
        self,
        simd: S,
        parents: ParentRows,
        group_count: usize,
        mut visit: impl FnMut(usize, Coefficients<V>),
    ) {
        let [above, row, below] = parents.0;
        let rows = [
            ShiftedRow::new(above, group_count),
            ShiftedRow::new(row, group_count),
            ShiftedRow::new(below, group_count),
        ];
        match self {
            Self::Linear { gain, cross } => {
                for group in 0..group_count {
                    visit(
                        group,
                        predict_linear(simd, load_window(simd, &rows, group), gain, cross),
                    );
                }
            }
            Self::Limited { gain, scale, slack } => {
                for group in 0..group_count {
                    visit(
                        group,
                        predict_limited(
                            simd,
                            load_window(simd, &rows, group),
                            [gain, scale, slack],
                        ),
                    );
                }
            }
        }
    }
}

#[inline(always)]
fn load_window<S: Simd, V: SampleVector<S>>(
    simd: S,
    rows: &[ShiftedRow<S, V>; 3],
    group: usize,
) -> [[V; 3]; 3] {
    [rows[0].load(simd, group), rows[1].load(simd, group), rows[2].load(simd, group)]
}

#[inline(always)]
fn predict_linear<S: Simd, V: SampleVector<S>>(
    simd: S,
    window: [[V; 3]; 3],
    gain: u8,
    cross: u8,
) -> Coefficients<V> {
    let [[above_left, above, above_right], [left, mean, right], [below_left, below, below_right]] =
        window;
    let cross_difference = (above_left - above_right) - (below_left - below_right);
    let details = [
        mul_q8(simd, left - right, gain),
        mul_q8(simd, above - below, gain),
        mul_q8(simd, cross_difference, cross),
    ];
    Coefficients { mean, details }
}

#[inline(always)]
fn predict_limited<S: Simd, V: SampleVector<S>>(
    simd: S,
    window: [[V; 3]; 3],
    factors: [u8; 3],
) -> Coefficients<V> {
    let [[_, above, _], [left, mean, right], [_, below, _]] = window;
    let horizontal = limit_slope(simd, [left, mean, right], factors);
    let vertical = limit_slope(simd, [above, mean, below], factors);
    Coefficients { mean, details: [horizontal, vertical, V::splat(simd, 0)] }
}

#[inline(always)]
fn limit_slope<S: Simd, V: SampleVector<S>>(
    simd: S,
    [before, center, after]: [V; 3],
    [gain, scale, slack]: [u8; 3],
) -> V {
    let a = before - center;
    let b = center - after;
    let slack = i16::from(slack);
    let slope = mul_q8(simd, a + b, gain).max(a.max(b).min(-slack)).min(a.min(b).max(slack));
    mul_q8(simd, slope + slope, scale)
}

/// Multiplies by a factor in 256ths, and rounds.
#[inline(always)]
fn mul_q8<S: Simd, V: SampleVector<S>>(simd: S, values: V, factor: u8) -> V {
    values.mul_q15(V::splat(simd, i16::from(factor) << 7))
}

/// A row as vectors, at horizontal offsets of -1, 0 and 1 samples.
struct ShiftedRow<'a, S: Simd, V: SampleVector<S>>([&'a [V::Array]; 3]);

impl<'a, S: Simd, V: SampleVector<S>> ShiftedRow<'a, S, V> {
    #[inline(always)]
    fn new(row: &'a [i16], group_count: usize) -> Self {
        let row = &row[..group_count * V::LEN + 2];
        let slice_from = |start: usize| {
            &bytemuck::cast_slice(&row[start..][..group_count * V::LEN])[..group_count]
        };
        Self([slice_from(0), slice_from(1), slice_from(2)])
    }

    #[inline(always)]
    fn load(&self, simd: S, group: usize) -> [V; 3] {
        let [left, center, right] = self.0;
        [left[group].simd_into(simd), center[group].simd_into(simd), right[group].simd_into(simd)]
    }
}
