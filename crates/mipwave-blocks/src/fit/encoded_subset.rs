//! A subset's quantized endpoints and indices, with the exact error after decoding.

use fearless_simd::{prelude::*, u16x16};

use super::endpoints::{Endpoints, Quantizer, select_indices};
use super::subset::{Subset, mask_texel};
use crate::lanes::{I16Lanes, Mask, Plane, add_square, round_to_i16, splat, swap_where, to_f32};

/// Computes the values that a GPU decodes between a pair of endpoints.
pub struct Interpolator<S: Simd, const C: usize> {
    /// The endpoints, expanded to 8 bits.
    pub endpoints: Endpoints<S, C>,
    /// The first endpoint in 64ths, with the rounding offset.
    base: [I16Lanes<S>; C],
    span: [I16Lanes<S>; C],
    weight_scale: I16Lanes<S>,
}

impl<S: Simd, const C: usize> Interpolator<S, C> {
    #[inline(always)]
    pub fn new(
        codes: &Endpoints<S, C>,
        quantizer: impl Quantizer<S>,
        max_index: I16Lanes<S>,
    ) -> Self {
        let mut endpoints = *codes;
        let [mut base, mut span] = *codes;
        for c in 0..C {
            endpoints[0][c] = quantizer.expand(codes[0][c]);
            endpoints[1][c] = quantizer.expand(codes[1][c]);
            base[c] = endpoints[0][c] * 64 + 32;
            span[c] = endpoints[1][c] - endpoints[0][c];
        }
        let weight_scale = round_to_i16(to_f32(max_index).recip() * (64.0 * 256.0));
        Self { endpoints, base, span, weight_scale }
    }

    /// The value of `channel` at `index` before rounding, in 64ths.
    #[inline(always)]
    pub fn interpolate_q6(&self, channel: usize, index: I16Lanes<S>) -> I16Lanes<S> {
        // The weights are `index / max_index`, rounded to 64ths. Only ASTC's 16 weights differ, by
        // at most 1, and no alpha constraint depends on them.
        let weight = (index * self.weight_scale + 128) >> 8;
        self.base[channel] + self.span[channel] * weight - 32
    }
}

/// The fields that encode one subset.
pub struct EncodedSubset<S: Simd, const C: usize> {
    pub codes: Endpoints<S, C>,
    pub indices: Plane<S>,
    pub max_index: I16Lanes<S>,
    /// The subset's squared error, saturating. It is `u16::MAX` if an alpha constraint is violated.
    pub error: u16x16<S>,
}

impl<S: Simd, const C: usize> EncodedSubset<S, C> {
    /// Gives each texel the index of the nearest color between the endpoints `codes`.
    #[inline(always)]
    pub fn new(
        subset: &Subset<S, C>,
        codes: Endpoints<S, C>,
        quantizer: impl Quantizer<S>,
        max_index: I16Lanes<S>,
    ) -> Self {
        let interpolator = Interpolator::new(&codes, quantizer, max_index);
        let indices = select_indices(subset.planes, &interpolator.endpoints, max_index);
        Self::with_indices(subset, codes, &interpolator, indices, max_index)
    }

    /// Measures the error of `indices`. In a fourth channel, 0 and 255 must decode exactly.
    #[inline(always)]
    pub fn with_indices(
        subset: &Subset<S, C>,
        codes: Endpoints<S, C>,
        interpolator: &Interpolator<S, C>,
        indices: Plane<S>,
        max_index: I16Lanes<S>,
    ) -> Self {
        let mut error = u16x16::splat(max_index.simd, 0);
        let mut extreme_errors = splat(max_index.simd, 0);
        for i in 0..16 {
            for c in 0..C {
                let texel = subset.planes[c][i];
                let difference = ((interpolator.interpolate_q6(c, indices[i]) + 32) >> 6) - texel;
                error = add_square(error, mask_texel(subset.texel_mask, i, difference));
                if c == 3 {
                    let is_extreme = ((texel + 1) & 254).simd_eq(0).to_vector();
                    extreme_errors |= mask_texel(subset.texel_mask, i, difference & is_extreme);
                }
            }
        }
        error |= extreme_errors.simd_ne(0).to_vector().cast_unsigned();
        Self { codes, indices, max_index, error }
    }

    /// Swaps the endpoints and inverts the indices in the lanes of `mask`, which changes no texel.
    #[inline(always)]
    pub fn reverse_where(&mut self, mask: Mask<S>) {
        let [start, end] = &mut self.codes;
        for c in 0..C {
            swap_where(mask, &mut start[c], &mut end[c]);
        }
        for index in &mut self.indices {
            *index = (*index - (self.max_index & mask.to_vector())).abs();
        }
    }
}
