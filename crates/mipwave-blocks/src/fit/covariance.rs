//! The covariance of a block's colors, which guides the choice of rotation and partition.

use fearless_simd::prelude::*;

use crate::fit::subset::Subset;
use crate::lanes::{F32Lanes, I16Lanes, round_to_i16, splat, to_f32};

/// Sums over the texels of the products of two channels' deviations from their means.
pub struct Covariance<S: Simd>([[F32Lanes<S>; 3]; 3]);

/// A direction in RGB space.
pub struct Axis<S: Simd> {
    pub unit: [F32Lanes<S>; 3],
    /// The sum of squared deviations along it.
    pub energy: F32Lanes<S>,
}

impl<S: Simd> Covariance<S> {
    #[inline(always)]
    pub fn new(color: &Subset<S, 3>) -> Self {
        let zero = splat(color.sum[0].simd, 0);
        // Scaling the widest range to at most 64 keeps every sum within 16 bits.
        let scale = round_to_i16(to_f32(color.range().max(1)).recip() * 1984.0);
        let mut sums = [[zero; 3]; 3];
        for i in 0..16 {
            let mut deviation = [zero; 3];
            for a in 0..3 {
                deviation[a] =
                    (color.planes[a][i] * (scale * 16) + (-color.sum[a] * scale + 256)) >> 9;
                for b in 0..=a {
                    sums[a][b] += deviation[a] * deviation[b];
                }
            }
        }
        let unit = to_f32(scale).recip() * 32.0;
        let mut matrix = [[unit; 3]; 3];
        for a in 0..3 {
            for b in 0..3 {
                matrix[a][b] = to_f32(sums[a.max(b)][a.min(b)]) * (unit * unit);
            }
        }
        Self(matrix)
    }

    /// The rotation, 1 to 3, of the channel without which the other two are most nearly collinear.
    #[inline(always)]
    pub fn select_rotation(&self) -> I16Lanes<S> {
        let m = &self.0;
        let mut min_error = F32Lanes::splat(m[0][0].simd, f32::MAX);
        let mut channel = min_error;
        for c in 0..3 {
            let (a, b) = ((c + 1) % 3, (c + 2) % 3);
            let total = m[a][a] + m[b][b];
            let residual_variance = (m[a][a] * m[b][b] - m[a][b] * m[a][b]) / (total + 1.0);
            channel = residual_variance
                .simd_lt(min_error)
                .select(F32Lanes::splat(min_error.simd, c as f32), channel);
            min_error = min_error.min(residual_variance);
        }
        round_to_i16(channel) + 1
    }

    /// The first two principal axes.
    #[inline(always)]
    pub fn axes(&self) -> [Axis<S>; 2] {
        let major = self.major_axis();
        // Deflating by the correlation with `major` is exact even where that axis is approximate.
        let correlation = self.multiply(&major.unit);
        let inverse_energy = major.energy.max(1e-3).recip();
        let mut residual = self.0;
        for a in 0..3 {
            for b in 0..3 {
                residual[a][b] -= correlation[a.max(b)] * (correlation[a.min(b)] * inverse_energy);
            }
        }
        [major, Self(residual).major_axis()]
    }

    /// One round of power iteration from the channel that varies most.
    #[inline(always)]
    fn major_axis(&self) -> Axis<S> {
        let (mut row, mut variance) = (self.0[0], self.0[0][0]);
        for a in 1..3 {
            let is_larger = self.0[a][a].simd_gt(variance);
            variance = variance.max(self.0[a][a]);
            for b in 0..3 {
                row[b] = is_larger.select(self.0[a][b], row[b]);
            }
        }
        let length_squared = dot(&row, &row).max(1e-3);
        let inverse_length = length_squared.sqrt().recip();
        let unit = [row[0] * inverse_length, row[1] * inverse_length, row[2] * inverse_length];
        Axis { unit, energy: dot(&self.multiply(&unit), &unit).max(0.0) }
    }

    #[inline(always)]
    fn multiply(&self, vector: &[F32Lanes<S>; 3]) -> [F32Lanes<S>; 3] {
        [dot(&self.0[0], vector), dot(&self.0[1], vector), dot(&self.0[2], vector)]
    }
}

#[inline(always)]
fn dot<S: Simd>(a: &[F32Lanes<S>; 3], b: &[F32Lanes<S>; 3]) -> F32Lanes<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
