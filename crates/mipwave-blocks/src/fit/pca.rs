//! Projects a block's colors onto two principal axes, where a partition's error is cheap to
//! estimate.

use fearless_simd::prelude::*;

use super::covariance::{Axis, Covariance};
use crate::fit::subset::Subset;
use crate::lanes::{F32Lanes, I16Lanes, Plane, project, round_to_i16, splat, to_f32};

/// The fraction of the variance along a line that index quantization retains.
const RETAINED_VARIANCE: f32 = 0.985;

/// Texel positions relative to the mean, along the major and the minor axis.
///
/// Each axis has its own scale, so that the squares of a subset's two sums fit 16 bits.
pub struct PcaProjection<S: Simd> {
    pub positions: [Plane<S>; 2],
    /// The unit of the minor axis, in units of the major one.
    aspect: F32Lanes<S>,
}

/// The count of some texels, and their sums of x, y, x², xy and y².
#[derive(Clone, Copy)]
pub struct Moments<S: Simd>([I16Lanes<S>; 6]);

impl<S: Simd> PcaProjection<S> {
    #[inline(always)]
    pub fn new(color: &Subset<S, 3>, covariance: &Covariance<S>) -> Self {
        let [major, minor] = covariance.axes();
        // Minor-axis variance below the index quantization noise needs no resolution.
        let noise = major.energy * (1.0 / 32.0) + 16.0;
        let units = [(major.energy * 1.5 + noise).sqrt(), (minor.energy + noise).sqrt()];
        Self {
            positions: [positions(color, &major, units[0]), positions(color, &minor, units[1])],
            aspect: units[1] / units[0],
        }
    }

    /// The moments of the texels whose bits are set in `subset_mask`, with texel 0 in the lowest
    /// bit.
    #[inline(always)]
    pub fn moments(&self, mut subset_mask: I16Lanes<S>) -> Moments<S> {
        let mut sums = [splat(subset_mask.simd, 0); 6];
        for i in (0..16).rev() {
            let member = subset_mask >> 15;
            subset_mask += subset_mask;
            let (x, y) = (self.positions[0][i] & member, self.positions[1][i] & member);
            let terms = [-member, x, y, x * x, x * y, y * y];
            for k in 0..6 {
                sums[k] += terms[k];
            }
        }
        Moments(sums)
    }

    /// Estimates the squared error of encoding a subset on one line, in the major axis's units.
    #[inline(always)]
    pub fn estimate_error(&self, Moments([count, x, y, xx, xy, yy]): Moments<S>) -> F32Lanes<S> {
        let (inverse_count, x, y) = (to_f32(count).recip(), to_f32(x), to_f32(y));
        let xx = to_f32(xx) - x * x * inverse_count;
        let xy = (to_f32(xy) - x * y * inverse_count) * self.aspect;
        let yy = (to_f32(yy) - y * y * inverse_count) * (self.aspect * self.aspect);
        // The eigenvalues of the covariance are `mean + radius` and `mean - radius`.
        let (mean, half_difference) = ((xx + yy) * 0.5, (xx - yy) * 0.5);
        let radius = (half_difference * half_difference + xy * xy).sqrt();
        mean * (2.0 - RETAINED_VARIANCE) - radius * RETAINED_VARIANCE
    }
}

impl<S: Simd> Moments<S> {
    /// The moments of the texels that are not in `part`.
    #[inline(always)]
    pub fn without(mut self, part: Self) -> Self {
        for k in 0..6 {
            self.0[k] -= part.0[k];
        }
        self
    }
}

#[inline(always)]
fn positions<S: Simd>(color: &Subset<S, 3>, axis: &Axis<S>, unit: F32Lanes<S>) -> Plane<S> {
    // The magnitude of any subset's sum is at most twice this.
    const NORM: f32 = 88.0;
    let scale = unit.recip() * (NORM * 256.0);
    let mut bias = splat(unit.simd, 128);
    let mut weights = [bias; 3];
    for c in 0..3 {
        weights[c] = round_to_i16(axis.unit[c] * scale);
        bias -= round_to_i16(to_f32(weights[c]) * (to_f32(color.sum[c]) * (1.0 / 16.0)));
    }
    let mut positions = [bias; 16];
    for i in 0..16 {
        positions[i] = project(color.planes, i, &weights, bias) >> 8;
    }
    positions
}
