//! The token walk, which visits a section's nonzero blocks in order of position.

use branches::mark_unlikely;
use fearless_simd::Simd;

use super::symbols::{SymbolBuffers, SymbolRuns};
use super::unpack::PackedBlock;
use crate::block::MAX_BLOCK_COUNT;
use crate::error::Error;
use crate::token::{LONG_GAP, Token};

/// Reads the nonzero blocks of a section.
pub struct SectionReader<'a> {
    runs: SymbolRuns<'a>,
    /// The position after the last token, relative to the first block of the next
    /// [`read_blocks`](Self::read_blocks). It is at most 0, so it wraps.
    position: u32,
}

impl<'a> SectionReader<'a> {
    /// Huffman-decodes a `section` that spans `block_count` blocks, into `buffers`.
    ///
    /// # Errors
    /// If the header, a code or a stream is invalid, or `buffers` cannot grow.
    ///
    /// # Panics
    /// If `block_count` exceeds [`MAX_BLOCK_COUNT`].
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        section: &'a [u8],
        block_count: usize,
        buffers: &'a mut SymbolBuffers,
    ) -> Result<Self, Error> {
        assert!(block_count <= MAX_BLOCK_COUNT, "a section cannot span {block_count} blocks");
        Ok(Self { runs: SymbolRuns::decode(simd, section, block_count, buffers)?, position: 0 })
    }

    /// Advances over the next `block_count` blocks, and calls `visit` for each nonzero one with
    /// its position among them. `visit` must [`unpack`](PackedBlock::unpack) the block.
    ///
    /// Mark the closure `#[inline(always)]`, so that it shares the caller's instruction set.
    ///
    /// # Errors
    /// The first error of `visit`.
    #[inline(always)]
    pub fn read_blocks(
        &mut self,
        block_count: usize,
        mut visit: impl FnMut(u32, PackedBlock<'_, 'a>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let SymbolRuns { mut tokens, mut long_gaps, symbols, ref mut cursors, ref mut escapes } =
            self.runs;
        let mut position = self.position;
        let end = block_count as u32;

        while let ([token, later_tokens @ ..], [long_gap, ..]) = (tokens, long_gaps) {
            let token = Token(*token);
            let is_long = token.gap() == LONG_GAP;
            let gap = u32::from(token.gap()) + u32::from(*long_gap) * u32::from(is_long);
            let block_position = position.wrapping_add(gap);
            if block_position >= end {
                break;
            }
            tokens = later_tokens;
            long_gaps = &long_gaps[usize::from(is_long)..];
            position = block_position;
            // Class 0 has no block. It only extends a gap beyond 262.
            if token.class_index() == 0 {
                mark_unlikely();
                continue;
            }
            position += 1;
            let cursor = &mut cursors[token.class_index()];
            visit(block_position, PackedBlock { cursor, symbols, escapes })?;
        }
        self.runs.tokens = tokens;
        self.runs.long_gaps = long_gaps;
        self.position = position.wrapping_sub(end);
        Ok(())
    }

    /// Checks that the blocks read have consumed the whole section.
    ///
    /// # Errors
    /// If a token or an escape is left.
    #[inline]
    pub fn finish(&self) -> Result<(), Error> {
        match (self.runs.tokens.len(), self.runs.escapes.remaining().len()) {
            (0, 0) => Ok(()),
            (0, len) => Err(Error::UnusedBytes { field: "escape list", len }),
            (count, _) => Err(Error::TokensOutOfRange { count }),
        }
    }
}
