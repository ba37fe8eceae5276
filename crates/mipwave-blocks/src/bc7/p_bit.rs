//! Endpoints whose channels share their lowest bit.

use fearless_simd::prelude::*;

use crate::fit::endpoints::BitDepth;
use crate::fit::subset::LineFit;
use crate::lanes::{I16Lanes, Mask, splat};

/// An endpoint whose channels share their lowest bit, the p-bit, in sixteenths of a code.
pub struct PBitEndpoint<S: Simd, const C: usize> {
    pub codes_q4: [I16Lanes<S>; C],
    max_code: I16Lanes<S>,
}

impl<S: Simd, const C: usize> PBitEndpoint<S, C> {
    #[inline(always)]
    pub fn quantize_pair(line: &LineFit<S, C>, depth: BitDepth<S>) -> [Self; 2] {
        let max_code = depth.max_code;
        let mut codes_q4 = [[max_code; C]; 2];
        for c in 0..C {
            codes_q4[0][c] = depth.quantize_fraction(line.endpoints[0][c], 16);
            codes_q4[1][c] = depth.quantize_fraction(line.endpoints[1][c], 16);
        }
        [Self { codes_q4: codes_q4[0], max_code }, Self { codes_q4: codes_q4[1], max_code }]
    }

    /// Positive where a p-bit of 1 gives a smaller error than a p-bit of 0.
    #[inline(always)]
    pub fn p_bit_bias(&self) -> I16Lanes<S> {
        let mut sum = splat(self.max_code.simd, -8 * C as i16);
        for value in self.codes_q4 {
            sum += (((value + 16) & 31) - 16).abs();
        }
        sum
    }

    /// The p-bit in modes with alpha, where alpha 255 requires 1 and alpha 0 requires 0.
    #[inline(always)]
    pub fn select_p_bit_with_alpha(&self) -> Mask<S> {
        let Some(alpha) = self.codes_q4.get(3) else {
            return Mask::splat(self.max_code.simd, true);
        };
        alpha.simd_eq(self.max_code * 16) | (alpha.simd_gt(0) & self.p_bit_bias().simd_gt(0))
    }

    /// The nearest codes with the p-bit `is_odd`.
    #[inline(always)]
    pub fn codes(&self, is_odd: Mask<S>) -> [I16Lanes<S>; C] {
        let p_bit = is_odd.to_vector() & 1;
        let mut codes = self.codes_q4;
        for code in &mut codes {
            *code = ((*code >> 4) + (p_bit ^ 1)).min(self.max_code) & !1 | p_bit;
        }
        codes
    }
}
