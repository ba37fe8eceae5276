//! The per-block options that extend the coefficient coder's 16-bit values to 32-bit residuals.

use mipwave_coefficients::{BLOCK_HEIGHT, BLOCK_WIDTH};

use crate::planes::{BAND_SIZE, Planes};

const SHIFT_MASK: i16 = 31;
const EXACT_FLAG: i16 = 32;

/// The most blocks in a tile's three bands.
pub const MAX_BLOCK_COUNT: usize = 3 * (BAND_SIZE / BLOCK_WIDTH) * (BAND_SIZE / BLOCK_HEIGHT);

/// The residuals of one row of blocks.
pub type ResidualRows = [[i32; BAND_SIZE]; BLOCK_HEIGHT];

/// The columns and rows of blocks in each band.
pub fn count_blocks(planes: &Planes) -> [usize; 2] {
    [planes.width.div_ceil(BLOCK_WIDTH), planes.height.div_ceil(BLOCK_HEIGHT)]
}

/// How a block's values become residuals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlockMode {
    /// The number of low bits of each residual that are stored without entropy coding.
    pub shift: u32,
    /// Whether the quantizer step is 1. Edits use it to reproduce codes exactly.
    pub is_exact: bool,
}

impl BlockMode {
    pub fn from_value(value: i16) -> Option<Self> {
        let mode = Self { shift: (value & SHIFT_MASK) as u32, is_exact: value & EXACT_FLAG != 0 };
        (value & !(SHIFT_MASK | EXACT_FLAG) == 0).then_some(mode)
    }

    #[cfg(feature = "encoder")]
    pub fn to_value(self) -> i16 {
        self.shift as i16 | if self.is_exact { EXACT_FLAG } else { 0 }
    }

    /// The offset that centers the high parts on zero.
    pub fn bias(self) -> i32 {
        (1u32 << self.shift >> 1) as i32
    }
}
