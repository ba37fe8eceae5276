//! The contrast and brightness of a texture's finest detail.

use super::tile::Tile;

/// The fraction of the detail's energy that may lie in coefficients too small to be coded.
const MAX_LOST_ENERGY: f32 = 0.1;

/// A color texture whose brightest values are below this is dark. Exposure may raise it to any
/// brightness, so its step shrinks with it.
const MIN_BRIGHT_VALUE: f32 = 110.0;

/// Histograms over the sampled tiles that are not constant.
pub struct Contrast {
    /// The energy of the coefficients with each squared magnitude, in quarters. The last bin also has
    /// every larger one.
    energies: Vec<u64>,
    /// The number of tiles with each maximum value.
    max_value_counts: [u64; 256],
}

impl Contrast {
    pub(super) fn new() -> Self {
        Self { energies: vec![0; 1024], max_value_counts: [0; 256] }
    }

    pub(super) fn add_tile(&mut self, tile: &Tile) {
        let mut energies = [0; 12];
        for subbands in &tile.coefficients[..tile.color_planes().len()] {
            for (energy, &coefficient) in energies.iter_mut().zip(subbands.as_flattened()) {
                *energy += i32::from(coefficient).pow(2);
            }
        }
        let last_bin = self.energies.len() - 1;
        for energy in energies {
            self.energies[last_bin.min(energy as usize)] += energy as u64;
        }
        self.max_value_counts[usize::from(tile.find_max_value())] += 1;
    }

    /// The magnitude of the smallest orthonormal coefficient that must survive quantization, as a
    /// vector over the color planes. It is infinite if only large coefficients matter.
    pub fn find_min_magnitude(&self) -> f32 {
        match find_quantile(&self.energies, MAX_LOST_ENERGY) {
            Some(bin) if bin + 1 < self.energies.len() => (bin as f32 / 4.0).sqrt(),
            _ => f32::INFINITY,
        }
    }

    /// The factor for the step of a color texture: 1 unless it is dark.
    pub fn compute_brightness_scale(&self) -> f32 {
        let brightest = find_quantile(&self.max_value_counts, 0.99).unwrap_or(u8::MAX.into());
        let ratio = (brightest as f32 / MIN_BRIGHT_VALUE).min(1.0);
        ratio * ratio.sqrt()
    }
}

/// The first bin at which the cumulative sum exceeds `fraction` of the total.
fn find_quantile(histogram: &[u64], fraction: f32) -> Option<usize> {
    let limit = histogram.iter().sum::<u64>() as f64 * f64::from(fraction);
    let mut sum = 0;
    histogram.iter().position(|&count| {
        sum += count;
        sum as f64 > limit
    })
}
