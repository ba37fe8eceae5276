//! The result of encoding.

/// An encoded file, with statistics of its loss.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Encoded {
    /// The `.mwt` file.
    pub bytes: Vec<u8>,
    /// The PSNR of the decoded mip 0 over all of the source's channels, in decibels. It is
    /// infinite if mip 0 is exact.
    pub psnr: f32,
    /// The number of coefficients whose quantized value is not 0.
    pub nonzero_coefficient_count: u64,
    /// The number of otherwise nonzero coefficients that the [`Threshold`](crate::Threshold) zeroed.
    pub zeroed_coefficient_count: u64,
    /// Whether a normal's Z decodes with the wrong sign in some mip.
    pub(super) has_z_sign_error: bool,
}
