//! Keeps each texel's decoded alpha on the same side of an alpha cutoff as its source.
//!
//! GPUs differ in how they round an interpolated value, and some do not. So a value strictly between
//! `cutoff - 1` and `cutoff` is valid for no texel.

use fearless_simd::prelude::*;

use super::encoded_subset::{EncodedSubset, Interpolator};
use super::endpoints::{Endpoints, Quantizer};
use super::subset::{Subset, mask_texel};
use crate::lanes::{I16Lanes, Mask, Plane, splat, to_f32};

/// The lowest alpha that passes the alpha test.
#[derive(Clone, Copy)]
pub struct Cutoff(pub i16);

/// The values of eight indices in 64ths, ascending. The last repeats if a mode has fewer indices.
pub type Palette<S> = [I16Lanes<S>; 8];

impl Cutoff {
    /// Saturates the error of each block in which `encoded` moves a texel's alpha across the cutoff.
    #[inline(always)]
    pub fn reject_crossings<S: Simd, const C: usize>(
        self,
        subset: &Subset<S, C>,
        quantizer: impl Quantizer<S>,
        encoded: &mut EncodedSubset<S, C>,
    ) {
        let alpha = C - 1;
        let interpolator = Interpolator::new(&encoded.codes, quantizer, encoded.max_index);
        let mut crossings = splat(encoded.max_index.simd, 0);
        for i in 0..16 {
            let decoded = interpolator.interpolate_q6(alpha, encoded.indices[i]);
            let fails = subset.planes[alpha][i].simd_lt(self.0);
            let crosses = fails & self.may_pass(decoded) | !fails & self.may_fail(decoded);
            crossings |= mask_texel(subset.texel_mask, i, crosses.to_vector());
        }
        encoded.error |= crossings.cast_unsigned();
    }

    /// Adjusts the ascending endpoints `codes`, so that every texel of `alpha` has one on its side.
    #[inline(always)]
    pub fn constrain_endpoints<S: Simd>(
        self,
        alpha: &Subset<S, 1>,
        [[low], [high]]: Endpoints<S, 1>,
        quantizer: impl Quantizer<S>,
    ) -> Endpoints<S, 1> {
        let nearest_code = quantizer.quantize(to_f32(splat(low.simd, self.0)));
        let first_passing_code =
            nearest_code - quantizer.expand(nearest_code).simd_lt(self.0).to_vector();
        let last_failing_code = first_passing_code - 1;
        let any_fails = alpha.min[0].simd_lt(self.0);
        let any_passes = alpha.max[0].simd_ge(self.0);
        [
            [any_fails.select(low.min(last_failing_code), low.max(first_passing_code))],
            [any_passes.select(high.max(first_passing_code), high.min(last_failing_code))],
        ]
    }

    /// Moves each of `indices` to the nearest entry of `palette` on the side of its `alpha`.
    ///
    /// There must be such an entry.
    #[inline(always)]
    pub fn constrain_indices<S: Simd>(
        self,
        alpha: &Plane<S>,
        palette: &Palette<S>,
        indices: &mut Plane<S>,
    ) {
        let mut first_passing_index = splat(alpha[0].simd, 0);
        let mut last_failing_index = splat(alpha[0].simd, 7);
        for &value in palette {
            first_passing_index -= self.may_fail(value).to_vector();
            last_failing_index += self.may_pass(value).to_vector();
        }
        for i in 0..16 {
            let failing = indices[i].min(last_failing_index);
            let passing = indices[i].max(first_passing_index);
            indices[i] = alpha[i].simd_lt(self.0).select(failing, passing);
        }
    }

    #[inline(always)]
    fn may_pass<S: Simd>(self, alpha_q6: I16Lanes<S>) -> Mask<S> {
        alpha_q6.simd_gt((self.0 - 1) * 64)
    }

    #[inline(always)]
    fn may_fail<S: Simd>(self, alpha_q6: I16Lanes<S>) -> Mask<S> {
        alpha_q6.simd_lt(self.0 * 64)
    }
}
