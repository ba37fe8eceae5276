//! Packs fields into blocks, lowest bit first.

use fearless_simd::prelude::*;

use crate::lanes::{I16Lanes, Mask, Plane, splat};

/// 64 bits for each block.
pub type HalfBlock<S> = [I16Lanes<S>; 4];

/// Up to 128 bits for each block. All lanes share one layout, so positions fold to constants.
#[derive(Clone, Copy)]
pub struct BlockWriter<S: Simd> {
    pub words: [I16Lanes<S>; 8],
    len: u32,
}

impl<S: Simd> BlockWriter<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { words: [splat(simd, 0); 8], len: 0 }
    }

    /// Appends `value`, which must fit in `width` bits.
    #[inline(always)]
    pub fn write(&mut self, value: I16Lanes<S>, width: u32) {
        let (word, shift) = (self.len as usize / 16, self.len % 16);
        self.words[word] |= value << shift;
        if shift + width > 16 {
            self.words[word + 1] |= (value.cast_unsigned() >> (16 - shift)).cast_signed();
        }
        self.len += width;
    }

    /// Appends 16 indices of `width` bits, except that the first takes `first` and the last `last`.
    #[inline(always)]
    pub fn write_indices(&mut self, indices: &Plane<S>, [first, width, last]: [u32; 3]) {
        let (rows, _) = indices.as_chunks();
        self.write_index_row(&rows[0], [first, width, width]);
        self.write_index_row(&rows[1], [width; 3]);
        self.write_index_row(&rows[2], [width; 3]);
        self.write_index_row(&rows[3], [width, width, last]);
    }

    #[inline(always)]
    fn write_index_row(
        &mut self,
        &[a, b, c, d]: &[I16Lanes<S>; 4],
        [first, width, last]: [u32; 3],
    ) {
        let row = a | (b | (c | d << width) << width) << first;
        self.write(row, first + 2 * width + last);
    }

    /// The number of bits that have been written.
    #[inline(always)]
    pub fn bit_count(&self) -> u32 {
        self.len
    }

    /// A block of two 64-bit halves.
    #[inline(always)]
    pub fn from_halves([a, b, c, d]: HalfBlock<S>, [e, f, g, h]: HalfBlock<S>) -> Self {
        Self { words: [a, b, c, d, e, f, g, h], len: 128 }
    }

    /// The first 64 bits.
    #[inline(always)]
    pub fn first_half(&self) -> HalfBlock<S> {
        let [a, b, c, d, ..] = self.words;
        [a, b, c, d]
    }

    /// Takes the blocks of `other` in the lanes of `mask`.
    #[inline(always)]
    pub fn replace_where(&mut self, mask: Mask<S>, other: &Self) {
        for i in 0..8 {
            self.words[i] = mask.select(other.words[i], self.words[i]);
        }
    }
}
