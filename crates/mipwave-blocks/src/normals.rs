//! Keeps two-channel normals within the unit disk, so that `sqrt(1 - x² - y²)` is never NaN.
//!
//! An 8-bit value `v` stands for the component `2v - 255`, so the unit length is 255.

use fearless_simd::prelude::*;

use crate::channel::EncodedChannel;
use crate::lanes::{I16Lanes, Mask, Plane, U16Lanes, add_square, round_to_i16, unsigned_to_f32};

/// GPUs differ by up to one 8-bit value in how they round a block's interpolated texels.
const MAX_DECODED_LENGTH: u16 = 255 - 3;

/// The length that the next attempt shortens texels to.
pub struct LengthLimit(u16);

impl Default for LengthLimit {
    fn default() -> Self {
        Self(MAX_DECODED_LENGTH)
    }
}

impl LengthLimit {
    /// Shortens the `planes` of the blocks whose `encoded` texels are too long, and lowers the limit.
    ///
    /// Returns whether there was such a block.
    #[inline(always)]
    pub fn shorten_blocks<S: Simd>(
        &mut self,
        encoded: [&EncodedChannel<S>; 2],
        [x, y]: [&mut Plane<S>; 2],
    ) -> bool {
        let is_too_long = find_long_blocks(encoded);
        if !is_too_long.any_true() {
            return false;
        }
        for i in 0..16 {
            // The sum of the two squares can exceed 16 bits.
            let square =
                |value: I16Lanes<S>| unsigned_to_f32((value * 2 - 255) * (value * 2 - 255));
            let length = (square(x[i]) + square(y[i])).sqrt();
            let scale_q7 = round_to_i16((length.recip() * f32::from(self.0 * 128)).min(128.0));
            for value in [&mut x[i], &mut y[i]] {
                let scaled = (((*value * 2 - 255) * scale_q7) >> 8) + 128;
                *value = is_too_long.select(scaled, *value);
            }
        }
        self.0 = self.0.saturating_sub(2 + (MAX_DECODED_LENGTH - self.0) / 2);
        true
    }
}

/// The blocks that decode to a texel longer than [`MAX_DECODED_LENGTH`].
#[inline(always)]
fn find_long_blocks<S: Simd>([x, y]: [&EncodedChannel<S>; 2]) -> Mask<S> {
    let may_be_long = is_long(get_farthest_entry(x), get_farthest_entry(y));
    let mut is_too_long = Mask::splat(may_be_long.token(), false);
    if may_be_long.any_true() {
        for i in 0..16 {
            is_too_long |= is_long(decode_texel(x, i), decode_texel(y, i));
        }
    }
    is_too_long
}

/// The magnitude of the palette's entry that is farthest from zero, as a value above 127.5.
#[inline(always)]
fn get_farthest_entry<S: Simd>(channel: &EncodedChannel<S>) -> I16Lanes<S> {
    channel.palette[7].max(-channel.palette[0] + 255 * 64)
}

#[inline(always)]
fn decode_texel<S: Simd>(channel: &EncodedChannel<S>, texel: usize) -> I16Lanes<S> {
    let mut value = channel.palette[0];
    for position in 1..8 {
        let is_selected = channel.positions[texel].simd_eq(position as i16);
        value = is_selected.select(channel.palette[position], value);
    }
    value
}

#[inline(always)]
fn is_long<S: Simd>(x_q6: I16Lanes<S>, y_q6: I16Lanes<S>) -> Mask<S> {
    let mut length_squared = U16Lanes::splat(x_q6.simd, 0);
    for value_q6 in [x_q6, y_q6] {
        length_squared = add_square(length_squared, ((value_q6 + 32) >> 6) * 2 - 255);
    }
    length_squared.simd_gt(MAX_DECODED_LENGTH.pow(2))
}
