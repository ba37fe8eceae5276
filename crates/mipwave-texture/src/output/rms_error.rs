//! Estimates a file's own loss, which tells the block encoders how much effort is useful.

use mipwave_container::Header;

use crate::description::Kind;
use crate::format::Metadata;

/// The RMS error over the quantizer step, at one bit a texel.
const ERROR_PER_STEP: f32 = 0.21;

/// From this rate on, no area of a texture is smooth enough to be coded more precisely than its step.
const MAX_BITS_PER_TEXEL: f32 = 6.0;

/// Larger errors count as this, so that blocks never add much to a texel that the file keeps close.
const MAX_RMS_ERROR: f32 = 5.0;

/// The RMS error of mip 0 in 8-bit values, up to [`MAX_RMS_ERROR`].
///
/// The error lies in the areas that have coefficients, so at one step its square is roughly
/// proportional to the file's size.
pub fn estimate_rms_error(header: &Header, metadata: &Metadata) -> f32 {
    // An object-space normal's Z can be near zero, so its blocks get full effort to keep that sign.
    if metadata.description.kind == Kind::Normal && metadata.description.samples_rgb {
        return 0.0;
    }
    let Some(level) = metadata.levels.first().filter(|_| !metadata.is_lossless) else { return 0.0 };
    let step = f32::from(level.steps[0]) / (1 << metadata.fraction_bits()) as f32;
    let extent = header.extent();
    let bits_per_texel =
        8.0 * header.file_len() as f32 / (extent.width as f32 * extent.height as f32);
    // Errors within a bound are about uniform, whatever the step.
    let max_error =
        metadata.max_error.map_or(MAX_RMS_ERROR, |bound| MAX_RMS_ERROR.min(f32::from(bound) / 2.0));
    (ERROR_PER_STEP * step * bits_per_texel.min(MAX_BITS_PER_TEXEL).sqrt()).min(max_error)
}
