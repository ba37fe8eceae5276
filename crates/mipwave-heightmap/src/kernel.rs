//! The interface that each block format's SIMD decoder implements.

use fearless_simd::{prelude::*, u32x8};

use crate::Extent;
use crate::format::Block;

/// The largest [`batch_len`] of any instruction set.
pub(crate) const MAX_BATCH_LEN: usize = 16;

/// The number of blocks that a kernel decodes at once: one for each lane of a native vector.
#[inline(always)]
pub(crate) const fn batch_len<S: Simd>() -> usize {
    S::f32s::LEN
}

/// The decoder of one block format.
pub(crate) trait Kernel: Copy {
    const BLOCK_EXTENT: Extent;

    /// Working memory for one batch, reused for a whole rectangle.
    type Scratch: Default;

    /// Decodes up to [`batch_len`] horizontally adjacent blocks into `out`, whose rows are `pitch`
    /// samples apart. `out` must be wide enough for a full batch; unused columns are unspecified.
    fn decode_batch<S: Simd>(
        self,
        simd: S,
        blocks: &[Block],
        scratch: &mut Self::Scratch,
        out: &mut [f32],
        pitch: usize,
    );

    /// Decodes sample (`x`, `y`) of `block`.
    fn decode_sample<S: Simd>(self, simd: S, block: &Block, x: usize, y: usize) -> f32;
}

/// The eight nibbles of `word`, least significant first.
#[inline(always)]
pub(crate) fn unpack_nibbles<S: Simd>(simd: S, word: u32) -> u32x8<S> {
    (u32x8::splat(simd, word) >> u32x8::load_array(simd, [0, 4, 8, 12, 16, 20, 24, 28])) & 15
}
