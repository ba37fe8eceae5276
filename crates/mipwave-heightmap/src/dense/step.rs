//! The quantizer step of a dense block.

/// The number of power-of-two ranges that the steps cover.
pub(crate) const OCTAVE_COUNT: usize = 21;

/// The 6-bit code of a quantizer step, which is `mantissa << octave`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step(pub u8);

impl Step {
    /// The code that marks a constant block, which has no quantizer.
    pub const CONSTANT: Self = Self(3 * OCTAVE_COUNT as u8);
    #[cfg(feature = "encoder")]
    pub const COARSEST: Self = Self(Self::CONSTANT.0 - 1);

    #[inline(always)]
    pub fn octave(self) -> u32 {
        u32::from(self.0 / 3)
    }

    /// 3, 4 or 5.
    #[inline(always)]
    pub fn mantissa(self) -> u32 {
        u32::from(self.0 % 3 + 3)
    }

    /// The base-2 logarithm of the mean's quantizer step.
    #[inline(always)]
    pub fn mean_shift(self) -> u32 {
        4 + self.octave()
    }
}
