//! Block classes, and how each packs values into 8-bit symbols.

use std::ops::Range;

use crate::block::BLOCK_LEN;

/// The number of class indices. Index 0 is reserved for tokens that have no block.
pub const CLASS_COUNT: usize = 32;

/// The class whose blocks have no symbols, in a section with empty blocks. Its built-in code is for
/// straight edges, which a codec that predicts blocks from their neighbors needs least.
pub const EMPTY_CLASS: usize = 4;

/// Selects a block's [`Packing`] and Huffman code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(pub(crate) u8);

impl Class {
    /// The index of the class, and of its built-in code: in `1..CLASS_COUNT`.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// How blocks of this class pack their values.
    #[inline(always)]
    pub fn packing(self) -> Packing {
        Packing::for_class(self.index())
    }
}

/// How many values share a symbol, as two's complement fields from the lowest bits up.
///
/// A field's minimum is an escape: it stands for the next value in the section's escape list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// Four fields of 2 bits.
    Quads = 4,
    /// Two fields of 4 bits.
    Pairs = 2,
    /// One field of 8 bits.
    Singles = 1,
}

impl Packing {
    /// The indices of the classes with this packing.
    #[inline(always)]
    pub const fn class_indices(self) -> Range<usize> {
        match self {
            Self::Quads => 1..8,
            Self::Pairs => 8..24,
            Self::Singles => 24..CLASS_COUNT,
        }
    }

    /// The number of values in a symbol.
    #[inline(always)]
    pub const fn values_per_symbol(self) -> usize {
        self as usize
    }

    /// The number of symbols in a block.
    #[inline(always)]
    pub const fn symbols_per_block(self) -> usize {
        BLOCK_LEN / self.values_per_symbol()
    }

    #[inline]
    pub(crate) const fn for_class(index: usize) -> Self {
        match index {
            _ if index < Self::Quads.class_indices().end => Self::Quads,
            _ if index < Self::Pairs.class_indices().end => Self::Pairs,
            _ => Self::Singles,
        }
    }
}
