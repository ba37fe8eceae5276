//! The geometry of a block, and the orders in which its values are coded.

use std::array::from_fn;

/// The columns of a block.
pub const BLOCK_WIDTH: usize = 16;
/// The lines of a block.
pub const BLOCK_HEIGHT: usize = 2;
/// The values in a block.
pub const BLOCK_LEN: usize = BLOCK_WIDTH * BLOCK_HEIGHT;

/// The most blocks that a section can span, so that its symbols have 32-bit offsets.
pub const MAX_BLOCK_COUNT: usize = 1 << 25;

/// The values of a block in [`ScanOrder`].
pub type Block = [i16; BLOCK_LEN];

/// The order in which a block's values are coded. Consecutive values share a symbol, so the best
/// order pairs the neighbors that correlate most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScanOrder {
    /// Column by column, which pairs vertical neighbors.
    #[default]
    ColumnMajor,
    /// Row-major within each 2x2 tile, which pairs horizontal neighbors.
    ZOrder,
}

impl ScanOrder {
    /// Reorders the two lines of a block.
    #[inline(always)]
    pub fn scan<T: Copy>(self, lines: &[[T; BLOCK_WIDTH]; BLOCK_HEIGHT]) -> [T; BLOCK_LEN] {
        // Without this barrier, LLVM propagates the shuffle into the code that computes `lines`,
        // which slows down the many blocks that are never scanned.
        let lines = std::hint::black_box(lines);
        let get = |index: usize| lines[index % BLOCK_HEIGHT][index / BLOCK_HEIGHT];
        // With a constant order in each arm, the copy compiles to shuffles.
        match self {
            Self::ColumnMajor => from_fn(get),
            Self::ZOrder => from_fn(|index| get(Self::ZOrder.permute(index))),
        }
    }

    /// The inverse of [`scan`](Self::scan).
    #[inline(always)]
    pub fn unscan<T: Copy>(self, block: &[T; BLOCK_LEN]) -> [[T; BLOCK_WIDTH]; BLOCK_HEIGHT] {
        // The barrier keeps the shuffle apart from the code that computes `block`, as in `scan`.
        let block = std::hint::black_box(block);
        match self {
            Self::ColumnMajor => [from_fn(|x| block[2 * x]), from_fn(|x| block[2 * x + 1])],
            Self::ZOrder => [
                from_fn(|x| block[Self::ZOrder.permute(2 * x)]),
                from_fn(|x| block[Self::ZOrder.permute(2 * x + 1)]),
            ],
        }
    }

    /// Where the value at `row_major_index` of a block's lines lies in this order.
    #[inline(always)]
    pub(crate) const fn to_scan_index(self, row_major_index: usize) -> usize {
        self.permute(row_major_index % BLOCK_WIDTH * BLOCK_HEIGHT + row_major_index / BLOCK_WIDTH)
    }

    /// Maps a column-major index to this order. It is its own inverse.
    #[inline(always)]
    const fn permute(self, index: usize) -> usize {
        match self {
            Self::ColumnMajor => index,
            Self::ZOrder => index & !3 | (index & 1) << 1 | (index & 2) >> 1,
        }
    }
}
