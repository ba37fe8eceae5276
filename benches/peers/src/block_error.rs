//! The PSNR of an image in a GPU format, as a GPU would sample it.

use anyhow::Result;
use mipwave_types::{Format, Image, SquaredError};

/// Replaces the infinite PSNR of an exact result, so that means stay finite.
const MAX_PSNR_DB: f64 = 70.0;

/// The PSNR of `encoded` against `source`, over the first `channel_count` channels of RGBA.
pub fn measure_psnr(
    source: &Image,
    format: Format,
    encoded: &[u8],
    channel_count: usize,
) -> Result<f64> {
    let decoded = mipwave_blocks::decode(format, source.extent(), encoded)?;
    let error: SquaredError = (source.to_rgba().iter().zip(decoded))
        .flat_map(|(&expected, actual)| expected.into_iter().zip(actual).take(channel_count))
        .collect();
    Ok(error.psnr().min(MAX_PSNR_DB))
}
