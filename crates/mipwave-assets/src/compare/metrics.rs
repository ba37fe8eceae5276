//! Measures of the difference between a reference mip and a decoded one.

use mipwave::texture::Cutoff;
use mipwave::types::SquaredError;
use ssimulacra2::{ColorPrimaries, Rgb, TransferCharacteristic, compute_frame_ssimulacra2};

use super::mip_pair::{MipPair, Rgba};
use super::sampling::{rebuild_z, to_component};

/// The working memory of SSIMULACRA2, which is the reason for `MAX_SSIMULACRA2_AREA`.
pub const SSIMULACRA2_BYTES_PER_TEXEL: u64 = 150;
pub const MAX_SSIMULACRA2_AREA: u64 = 4096 * 4096;
const DARK_BACKGROUND: f32 = 0.1;
const LIGHT_BACKGROUND: f32 = 0.9;

/// Angles between normals, in degrees.
#[derive(Clone, Copy)]
pub struct Angles {
    pub mean: f64,
    pub max: f64,
}

pub fn measure_psnr(pair: &MipPair, channels: &[usize]) -> f64 {
    pair.values(channels).collect::<SquaredError>().psnr()
}

pub fn measure_max_error(pair: &MipPair, channels: &[usize]) -> u8 {
    pair.values(channels).map(|(reference, decoded)| reference.abs_diff(decoded)).fold(0, u8::max)
}

/// The fraction of `texels` that pass the alpha test.
pub fn measure_coverage(texels: &[Rgba], cutoff: Cutoff) -> f64 {
    let passing_count = texels.iter().filter(|&&[.., alpha]| alpha >= cutoff.to_u8()).count();
    passing_count as f64 / texels.len() as f64
}

/// With `rebuilds_z`, blue is ignored.
pub fn measure_angles(pair: &MipPair, rebuilds_z: bool) -> Angles {
    let to_vector = |[r, g, b, _]: Rgba| {
        let z = if rebuilds_z { rebuild_z(r, g) } else { to_component(b) };
        [to_component(r), to_component(g), z]
    };
    let mut sum = 0.0;
    let mut max = 0.0;
    for (reference, decoded) in pair.texels() {
        let angle = angle_between(to_vector(reference), to_vector(decoded));
        sum += angle;
        max = angle.max(max);
    }
    Angles { mean: sum / pair.reference.len() as f64, max }
}

fn angle_between(a: [f64; 3], b: [f64; 3]) -> f64 {
    let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let cross = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
    dot(cross, cross).sqrt().atan2(dot(a, b)).to_degrees()
}

/// A transparent texture gets the worse of its scores over dark and over light gray.
pub fn measure_ssimulacra2(pair: &MipPair, is_transparent: bool) -> Option<f64> {
    if pair.extent.area() > MAX_SSIMULACRA2_AREA {
        return None;
    }
    let width = pair.extent.width as usize;
    let height = pair.extent.height as usize;
    let score_over = |background: Option<f32>| {
        let to_frame = |texels: &[Rgba]| {
            let colors = texels.iter().map(|&texel| composite(texel, background)).collect();
            Rgb::new(colors, width, height, TransferCharacteristic::SRGB, ColorPrimaries::BT709)
                .ok()
        };
        compute_frame_ssimulacra2(to_frame(&pair.reference)?, to_frame(&pair.decoded)?).ok()
    };
    if is_transparent {
        Some(score_over(Some(DARK_BACKGROUND))?.min(score_over(Some(LIGHT_BACKGROUND))?))
    } else {
        score_over(None)
    }
}

/// Blends `texel` over the gray `background`. Without one, alpha is ignored.
fn composite(texel: Rgba, background: Option<f32>) -> [f32; 3] {
    let [r, g, b, alpha] = texel.map(|value| f32::from(value) / 255.0);
    [r, g, b].map(|value| background.map_or(value, |gray| value * alpha + gray * (1.0 - alpha)))
}
