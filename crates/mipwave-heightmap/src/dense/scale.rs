//! The fixed-point scale that converts a block's integers to heights.

/// A block sums its terms as integers from -2²⁷ to 2²⁷, the scale's span. A height is then
/// `(centre + (sum >> shift)) * 2^(exponent - 127)`: below 2²⁴ units, so exact in an `f32`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FixedPointScale {
    pub center: i32,
    pub shift: u8,
    pub exponent: u8,
}

impl FixedPointScale {
    pub const MIN_SHIFT: u8 = 4;
    pub const MAX_SHIFT: u8 = 20;
    /// Keeps the encoder's scale factors within the range of `f32`.
    pub const MIN_EXPONENT: u8 = 32;

    /// The scale of a block that has its own `exponent`, as it lies outside its map's scale.
    pub fn for_block(exponent: u8) -> Self {
        Self { center: 0, shift: Self::MIN_SHIFT, exponent }
    }

    /// The smallest difference between two heights.
    #[inline(always)]
    pub fn unit(self) -> f32 {
        f32::from_bits(u32::from(self.exponent) << 23)
    }

    /// The base-2 logarithm of the height difference between consecutive sums.
    #[cfg(feature = "encoder")]
    #[inline(always)]
    pub fn sum_unit_log2(self) -> i32 {
        i32::from(self.exponent) - 127 - i32::from(self.shift)
    }

    /// The height for `sum`, which includes the rounding bias.
    #[inline(always)]
    pub fn to_height(self, sum: i32) -> f32 {
        (self.center + (sum >> self.shift)) as f32 * self.unit()
    }

    /// The name and value of the first field that the specification does not allow.
    pub fn find_invalid_field(self) -> Option<(&'static str, i32)> {
        if !(Self::MIN_SHIFT..=Self::MAX_SHIFT).contains(&self.shift) {
            Some(("shift", self.shift.into()))
        } else if !(Self::MIN_EXPONENT..u8::MAX).contains(&self.exponent) {
            Some(("exponent", self.exponent.into()))
        } else if self.center.unsigned_abs() + (1 << (28 - self.shift)) > 1 << 24 {
            Some(("centre", self.center))
        } else {
            None
        }
    }
}
