//! The individual and differential modes: each half of a block has a color and four luma modifiers.

use fearless_simd::prelude::*;

use super::{ColorPlanes, DIFFERENTIAL_BIT, EncodedColor, IndexWriter};
use crate::fit::endpoints::{BitDepth, Quantizer};
use crate::lanes::{I16Lanes, Mask, Plane, U16Lanes, add_square, lookup, splat};

/// The magnitudes of each table's modifiers.
const SMALL_MODIFIERS: [u8; 16] = [2, 5, 9, 13, 18, 24, 33, 47, 0, 0, 0, 0, 0, 0, 0, 0];
const LARGE_MODIFIERS: [u8; 16] = [8, 17, 29, 42, 60, 80, 106, 183, 0, 0, 0, 0, 0, 0, 0, 0];

/// The texels of the top left, top right, bottom left and bottom right quadrant.
const QUADRANTS: [[usize; 4]; 4] = [[0, 1, 4, 5], [2, 3, 6, 7], [8, 9, 12, 13], [10, 11, 14, 15]];

type Color<S> = [I16Lanes<S>; 3];

/// `luma` is the sum of the three `planes`.
#[inline(always)]
pub fn encode<S: Simd>(planes: &ColorPlanes<S>, luma: &Plane<S>) -> EncodedColor<S> {
    let simd = luma[0].simd;
    let (is_flipped, sums) = split_block(planes);
    let colors = HalfColors::quantize(&sums);

    // The first half has the top left quadrant and, if it is flipped, the top right one.
    let mut tables = [splat(simd, 0); 2];
    for half in 0..2 {
        let [r, g, b] = colors.values[half];
        let mut distances = [r; 8];
        for i in 0..4 {
            let side =
                is_flipped.select(luma[QUADRANTS[1 + half][i]], luma[QUADRANTS[2 - half][i]]);
            distances[i] = (luma[QUADRANTS[3 * half][i]] - (r + g + b)).abs();
            distances[4 + i] = (side - (r + g + b)).abs();
        }
        tables[half] = select_table(&distances);
    }

    let mut indices = IndexWriter::new(simd);
    let always = Mask::splat(simd, true);
    for (quadrant, is_first) in QUADRANTS.iter().zip([always, is_flipped, !is_flipped, !always]) {
        let mut base = colors.values[0];
        for c in 0..3 {
            base[c] = is_first.select(base[c], colors.values[1][c]);
        }
        let table = is_first.select(tables[0], tables[1]);
        let (small, large) = (lookup(SMALL_MODIFIERS, table), lookup(LARGE_MODIFIERS, table));
        let midpoint = ((small + large) * 3) >> 1;
        for &texel in quadrant {
            let difference = luma[texel] - (base[0] + base[1] + base[2]);
            let is_negative = difference.simd_lt(0);
            let is_large = difference.abs().simd_gt(midpoint);
            let magnitude = is_large.select(large, small);
            let modifier = is_negative.select(-magnitude, magnitude);
            indices.write(planes, texel, [is_negative, is_large], &base, modifier);
        }
    }
    let [red, green, blue] = colors.bytes;
    let flags = colors.is_differential.to_vector() & DIFFERENTIAL_BIT | is_flipped.to_vector() & 1;
    indices.finish([red << 8 | green, blue << 8 | tables[0] << 5 | tables[1] << 2 | flags])
}

/// Whether top and bottom differ more than left and right do, and the sums of the chosen halves.
#[inline(always)]
fn split_block<S: Simd>(planes: &ColorPlanes<S>) -> (Mask<S>, [Color<S>; 2]) {
    let zero = splat(planes[0][0].simd, 0);
    let mut quadrant_sums = [[zero; 4]; 3];
    let mut contrasts = [zero; 2];
    for c in 0..3 {
        for quadrant in 0..4 {
            for texel in QUADRANTS[quadrant] {
                quadrant_sums[c][quadrant] += planes[c][texel];
            }
        }
        let [top_left, top_right, bottom_left, bottom_right] = quadrant_sums[c];
        let (diagonal, antidiagonal) = (top_left - bottom_right, top_right - bottom_left);
        contrasts[0] += (diagonal - antidiagonal).abs();
        contrasts[1] += (diagonal + antidiagonal).abs();
    }
    let is_flipped = contrasts[1].simd_gt(contrasts[0]);
    let mut sums = [[zero; 3]; 2];
    for c in 0..3 {
        let [top_left, top_right, bottom_left, bottom_right] = quadrant_sums[c];
        sums[0][c] = top_left + is_flipped.select(top_right, bottom_left);
        sums[1][c] = bottom_right + is_flipped.select(bottom_left, top_right);
    }
    (is_flipped, sums)
}

/// The quantized colors of both halves.
struct HalfColors<S: Simd> {
    /// Whether the colors have 5 bits, with the second as an offset, instead of 4 bits each.
    is_differential: Mask<S>,
    /// Each channel's byte of the block.
    bytes: Color<S>,
    values: [Color<S>; 2],
}

impl<S: Simd> HalfColors<S> {
    /// `sums` are over eight texels.
    #[inline(always)]
    fn quantize(sums: &[Color<S>; 2]) -> Self {
        let simd = sums[0][0].simd;
        let mut is_differential = Mask::splat(simd, true);
        let mut fine_codes = *sums;
        for c in 0..3 {
            for half in 0..2 {
                fine_codes[half][c] = quantize_sum(sums[half][c], 31);
            }
            let offset = fine_codes[1][c] - fine_codes[0][c];
            is_differential &= offset.simd_ge(-4) & offset.simd_le(3);
        }

        let depth = BitDepth::select(is_differential, 5, 4);
        let mut colors = Self { is_differential, bytes: sums[0], values: *sums };
        for c in 0..3 {
            let first = is_differential.select(fine_codes[0][c], quantize_sum(sums[0][c], 15));
            let second = is_differential.select(fine_codes[1][c], quantize_sum(sums[1][c], 15));
            colors.bytes[c] =
                is_differential.select(first << 3 | (second - first) & 7, first << 4 | second);
            colors.values[0][c] = depth.expand(first);
            colors.values[1][c] = depth.expand(second);
        }
        colors
    }
}

/// `sum * max_code / (8 * 255)`, rounded. `max_code` is at most 31.
#[inline(always)]
fn quantize_sum<S: Simd>(sum: I16Lanes<S>, max_code: u16) -> I16Lanes<S> {
    let scaled = sum.cast_unsigned() * max_code + 1020;
    ((scaled + (scaled >> 8)) >> 11).cast_signed()
}

/// The table whose modifiers are nearest to a third of the `distances`.
#[inline(always)]
fn select_table<S: Simd>(distances: &[I16Lanes<S>; 8]) -> I16Lanes<S> {
    let simd = distances[0].simd;
    let mut min_error = U16Lanes::splat(simd, u16::MAX);
    let mut best = splat(simd, 0);
    for table in 0..8 {
        let small = 3 * i16::from(SMALL_MODIFIERS[table]);
        let large = 3 * i16::from(LARGE_MODIFIERS[table]);
        let mut error = U16Lanes::splat(simd, 0);
        for &distance in distances {
            let difference = (distance - (small + large) / 2).abs() - (large - small) / 2;
            error = add_square(error, difference.min(255));
        }
        best = error.simd_le(min_error).select(splat(simd, table as i16), best);
        min_error = min_error.min(error);
    }
    best
}
