//! Measures of the local losses that a mean over the whole mip hides.

use serde::Serialize;

use super::mip_pair::{MipPair, Rgba};

/// The side of a region, in texels.
const REGION_SIZE: usize = 16;

/// The square of a mip that has the most error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WorstRegion {
    /// The left edge of the region, which is 16 texels a side or as large as the mip.
    pub x: u32,
    /// The top edge of the region.
    pub y: u32,
    /// The RMS error of its 8-bit values, over all channels.
    pub rms_error: f64,
}

/// Regions overlap by half. The last ones are moved inward, so that all have the same area.
pub fn find_worst_region(pair: &MipPair, channels: &[usize]) -> WorstRegion {
    let width = pair.extent.width as usize;
    let height = pair.extent.height as usize;
    let list_spans = |len: usize| {
        let size = REGION_SIZE.min(len);
        (0..len - size)
            .step_by(REGION_SIZE / 2)
            .chain([len - size])
            .map(move |start| start..start + size)
    };
    let mut worst = WorstRegion::default();
    for rows in list_spans(height) {
        let mut column_sums = vec![0u32; width];
        for y in rows.clone() {
            let texels = pair.reference[y * width..].iter().zip(&pair.decoded[y * width..]);
            for (sum, (reference, decoded)) in column_sums.iter_mut().zip(texels) {
                let errors =
                    channels.iter().map(|&channel| reference[channel].abs_diff(decoded[channel]));
                *sum += errors.map(|error| u32::from(error).pow(2)).sum::<u32>();
            }
        }
        for columns in list_spans(width) {
            let value_count = rows.len() * columns.len() * channels.len();
            let sum: u32 = column_sums[columns.clone()].iter().sum();
            let rms_error = (f64::from(sum) / value_count as f64).sqrt();
            if rms_error > worst.rms_error {
                worst = WorstRegion { x: columns.start as u32, y: rows.start as u32, rms_error };
            }
        }
    }
    worst
}

/// The regression slope of the decoded Laplacian on the reference's, so noise that replaces detail
/// does not count. `None` if the reference has no detail.
pub fn measure_detail_kept(pair: &MipPair, channels: &[usize]) -> Option<f64> {
    let width = pair.extent.width as usize;
    let height = pair.extent.height as usize;
    let mut correlation = 0;
    let mut energy = 0;
    for index in (1..height - 1).flat_map(|y| y * width + 1..(y + 1) * width - 1) {
        for &channel in channels {
            let compute_laplacian = |texels: &[Rgba]| {
                let neighbors = [index - width, index - 1, index + 1, index + width];
                4 * i64::from(texels[index][channel])
                    - neighbors.iter().map(|&index| i64::from(texels[index][channel])).sum::<i64>()
            };
            let reference = compute_laplacian(&pair.reference);
            correlation += reference * compute_laplacian(&pair.decoded);
            energy += reference * reference;
        }
    }
    (energy > 0).then(|| correlation as f64 / energy as f64)
}

#[cfg(test)]
mod tests {
    use mipwave::Extent;

    use super::*;

    fn create_pair(decode: impl Fn(usize, usize, u8) -> u8) -> MipPair {
        let get_value = |index: usize| 100 + 8 * (index % 2) as u8;
        let indices = 0..50 * 40;
        MipPair {
            extent: Extent::new(50, 40),
            reference: indices.clone().map(|index| [get_value(index); 4]).collect(),
            decoded: indices
                .map(|index| [decode(index % 50, index / 50, get_value(index)); 4])
                .collect(),
        }
    }

    #[test]
    fn the_worst_region_has_the_damaged_texels() {
        let pair = create_pair(
            |x, y, value| if x >= 34 && (8..24).contains(&y) { value + 5 } else { value },
        );
        assert_eq!(find_worst_region(&pair, &[0, 1]), WorstRegion { x: 34, y: 8, rms_error: 5.0 });
    }

    #[test]
    fn detail_kept_follows_amplitude_and_ignores_noise() {
        let measure = |pair: MipPair| measure_detail_kept(&pair, &[0]);
        assert_eq!(measure(create_pair(|_, _, value| value)), Some(1.0));
        assert_eq!(measure(create_pair(|_, _, value| value / 4)), Some(0.25));
        assert_eq!(measure(create_pair(|_, y, _| 100 + 8 * (y % 2) as u8)), Some(0.0));
    }
}
