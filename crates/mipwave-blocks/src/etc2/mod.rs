//! ETC2: the better of two halves and a plane, then two colors for blocks whose error is large.
//!
//! Every mode writes four big-endian words, which are swapped when the block is stored.

mod halves;
mod planar;
mod two_colors;

use fearless_simd::prelude::*;

use crate::block_writer::{BlockWriter, HalfBlock};
use crate::eac;
use crate::fit::cutoff::Cutoff;
use crate::group::{ALL_LANES, BlockGroup};
use crate::lanes::{I16Lanes, Mask, Plane, Planes, U16Lanes, add_square, outlined, select};

/// The R, G and B of each texel.
type ColorPlanes<S> = [Plane<S>; 3];

/// The bit of the second word that selects every mode but the individual one.
const DIFFERENTIAL_BIT: i16 = 2;

/// Blocks with a larger squared error try two colors, whose 4 bits alone cost about half of this.
const TWO_COLOR_ERROR_THRESHOLD: u16 = 2000;

/// An encoding of each block's color.
struct EncodedColor<S: Simd> {
    words: HalfBlock<S>,
    /// The squared error, saturating.
    error: U16Lanes<S>,
}

#[inline(never)]
pub fn encode_rgb<S: Simd>(simd: S, group: &BlockGroup, planes: &mut Planes<S>, output: &mut [u8]) {
    outlined!(simd, {
        group.load::<S, 3>(simd, planes);
        let color = encode_color(simd, planes);
        group.store::<S, 4>(&BlockWriter::from_halves(color, color), ALL_LANES, output);
    })
}

#[inline(never)]
pub fn encode_rgba<S: Simd>(
    simd: S,
    group: &BlockGroup,
    cutoff: Option<Cutoff>,
    planes: &mut Planes<S>,
    output: &mut [u8],
) {
    outlined!(simd, {
        group.load::<S, 4>(simd, planes);
        let alpha = eac::encode_channel(simd, &planes[3], cutoff);
        let color = encode_color(simd, planes);
        group.store::<S, 8>(&BlockWriter::from_halves(alpha.bits, color), ALL_LANES, output);
    })
}

#[inline(never)]
fn encode_color<S: Simd>(simd: S, [planes @ .., _]: &Planes<S>) -> HalfBlock<S> {
    outlined!(simd, {
        let mut luma = planes[0];
        for i in 0..16 {
            luma[i] += planes[1][i] + planes[2][i];
        }
        let mut best = halves::encode(planes, &luma);
        best.keep_better(&planar::encode(planes), Mask::splat(simd, true));
        let has_large_error = best.error.simd_gt(TWO_COLOR_ERROR_THRESHOLD);
        if has_large_error.any_true() {
            best.keep_better(&two_colors::encode(planes, &luma), has_large_error);
        }
        for word in &mut best.words {
            *word = word.swap_bytes();
        }
        best.words
    })
}

impl<S: Simd> EncodedColor<S> {
    /// Takes the blocks of `other` that are `allowed` and have a smaller error.
    #[inline(always)]
    fn keep_better(&mut self, other: &Self, allowed: Mask<S>) {
        let is_better = allowed & other.error.simd_lt(self.error);
        for i in 0..4 {
            self.words[i] = is_better.select(other.words[i], self.words[i]);
        }
        self.error = is_better.select(other.error, self.error);
    }
}

/// Collects the 2-bit index of each texel, and the error of the color that it selects.
struct IndexWriter<S: Simd> {
    /// The high bits and the low bits, with the texels listed by column.
    words: [I16Lanes<S>; 2],
    error: U16Lanes<S>,
}

impl<S: Simd> IndexWriter<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { words: [I16Lanes::splat(simd, 0); 2], error: U16Lanes::splat(simd, 0) }
    }

    /// Gives `texel` the index `[high bit, low bit]`, which decodes to `base + modifier`.
    #[inline(always)]
    fn write(
        &mut self,
        planes: &ColorPlanes<S>,
        texel: usize,
        index: [Mask<S>; 2],
        base: &[I16Lanes<S>; 3],
        modifier: I16Lanes<S>,
    ) {
        let bit = (1_u16 << (texel % 4 * 4 + texel / 4)).cast_signed();
        for k in 0..2 {
            self.words[k] |= index[k].to_vector() & bit;
        }
        for c in 0..3 {
            let decoded = (base[c] + modifier).max(0).min(255);
            self.error = add_square(self.error, decoded - planes[c][texel]);
        }
    }

    #[inline(always)]
    fn finish(self, [first, second]: [I16Lanes<S>; 2]) -> EncodedColor<S> {
        EncodedColor { words: [first, second, self.words[0], self.words[1]], error: self.error }
    }
}

// The differential mode reads each of the first three bytes as a 5-bit base and a 3-bit signed
// offset. The first byte whose sum leaves `0..=31` selects another mode.

/// Sets the free top bit of `byte` so that its sum stays in range.
#[inline(always)]
fn prevent_overflow<S: Simd>(byte: I16Lanes<S>) -> I16Lanes<S> {
    byte | (byte & 4) << 5
}

/// A byte that holds the four bits of `value` as `xxxvvxvv`, and whose sum is out of range.
#[inline(always)]
fn force_overflow<S: Simd>(value: I16Lanes<S>) -> I16Lanes<S> {
    let (high, low) = (value >> 2, value & 3);
    high << 3 | low | select((high + low).simd_lt(4), 0x04, 0xe0)
}
