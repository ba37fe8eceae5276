//! The mapping between heights and the integer codes that tiles hold.

/// Maps heights to 32-bit codes, and limits the error of a decoded code.
///
/// Rounding to a code and the `tolerance` together keep a height within
/// `(tolerance + 0.5) / scale`, apart from `f32` rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantizer {
    /// Codes per meter. If it is 0, a code is the height's bit pattern, reordered to sort as an
    /// integer, and the other fields are 0.
    pub scale: f32,
    /// The height of code 0.
    pub offset: f32,
    /// The largest difference between a code and its reconstruction: at most 127.
    pub tolerance: u8,
    /// Codes up to this magnitude all decode to `offset`. Set to `tolerance`, it makes a sea exact.
    pub dead_zone: u8,
}

impl Quantizer {
    /// Stores every `f32` exactly.
    pub const FLOAT_BITS: Self = Self { scale: 0.0, offset: 0.0, tolerance: 0, dead_zone: 0 };

    /// The quantizer step of the prediction residuals, in codes.
    pub fn step(self) -> i32 {
        2 * i32::from(self.tolerance) + 1
    }

    /// The height that `code` stands for.
    #[inline(always)]
    pub fn to_height(self, code: i32) -> f32 {
        if self.scale == 0.0 {
            return f32::from_bits(reorder_bits(code) as u32);
        }
        let dead_zone = i32::from(self.dead_zone);
        (code - code.max(-dead_zone).min(dead_zone)) as f32 / self.scale + self.offset
    }

    /// The code nearest to `height`, for which [`can_represent`](Self::can_represent) must hold.
    #[inline(always)]
    pub fn to_code(self, height: f32) -> i32 {
        if self.scale == 0.0 {
            return reorder_bits(height.to_bits() as i32);
        }
        // Adding 1.5 * 2^52 rounds to an integer in the low bits. Unlike a saturating cast, it
        // vectorizes.
        const ROUNDING_BIAS: f64 = (3u64 << 51) as f64;
        let code = (self.scale_height(height) + ROUNDING_BIAS).to_bits() as i32;
        let sign = i32::from(code > 0) - i32::from(code < 0);
        code.wrapping_add(sign * i32::from(self.dead_zone))
    }

    // The slice forms take `self` by value, as a captured reference keeps a loop from vectorizing.
    #[inline(always)]
    pub(crate) fn to_heights(self, codes: &[i32], heights: &mut [f32]) {
        for (height, &code) in heights.iter_mut().zip(codes) {
            *height = self.to_height(code);
        }
    }

    /// Writes `hole_code` for each NaN, and returns whether there was one.
    #[cfg(feature = "encoder")]
    #[inline(always)]
    pub(crate) fn to_codes(self, heights: &[f32], hole_code: i32, codes: &mut [i32]) -> bool {
        for (code, &height) in codes.iter_mut().zip(heights) {
            let ground_code = self.to_code(height);
            *code = if height.is_nan() { hole_code } else { ground_code };
        }
        heights.iter().fold(false, |any, height| any | height.is_nan())
    }

    /// Whether the finite `height` lies within the range of the codes.
    pub fn can_represent(self, height: f32) -> bool {
        self.scale_height(height).abs() <= f64::from(1 << 30)
    }

    #[inline(always)]
    fn scale_height(self, height: f32) -> f64 {
        (f64::from(height) - f64::from(self.offset)) * f64::from(self.scale)
    }

    pub(crate) fn is_valid(self) -> bool {
        let is_linear = self.scale.is_normal() && self.scale > 0.0 && self.offset.is_finite();
        self == Self::FLOAT_BITS
            || is_linear && self.tolerance <= 127 && self.dead_zone <= self.tolerance
    }
}

/// Converts between sign-magnitude and two's complement order. It is its own inverse.
#[inline(always)]
fn reorder_bits(bits: i32) -> i32 {
    bits ^ (bits >> 31 & i32::MAX)
}
