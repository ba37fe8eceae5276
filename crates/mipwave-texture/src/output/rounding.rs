//! Rounds samples to 8-bit values.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use fearless_simd::prelude::*;
use mipwave_haar::rows::{Quads, SampleVector};

/// One plane's 8-bit values for `2 * V::LEN` consecutive texels, stored in the bytes of a `V`.
pub type Unorm8Segment<S, V> = <V as SimdBase<S>>::Array;

#[derive(Clone, Copy)]
pub struct Rounding {
    fraction_bits: u32,
    /// The caller adds this to samples first. It is the bias, plus 0.5 to round, minus 128 because
    /// only a signed saturating narrow is portable.
    pub offset: i16,
}

impl Rounding {
    #[inline]
    pub fn new(fraction_bits: u32, bias: i16) -> Self {
        Self { fraction_bits, offset: bias + (1 << fraction_bits >> 1) - (128 << fraction_bits) }
    }

    /// The top and the bottom row of `quads`, whose samples include [`offset`](Self::offset).
    #[inline(always)]
    pub fn round_to_u8<S: Simd, V: SampleVector<S>>(
        self,
        quads: Quads<V>,
    ) -> [Unorm8Segment<S, V>; 2] {
        let [[a, b], [c, d]] = quads.0;
        let bits = self.fraction_bits;
        let (top, bottom) = narrow_rows(Quads([[a >> bits, b >> bits], [c >> bits, d >> bits]]));
        [to_unsigned(top), to_unsigned(bottom)]
    }
}

/// The top and the bottom row as saturated bytes.
#[inline(always)]
fn narrow_rows<S: Simd, V: SampleVector<S>>(Quads([[a, b], [c, d]]): Quads<V>) -> (V, V) {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = a.token().level().as_avx2().filter(|_| V::LEN == 16) {
        let [top, bottom] = bytemuck::cast(narrow_avx2(token, bytemuck::cast([*a, *b, *c, *d])));
        return (V::load_array(a.token(), top), V::load_array(a.token(), bottom));
    }
    let (top, bottom) = a.saturating_narrow(c).interleave(b.saturating_narrow(d));
    (V::from_bytes(top.to_bytes()), V::from_bytes(bottom.to_bytes()))
}

// `packs` and `unpack` both work per 128-bit lane, so no cross-lane permute is needed.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn narrow_avx2(token: Avx2, quads: [__m256i; 4]) -> [__m256i; 2] {
        let [a, b, c, d] = quads;
        let left = _mm256_packs_epi16(a, c);
        let right = _mm256_packs_epi16(b, d);
        [_mm256_unpacklo_epi8(left, right), _mm256_unpackhi_epi8(left, right)]
    }
);

#[inline(always)]
fn to_unsigned<S: Simd, V: SampleVector<S>>(signed: V) -> Unorm8Segment<S, V> {
    *(signed ^ i16::from_le_bytes([128; 2]))
}
