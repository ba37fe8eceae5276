//! How a block's quantization indices become residuals: its prediction, transform and step.

use super::grid::VERTICAL_SUBBAND;

/// A Hadamard transform of a block's indices. Each is its own inverse, up to a factor of its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transform {
    Identity,
    /// Of the 2 values in each column.
    Columns,
    /// Of each 8 consecutive values of a line.
    Lines,
}

impl Transform {
    /// Divides `step` by the transform's gain, which is the square root of its length.
    #[inline(always)]
    pub fn scale_step(self, step: i16) -> i16 {
        let factor_q8 = [256, 181, 91][self as usize];
        (((i32::from(step) * factor_q8 + 128) >> 8) as i16).max(1)
    }
}

/// A block's mode, numbered from the most common one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockMode(pub u16);

impl BlockMode {
    /// The only mode that applies the level's reconstruction offsets.
    pub const PLAIN: Self = Self(0);
    /// The mode of a block without indices.
    pub const COPY: Self = Self(1);
    /// The modes from this one on use the level's fine steps.
    pub const FIRST_FINE: Self = Self(6);

    /// From a value of the mode list. The values 0, 1, -1, 2, -2 and so on have the shortest codes.
    #[inline(always)]
    pub fn from_value(value: i16) -> Self {
        Self(value.unsigned_abs().wrapping_mul(2).wrapping_sub((value > 0).into()))
    }

    #[inline(always)]
    pub fn to_value(self) -> i16 {
        let magnitude = self.0.div_ceil(2) as i16;
        if self.0 % 2 == 1 { magnitude } else { -magnitude }
    }

    /// Whether the nearest values of a neighboring block are added: of the previous block in the
    /// vertical subband, and of the one above in the others. That is where a straight edge continues.
    #[inline(always)]
    pub fn is_predicted(self) -> bool {
        self.0 % 2 == 1
    }

    /// The transform along the edges that `subband` responds to comes before the one across them.
    #[inline(always)]
    pub fn transform(self, subband: usize) -> Transform {
        match (self.0 / 2 % 3, subband == VERTICAL_SUBBAND) {
            (0, _) => Transform::Identity,
            (1, false) | (2, true) => Transform::Columns,
            _ => Transform::Lines,
        }
    }

    #[inline(always)]
    pub fn is_fine(self) -> bool {
        self.0 >= Self::FIRST_FINE.0
    }
}
