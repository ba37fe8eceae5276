//! An encoding of each block in a group, to be compared with others by its error.

use fearless_simd::prelude::*;

use crate::block_writer::BlockWriter;
use crate::lanes::{Mask, U16Lanes};

/// The bits of each block, and their error.
pub struct Candidate<S: Simd> {
    pub bits: BlockWriter<S>,
    /// The squared error, saturating. It is `u16::MAX` if an alpha constraint is violated.
    pub error: U16Lanes<S>,
}

impl<S: Simd> Candidate<S> {
    /// Blocks that no other candidate loses to.
    #[inline(always)]
    pub fn invalid(simd: S) -> Self {
        Self { bits: BlockWriter::new(simd), error: U16Lanes::splat(simd, u16::MAX) }
    }

    /// Blocks that meet the alpha constraints, and so replace invalid ones at any `error`.
    #[inline(always)]
    pub fn valid(bits: BlockWriter<S>, error: U16Lanes<S>) -> Self {
        Self { bits, error: error.min(u16::MAX - 1) }
    }

    /// Blocks that no other mode improves.
    #[inline(always)]
    pub fn optimal(bits: BlockWriter<S>) -> Self {
        Self { error: U16Lanes::splat(bits.words[0].simd, 0), bits }
    }

    /// Takes the blocks of `other` in the lanes of `mask`.
    #[inline(always)]
    pub fn replace_where(&mut self, mask: Mask<S>, other: &Self) {
        self.bits.replace_where(mask, &other.bits);
        self.error = mask.select(other.error, self.error);
    }
}
