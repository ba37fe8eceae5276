//! Preserves alpha-test coverage: the fraction of a cutout's texels at or above its cutoff.

use super::area_filter::FloatTexel;
use super::filter_space::round_to_u8;
use crate::description::Cutoff;
use crate::texel::{ALPHA, Rgba};

pub struct Coverage {
    cutoff: u8,
    fraction: f64,
}

impl Coverage {
    pub fn measure(source: &[Rgba], cutoff: Cutoff) -> Self {
        let cutoff = cutoff.to_u8();
        Self { cutoff, fraction: count_passing(source, cutoff) as f64 / source.len() as f64 }
    }

    /// Rescales the alpha of `texels` so that the source's fraction of them passes, in the order
    /// of their `unrounded` alpha. Alphas of 0 and 255 are unchanged.
    pub fn restore(&self, unrounded: &[FloatTexel], texels: &mut [Rgba]) {
        let passing_count = (self.fraction * texels.len() as f64).round() as usize;
        if count_passing(texels, self.cutoff) == passing_count {
            return;
        }
        // Regular patterns have many equal alphas, so a hash of the index breaks ties.
        let get_rank = |index: usize| {
            (unrounded[index][ALPHA].to_bits(), (index as u32).wrapping_mul(0x9e37_79b9))
        };
        let first_passing = if passing_count > 0 {
            let mut ranks: Vec<_> = (0..texels.len()).map(get_rank).collect();
            *ranks.select_nth_unstable(texels.len() - passing_count).1
        } else {
            (1f32.to_bits(), u32::MAX)
        };

        let pivot = f32::from_bits(first_passing.0);
        let cutoff = f32::from(self.cutoff);
        let partial =
            texels.iter_mut().enumerate().filter(|(_, texel)| !matches!(texel[ALPHA], 0 | 255));
        for (index, texel) in partial {
            let alpha = unrounded[index][ALPHA];
            texel[ALPHA] = if get_rank(index) >= first_passing {
                round_to_u8(cutoff + (255.0 - cutoff) * (alpha - pivot) / (1.0 - pivot))
            } else {
                round_to_u8(cutoff * alpha / pivot).min(self.cutoff - 1)
            };
        }
    }
}

fn count_passing(texels: &[Rgba], cutoff: u8) -> usize {
    texels.iter().filter(|texel| texel[ALPHA] >= cutoff).count()
}
