//! SIMD primitives of the batch decoder, in which each lane holds a different block.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256, _mm256_permute2f128_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

use fearless_simd::{prelude::*, u32x4};

use super::basis::basis_value;

/// A bit reader over each lane's coefficient fields.
pub(super) struct FieldReader<S: Simd> {
    words: [S::u32s; 4],
    /// The unread bits of `words[0]`, and the number of bits read from it, at most 31.
    window: S::u32s,
    consumed: S::u32s,
}

impl<S: Simd> FieldReader<S> {
    #[inline(always)]
    pub fn new(words: [S::u32s; 4]) -> Self {
        Self { words, window: words[0], consumed: S::u32s::splat(words[0].token(), 0) }
    }

    /// Reads `W` coefficients. `widths` has a nibble for each, and `refill_mask` a bit.
    #[inline(always)]
    pub fn read_row<const W: usize>(&mut self, widths: S::u32s, refill_mask: u64) -> [S::f32s; W] {
        let mut row = [S::f32s::splat(widths.token(), 0.0); W];
        for (i, value) in row.iter_mut().enumerate() {
            if refill_mask >> i & 1 == 1 {
                self.refill();
            }
            let width = (widths >> (4 * i as u32)) & 15;
            *value = dequantize_field(self.window, width).cast_signed().to_float();
            self.window >>= width;
            self.consumed += width;
        }
        row
    }

    #[inline(always)]
    fn refill(&mut self) {
        let consumed = self.consumed & 31;
        for index in 0..3 {
            self.words[index] =
                (self.words[index] >> consumed) | ((self.words[index + 1] << 1) << (consumed ^ 31));
        }
        self.words[3] >>= consumed;
        self.window = self.words[0];
        self.consumed = S::u32s::splat(consumed.token(), 0);
    }
}

/// Maps the field `q` in the low `width` bits of `window` to `2q + 1 - 2^width`, in two's complement.
#[inline(always)]
pub(super) fn dequantize_field<S: Simd, V: SimdInt<S, Element = u32>>(window: V, width: V) -> V {
    let mask = (V::splat(width.token(), 1) << width) - 1;
    ((window & mask) << 1) - mask
}

/// The 1D inverse transform of a row or column, with an even-odd decomposition: mirrored positions
/// differ only in the sign of the odd orders.
#[inline(always)]
pub(super) fn inverse_transform<S: Simd, const LEN: usize>(
    coefficients: [S::f32s; LEN],
) -> [S::f32s; LEN] {
    let mut sums = coefficients;
    for position in 0..LEN / 2 {
        let mut even = coefficients[0] * basis_value(LEN, 0, position);
        let mut odd = coefficients[1] * basis_value(LEN, 1, position);
        for pair in 1..LEN / 2 {
            even = coefficients[2 * pair].mul_add(basis_value(LEN, 2 * pair, position), even);
            odd = coefficients[2 * pair + 1].mul_add(basis_value(LEN, 2 * pair + 1, position), odd);
        }
        (sums[position], sums[LEN - 1 - position]) = (even + odd, even - odd);
    }
    sums
}

/// Transposes the four words of `blocks[lane][part]` into one vector for each word.
///
/// It loads 128 bits at a time, as they were stored: a wider load would defeat store forwarding.
#[inline(always)]
pub(super) fn transpose_to_lanes<S: Simd>(
    simd: S,
    blocks: &[[[u32; 4]; 3]],
    part: usize,
) -> [S::u32s; 4] {
    let mut vectors = [S::u32s::splat(simd, 0); 4];
    let quads = S::u32s::LEN / 4;
    for (index, vector) in vectors.iter_mut().enumerate() {
        for quad in 0..quads {
            let words = u32x4::load_array_ref(simd, &blocks[index * quads + quad][part]);
            let is_target = S::mask32s::from_bitmask(simd, 15 << (4 * quad));
            *vector = is_target.select(S::u32s::block_splat(words), *vector);
        }
    }
    let [a, b, c, d] = vectors;
    let low = a.deinterleave(b);
    let high = c.deinterleave(d);
    let even = low.0.deinterleave(high.0);
    let odd = low.1.deinterleave(high.1);
    [even.0, odd.0, even.1, odd.1]
}

/// Transposes one vector for each of `W` columns into memory order: each block's `W` values in turn.
#[inline(always)]
pub(super) fn transpose_to_blocks<S: Simd, const W: usize>(
    mut vectors: [S::f32s; W],
) -> [S::f32s; W] {
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = vectors[0].token().level() {
        let mut raw = [fearless_simd::f32x8::splat(avx2, 0.0).into(); 8];
        for (raw, vector) in raw.iter_mut().zip(&vectors) {
            *raw = fearless_simd::f32x8::from_slice(avx2, vector.as_slice()).into();
        }
        for (vector, raw) in vectors.iter_mut().zip(transpose_to_blocks_avx2(avx2, raw, W)) {
            fearless_simd::f32x8::simd_from(avx2, raw).store_slice(vector.as_mut_slice());
        }
        return vectors;
    }
    for _ in 0..W.ilog2() {
        let previous = vectors;
        for index in 0..W / 2 {
            (vectors[2 * index], vectors[2 * index + 1]) =
                previous[index].interleave(previous[index + W / 2]);
        }
    }
    vectors
}

// AVX2's one-instruction interleave works per 128-bit lane, which the portable API does not expose.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn transpose_to_blocks_avx2(avx2: Avx2, columns: [__m256; 8], width: usize) -> [__m256; 8] {
        let zip = |a, b| (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let mut halves = columns;
        let mut out = columns;
        for (part, &[a, b, c, d]) in columns[..width].as_chunks().0.iter().enumerate() {
            let even = zip(a, c);
            let odd = zip(b, d);
            let low = zip(even.0, odd.0);
            let high = zip(even.1, odd.1);
            for (block, row) in [low.0, low.1, high.0, high.1].into_iter().enumerate() {
                halves[block * width / 4 + part] = row;
            }
        }
        for (index, &[a, b]) in halves[..width].as_chunks().0.iter().enumerate() {
            out[index] = _mm256_permute2f128_ps::<0x20>(a, b);
            out[index + width / 2] = _mm256_permute2f128_ps::<0x31>(a, b);
        }
        out
    }
);
