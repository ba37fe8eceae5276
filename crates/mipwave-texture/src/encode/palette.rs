//! Fits a *palette*, a quantizer with a limited number of levels, by Lloyd's algorithm.

use super::reconstruction::{CentroidStats, ReconstructionLevels};

const LLOYD_ITERATIONS: usize = 24;

pub struct Palette {
    /// The factor by which the quantizer steps grow.
    pub step_scale: f32,
    pub levels: ReconstructionLevels,
}

/// A histogram of residual magnitudes from half a step up, in logarithmic bins about 3% wide.
#[derive(Clone)]
pub struct MagnitudeHistogram {
    counts: Vec<u64>,
}

impl MagnitudeHistogram {
    /// A bin is a float's exponent and its top 5 mantissa bits.
    const BIN_SHIFT: u32 = 18;
    const FIRST_BIN: u32 = 0.5f32.to_bits() >> Self::BIN_SHIFT;

    pub fn new() -> Self {
        Self { counts: vec![0; 16 * 32] }
    }

    pub fn add(&mut self, residual: f32) {
        if let Some(bin) =
            (residual.abs().to_bits() >> Self::BIN_SHIFT).checked_sub(Self::FIRST_BIN)
        {
            let last_bin = self.counts.len() - 1;
            self.counts[last_bin.min(bin as usize)] += 1;
        }
    }

    /// The center and count of each nonempty bin.
    fn bins(&self) -> impl Iterator<Item = (f32, u64)> {
        let get_center = |bin: u32| f32::from_bits((2 * bin + 1) << (Self::BIN_SHIFT - 1));
        (Self::FIRST_BIN..)
            .map(get_center)
            .zip(self.counts.iter().copied())
            .filter(|&(_, count)| count > 0)
    }

    /// The palette with the least squared error among those with indices up to `max_index`.
    pub fn fit_palette(&self, max_index: i16) -> Palette {
        let uniform = Palette { step_scale: 1.0, levels: ReconstructionLevels::UNIFORM };
        let full_range_scale =
            self.bins().last().map_or(0.0, |(center, _)| center) / f32::from(max_index);
        if full_range_scale <= 1.0 {
            return uniform;
        }
        let candidates = [1.0, 0.8, 0.6, 0.45, 0.3, 0.2, 0.1].map(|fraction| {
            let step_scale = (full_range_scale * fraction).max(1.0);
            let mut palette = Palette { step_scale, levels: ReconstructionLevels::UNIFORM };
            for _ in 0..LLOYD_ITERATIONS {
                let (centroids, _) = self.assign_bins(&palette, max_index);
                palette.levels = ReconstructionLevels::new(centroids.update_centroids(0.0));
            }
            (self.assign_bins(&palette, max_index).1, palette)
        });
        candidates
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(uniform, |(_, palette)| palette)
    }

    /// Assigns each bin to its nearest level. Returns the centroids and the squared error.
    fn assign_bins(
        &self,
        Palette { step_scale, levels }: &Palette,
        max_index: i16,
    ) -> (CentroidStats, f64) {
        let mut centroids = CentroidStats::default();
        let mut squared_error = 0.0;
        for (center, count) in self.bins() {
            let magnitude = center / step_scale;
            let lower = levels.lower_level_index(magnitude, max_index);
            let nearest =
                lower + i16::from(2.0 * magnitude > levels.get(lower) + levels.get(lower + 1));
            centroids.add(magnitude, nearest, count);
            let error = f64::from((magnitude - levels.get(nearest)) * step_scale);
            squared_error += error * error * count as f64;
        }
        (centroids, squared_error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fitted_levels_beat_the_best_uniform_quantizer() {
        // A heavy-tailed distribution, as real residuals have.
        let mut histogram = MagnitudeHistogram::new();
        (1..50_000).for_each(|rank| histogram.add(300.0 / (rank as f32).powf(0.55)));
        for max_index in [2, 4, 8, 16] {
            let fitted_error =
                histogram.assign_bins(&histogram.fit_palette(max_index), max_index).1;
            let uniform_errors = (4..1200).map(|quarters| {
                let palette = Palette {
                    step_scale: quarters as f32 / 4.0,
                    levels: ReconstructionLevels::UNIFORM,
                };
                histogram.assign_bins(&palette, max_index).1
            });
            assert!(
                fitted_error < 0.9 * uniform_errors.fold(f64::MAX, f64::min),
                "{} levels",
                2 * max_index + 1
            );
        }
    }
}
