//! The planar mode: a linear gradient from the colors at (0, 0), (4, 0) and (0, 4).

use fearless_simd::prelude::*;

use super::{ColorPlanes, DIFFERENTIAL_BIT, EncodedColor, force_overflow, prevent_overflow};
use crate::fit::endpoints::{BitDepth, Quantizer};
use crate::lanes::{F32Lanes, I16Lanes, Plane, U16Lanes, add_square, splat, to_f32};

const CHANNEL_BITS: [u32; 3] = [6, 7, 6];

#[inline(always)]
pub fn encode<S: Simd>(planes: &ColorPlanes<S>) -> EncodedColor<S> {
    let simd = planes[0][0].simd;
    let mut codes = [[splat(simd, 0); 3]; 3];
    let mut error = U16Lanes::splat(simd, 0);
    for c in 0..3 {
        let depth = BitDepth::new(simd, CHANNEL_BITS[c]);
        let corners = fit_corners(&planes[c]);
        for k in 0..3 {
            codes[c][k] = depth.quantize(corners[k].max(0.0).min(255.0));
        }
        let origin = depth.expand(codes[c][0]);
        let x_step = depth.expand(codes[c][1]) - origin;
        let y_step = depth.expand(codes[c][2]) - origin;
        let mut row_start = origin * 4 + 2;
        for row in planes[c].as_chunks::<4>().0 {
            let mut value = row_start;
            for &texel in row {
                error = add_square(error, (value >> 2).max(0).min(255) - texel);
                value += x_step;
            }
            row_start += y_step;
        }
    }
    EncodedColor { words: pack(codes), error }
}

/// The least-squares plane's values at (0, 0), (4, 0) and (0, 4).
#[inline(always)]
fn fit_corners<S: Simd>(plane: &Plane<S>) -> [F32Lanes<S>; 3] {
    let zero = splat(plane[0].simd, 0);
    let (mut columns, mut rows) = ([zero; 4], [zero; 4]);
    for i in 0..16 {
        columns[i % 4] += plane[i];
        rows[i / 4] += plane[i];
    }
    // Each moment is 40 times its slope.
    let x_moment = (columns[3] - columns[0]) * 3 + columns[2] - columns[1];
    let y_moment = (rows[3] - rows[0]) * 3 + rows[2] - rows[1];
    let sum = rows[0] + rows[1] + rows[2] + rows[3];
    let origin = to_f32(sum) * (1.0 / 16.0) - to_f32(x_moment + y_moment) * (1.5 / 40.0);
    [origin, origin + to_f32(x_moment) * 0.1, origin + to_f32(y_moment) * 0.1]
}

/// `red`, `green` and `blue` hold the codes of the three corners.
#[inline(always)]
fn pack<S: Simd>([red, green, blue]: [[I16Lanes<S>; 3]; 3]) -> [I16Lanes<S>; 4] {
    let first_byte = prevent_overflow(red[0] << 1 | green[0] >> 6);
    let second_byte = prevent_overflow((green[0] & 63) << 1 | blue[0] >> 5);
    let third_byte = force_overflow(blue[0] >> 1 & 15);
    let fourth_byte = (blue[0] & 1) << 7 | (red[1] >> 1) << 2 | red[1] & 1 | DIFFERENTIAL_BIT;
    [
        first_byte << 8 | second_byte,
        third_byte << 8 | fourth_byte,
        green[1] << 9 | blue[1] << 3 | red[2] >> 3,
        red[2] << 13 | green[2] << 6 | blue[2],
    ]
}
