//! The H mode: two 4-bit colors, each plus or minus one luma distance, for edges between hues.

use fearless_simd::prelude::*;

use super::{
    ColorPlanes, DIFFERENTIAL_BIT, EncodedColor, IndexWriter, force_overflow, prevent_overflow,
};
use crate::lanes::{I16Lanes, Plane, lookup, round_to_i16, splat, swap_where, to_f32};

const DISTANCES: [u8; 16] = [3, 6, 11, 16, 23, 32, 41, 64, 0, 0, 0, 0, 0, 0, 0, 0];

/// The R, G and B of a color, in 4 bits each.
type Codes<S> = [I16Lanes<S>; 3];

/// `luma` is the sum of the three `planes`.
#[inline(always)]
pub fn encode<S: Simd>(planes: &ColorPlanes<S>, luma: &Plane<S>) -> EncodedColor<S> {
    let simd = luma[0].simd;
    let second_mask = split_by_hue(planes);
    let [mut first, mut second] = quantize_means(planes, &second_mask);

    let mut differences = *luma;
    let mut distance_sum = splat(simd, 0);
    for i in 0..16 {
        let is_second = second_mask[i].simd_lt(0);
        differences[i] -= is_second.select(get_luma(second), get_luma(first));
        distance_sum += differences[i].abs();
    }
    let mut distance_index = splat(simd, 0);
    for k in 1..8 {
        let midpoint = 24 * (i16::from(DISTANCES[k - 1]) + i16::from(DISTANCES[k]));
        distance_index -= distance_sum.simd_gt(midpoint).to_vector();
    }

    // The index's lowest bit is not stored: it is set if the first color is at least the second.
    distance_index |= get_order(first).simd_eq(get_order(second)).to_vector() & 1;
    let is_swapped = get_order(first).simd_ge(get_order(second)) ^ (distance_index & 1).simd_eq(1);
    for c in 0..3 {
        swap_where(is_swapped, &mut first[c], &mut second[c]);
    }

    let distance = lookup(DISTANCES, distance_index);
    let mut indices = IndexWriter::new(simd);
    for i in 0..16 {
        let is_second = second_mask[i].simd_lt(0) ^ is_swapped;
        let is_negative = differences[i].simd_lt(0);
        let mut base = first;
        for c in 0..3 {
            base[c] = is_second.select(second[c] * 17, first[c] * 17);
        }
        let modifier = is_negative.select(-distance, distance);
        indices.write(planes, i, [is_second, is_negative], &base, modifier);
    }

    let first_byte = prevent_overflow(first[0] << 3 | first[1] >> 1);
    let second_byte = force_overflow((first[1] & 1) << 3 | first[2] >> 1);
    let distance_bits = distance_index & 4 | distance_index >> 1 & 1;
    indices.finish([
        first_byte << 8 | second_byte,
        first[2] << 15 | get_order(second) << 3 | distance_bits | DIFFERENTIAL_BIT,
    ])
}

/// All ones for the texels in the upper half of whichever of R - G, G - B and B - R varies most.
#[inline(always)]
fn split_by_hue<S: Simd>(planes: &ColorPlanes<S>) -> Plane<S> {
    let zero = splat(planes[0][0].simd, 0);
    let mut second_mask = [zero; 16];
    let mut widest_range = zero;
    for c in 0..3 {
        let mut hues = planes[c];
        let (mut min, mut max) = (zero + 255, zero - 255);
        for i in 0..16 {
            hues[i] -= planes[(c + 1) % 3][i];
            (min, max) = (min.min(hues[i]), max.max(hues[i]));
        }
        let is_wider = (max - min).simd_gt(widest_range);
        widest_range = widest_range.max(max - min);
        for i in 0..16 {
            let is_upper = hues[i].simd_gt((min + max) >> 1);
            second_mask[i] = is_wider.select(is_upper.to_vector(), second_mask[i]);
        }
    }
    second_mask
}

/// The mean color of the texels outside `second_mask`, and that of the texels inside it.
#[inline(always)]
fn quantize_means<S: Simd>(planes: &ColorPlanes<S>, second_mask: &Plane<S>) -> [Codes<S>; 2] {
    let zero = splat(second_mask[0].simd, 0);
    let mut second_count = zero;
    for &mask in second_mask {
        second_count -= mask;
    }
    let first_scale = to_f32((-second_count + 16) * 17).recip();
    let second_scale = to_f32(second_count.max(1) * 17).recip();
    let mut codes = [[zero; 3]; 2];
    for c in 0..3 {
        let (mut sum, mut second_sum) = (zero, zero);
        for i in 0..16 {
            sum += planes[c][i];
            second_sum += planes[c][i] & second_mask[i];
        }
        codes[0][c] = round_to_i16(to_f32(sum - second_sum) * first_scale);
        codes[1][c] = round_to_i16(to_f32(second_sum) * second_scale);
    }
    codes
}

#[inline(always)]
fn get_luma<S: Simd>([red, green, blue]: Codes<S>) -> I16Lanes<S> {
    (red + green + blue) * 17
}

/// The 12 bits that colors are compared by.
#[inline(always)]
fn get_order<S: Simd>([red, green, blue]: Codes<S>) -> I16Lanes<S> {
    red << 8 | green << 4 | blue
}
