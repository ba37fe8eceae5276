//! Endpoints with `3 << BITS` levels.

use fearless_simd::prelude::*;

use super::sequence::{TritSymbol, write_trit_group};
use crate::block_writer::BlockWriter;
use crate::fit::endpoints::{Endpoints, Quantizer};
use crate::lanes::{F32Lanes, I16Lanes, round_to_i16};

/// A range of one trit and `BITS` bits, where `BITS` is in `4..=6`.
///
/// The levels are symmetric about 127.5. A symbol's lowest bit selects the upper half, and its
/// other bits and then its trit count the levels from the nearer end.
#[derive(Clone, Copy)]
pub struct TritRange<const BITS: u32>;

impl<const BITS: u32> TritRange<BITS> {
    const MAX_CODE: i16 = (3 << BITS) - 1;

    /// Writes the first `channel_count` channels of `endpoints`, which is 3 or 4.
    #[inline(always)]
    pub fn write_endpoints<S: Simd, const C: usize>(
        self,
        bits: &mut BlockWriter<S>,
        endpoints: &Endpoints<S, C>,
        channel_count: usize,
    ) {
        let mut symbols = [self.to_symbol(endpoints[0][0]); 8];
        for i in 1..2 * channel_count {
            symbols[i] = self.to_symbol(endpoints[i % 2][i / 2]);
        }
        write_trit_group(bits, &symbols[..5], BITS);
        write_trit_group(bits, &symbols[5..2 * channel_count], BITS);
    }

    #[inline(always)]
    fn to_symbol<S: Simd>(self, code: I16Lanes<S>) -> TritSymbol<S> {
        let distance = code.min(-code + Self::MAX_CODE);
        // This divides by 3 for every `distance` below 128.
        let quotient = (distance * 43) >> 7;
        let is_upper = code.simd_gt(Self::MAX_CODE / 2);
        TritSymbol { trit: distance - quotient * 3, low_bits: quotient * 2 - is_upper.to_vector() }
    }
}

impl<S: Simd, const BITS: u32> Quantizer<S> for TritRange<BITS> {
    #[inline(always)]
    fn quantize(self, value: F32Lanes<S>) -> I16Lanes<S> {
        let scale = f32::from(Self::MAX_CODE) / 255.0;
        // The specification truncates, which moves each level toward the nearer end.
        let bias = F32Lanes::splat(value.simd, 0.4 * scale).copysign(-value + 127.5);
        round_to_i16(value * scale + bias)
    }

    #[inline(always)]
    fn expand(self, code: I16Lanes<S>) -> I16Lanes<S> {
        let TritSymbol { trit, low_bits } = self.to_symbol(code);
        let quotient = low_bits >> 1;
        let replicated = quotient << (10 - BITS) | quotient >> (2 * BITS - 8);
        let distance = (trit * (22 >> (BITS - 4)) + replicated) >> 2;
        distance ^ code.simd_gt(Self::MAX_CODE / 2).to_vector() & 255
    }
}
