//! The peak signal-to-noise ratio of 8-bit values.

/// The PSNR in decibels of 8-bit values with mean squared error `mse`. Infinite if `mse` is 0.
///
/// The result is the same on every platform, so an encoder may base decisions on it.
pub fn mse_to_psnr(mse: f64) -> f64 {
    10.0 * libm::log10(255.0 * 255.0 / mse)
}

/// An accumulator of squared differences between pairs of 8-bit values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SquaredError {
    /// The sum of the squared differences.
    pub sum: u64,
    /// The number of pairs.
    pub count: u64,
}

impl SquaredError {
    /// Compares `expected` with `actual` value by value, up to the shorter length.
    pub fn measure(expected: &[u8], actual: &[u8]) -> Self {
        expected.iter().copied().zip(actual.iter().copied()).collect()
    }

    /// The PSNR in decibels. Infinite if no pair differs.
    pub fn psnr(self) -> f64 {
        mse_to_psnr(self.sum as f64 / self.count.max(1) as f64)
    }
}

impl FromIterator<(u8, u8)> for SquaredError {
    fn from_iter<I: IntoIterator<Item = (u8, u8)>>(pairs: I) -> Self {
        pairs.into_iter().fold(Self::default(), |Self { sum, count }, (expected, actual)| Self {
            sum: sum + u64::from(expected.abs_diff(actual)).pow(2),
            count: count + 1,
        })
    }
}
