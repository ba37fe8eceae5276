//! The SSIMULACRA2 perceptual metric.

use anyhow::Result;
use mipwave_types::{Extent, Image};
use ssimulacra2::{ColorPrimaries, Rgb, TransferCharacteristic, compute_frame_ssimulacra2};

/// Scores the color channels, ignoring alpha. Results are cached by the texels of both images.
pub fn compute_score(source: &Image, decoded: &Image) -> Result<f64> {
    let text = peers::get_or_compute("ssimulacra2 0.5", &[source, decoded], || {
        let score = compute_frame_ssimulacra2(to_frame(source)?, to_frame(decoded)?)?;
        Ok(score.to_string().into_bytes())
    })?;
    Ok(str::from_utf8(&text)?.parse()?)
}

fn to_frame(image: &Image) -> Result<Rgb> {
    let Extent { width, height } = image.extent();
    let to_floats = |&[r, g, b, _]: &[u8; 4]| [r, g, b].map(|value| f32::from(value) / 255.0);
    Ok(Rgb::new(
        image.to_rgba().iter().map(to_floats).collect(),
        width as usize,
        height as usize,
        TransferCharacteristic::SRGB,
        ColorPrimaries::BT709,
    )?)
}
