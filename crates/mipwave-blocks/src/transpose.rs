//! Shuffles between one block after another, as in memory, and one block in each lane.

use fearless_simd::prelude::*;

use crate::lanes::{I16Lanes, unrolled};

/// Transposes the 8x8 matrix in the low halves of `rows`, and the one in the high halves.
#[inline(always)]
pub fn transpose_halves<S: Simd>(mut rows: [I16Lanes<S>; 8]) -> [I16Lanes<S>; 8] {
    unrolled!(for _pass in [0, 1, 2] {
        let before = rows;
        unrolled!(for i in [0, 1, 2, 3] {
            (rows[2 * i], rows[2 * i + 1]) = interleave_halves(before[i], before[i + 4]);
        });
    });
    rows
}

/// Reorders `N` vectors into the `N` values of lane 0, those of lane 1, and so on.
#[inline(always)]
pub fn interleave_words<S: Simd, const N: usize>(mut rows: [I16Lanes<S>; N]) -> [I16Lanes<S>; N] {
    const { assert!(N <= 8) };
    unrolled!(for pass in [0, 1, 2] {
        let before = rows;
        unrolled!(for i in [0, 1, 2, 3] {
            if 2 << pass <= N && i < N / 2 {
                (rows[2 * i], rows[2 * i + 1]) = before[i].interleave(before[i + N / 2]);
            }
        });
    });
    rows
}

/// Interleaves the low halves of two vectors with each other, and the high halves likewise.
#[inline(always)]
fn interleave_halves<S: Simd>(a: I16Lanes<S>, b: I16Lanes<S>) -> (I16Lanes<S>, I16Lanes<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        let (low, high) = avx2::unpack(avx2, *a, *b);
        return (low.simd_into(a.simd), high.simd_into(a.simd));
    }
    let (a, b) = (a.split(), b.split());
    (a.0.zip_low(b.0).combine(a.1.zip_low(b.1)), a.0.zip_high(b.0).combine(a.1.zip_high(b.1)))
}

/// AVX2 does both halves in one instruction, which the compiler does not find by itself.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{_mm256_unpackhi_epi16, _mm256_unpacklo_epi16};

    use fearless_simd::{i16x16, prelude::*};

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn unpack(avx2: Avx2, a: [i16; 16], b: [i16; 16]) -> ([i16; 16], [i16; 16]) {
            let (a, b) = (i16x16::simd_from(avx2, a).into(), i16x16::simd_from(avx2, b).into());
            let (low, high) = (_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b));
            (*i16x16::simd_from(avx2, low), *i16x16::simd_from(avx2, high))
        }
    );
}
