//! Statistics of a sparse sample of an image's texels.
//!
//! All sums run in a fixed order with IEEE operations, so every platform gets the same result.

use std::ops::Range;

use mipwave::texture::Image;

use super::texel::read_texel;

type Rgba = [u8; 4];

const TEXELS_PER_SAMPLE: usize = 128;
const MIN_SAMPLE_COUNT: usize = 256;
const MAX_SAMPLE_COUNT: usize = 4096;
/// The largest error that JPEG or RGB565 leaves in a gray or a constant channel.
const NOISE_TOLERANCE: u8 = 8;
/// How far apart the texels lie whose differences are correlated. Between nearer texels, JPEG's
/// chroma subsampling correlates any channels.
const DISTANCES: Range<usize> = 9..32;
/// Fewer nonzero differences than this give no usable correlation.
const MIN_DIFFERENCE_COUNT: usize = 12;

/// How R, G and B relate to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelRelation {
    /// They are equal.
    Gray,
    /// They rise and fall together, as in any picture.
    Correlated,
    /// They vary separately, as in packed data.
    Independent,
    /// They hardly vary.
    Unknown,
}

pub struct TexelStatistics {
    pub relation: ChannelRelation,
    /// Whether R, G or B is nearly always 0 or nearly always 255.
    pub has_unused_channel: bool,
    /// Whether any alpha is under 255.
    pub uses_alpha: bool,
    /// The fraction of texels that equal their neighbor.
    pub flat_fraction: f32,
    pub vectors: VectorStatistics,
}

/// RGB read as vectors from -1 to 1. Black texels are excluded.
#[derive(Default)]
pub struct VectorStatistics {
    /// The fraction whose length is within 0.05 of 1.
    pub unit_fraction: f32,
    /// The fraction whose length is within 0.15 of 1.
    pub near_unit_fraction: f32,
    /// The fraction with positive Z.
    pub front_fraction: f32,
    /// The fraction whose X and Y lie within the unit disc.
    pub in_disc_fraction: f32,
    /// The larger magnitude of the means of X and Y.
    pub xy_offset: f32,
    /// The smaller of the variances of X and Y.
    pub xy_variance: f32,
    /// Whether X takes too many values for a small palette to have unit length by chance.
    pub has_many_red_values: bool,
    /// Whether blue is the same padding value everywhere: 0, 127, 128 or 255.
    pub has_padded_z: bool,
}

impl TexelStatistics {
    pub fn measure(image: &Image) -> Self {
        let samples = collect_samples(image);
        let texels = samples.iter().map(|sample| sample.texel);
        // Black is the background between UV islands.
        let is_foreground = |&[r, g, b, _]: &Rgba| r.max(g).max(b) > NOISE_TOLERANCE;
        let foreground: Vec<Rgba> = texels.clone().filter(is_foreground).collect();
        let has_channel_near = |value: u8| {
            (0..3).any(|c| {
                fraction(&foreground, |texel| texel[c].abs_diff(value) <= NOISE_TOLERANCE) > 0.85
            })
        };
        let has_white_channel = has_channel_near(u8::MAX);
        let gray_fraction = fraction(&samples, |&Sample { texel: [r, g, b, _], .. }| {
            r.max(g).max(b) - r.min(g).min(b) <= NOISE_TOLERANCE
        });
        Self {
            relation: if gray_fraction >= 0.97 {
                ChannelRelation::Gray
            } else {
                relate_channels(&samples, has_white_channel)
            },
            has_unused_channel: has_white_channel || has_channel_near(0),
            uses_alpha: texels.clone().any(|[.., alpha]| alpha < u8::MAX),
            flat_fraction: fraction(&samples, |sample| sample.texel == sample.adjacent),
            vectors: VectorStatistics::measure(&foreground),
        }
    }
}

impl VectorStatistics {
    fn measure(texels: &[Rgba]) -> Self {
        let Some(&[_, _, first_blue, _]) = texels.first() else {
            return Self::default();
        };
        let to_vector = |&[r, g, b, _]: &Rgba| [r, g, b].map(|v| f32::from(v) / 127.5 - 1.0);
        let vectors: Vec<[f32; 3]> = texels.iter().map(to_vector).collect();
        let count = vectors.len() as f32;
        let mean = [0, 1].map(|c| vectors.iter().map(|vector| vector[c]).sum::<f32>() / count);
        let variance = [0, 1].map(|c| {
            let deviations = vectors.iter().map(|vector| vector[c] - mean[c]);
            deviations.map(|deviation| deviation * deviation).sum::<f32>() / count
        });
        let unit_fraction = |tolerance: f32| {
            fraction(&vectors, |[x, y, z]| ((x * x + y * y + z * z).sqrt() - 1.0).abs() < tolerance)
        };
        let mut is_red_present = [false; 256];
        texels.iter().for_each(|texel| is_red_present[usize::from(texel[0])] = true);
        Self {
            unit_fraction: unit_fraction(0.05),
            near_unit_fraction: unit_fraction(0.15),
            front_fraction: fraction(&vectors, |[.., z]| *z > 0.0),
            in_disc_fraction: fraction(&vectors, |[x, y, _]| x * x + y * y <= 1.02),
            xy_offset: mean[0].abs().max(mean[1].abs()),
            xy_variance: variance[0].min(variance[1]),
            has_many_red_values: is_red_present.iter().filter(|&&is_present| is_present).count()
                >= 16,
            has_padded_z: matches!(first_blue, 0 | 127 | 128 | 255)
                && texels.iter().all(|texel| texel[2] == first_blue),
        }
    }
}

/// A texel with two others to its right or below it.
struct Sample {
    texel: Rgba,
    adjacent: Rgba,
    distant: Rgba,
}

fn collect_samples(image: &Image) -> Vec<Sample> {
    /// Multiples of the golden ratio never line up with a row or a tiling pattern.
    const GOLDEN_RATIO_Q32: u32 = 0x9e37_79b9;

    let width = image.extent().width as usize;
    let area = image.extent().area() as usize;
    let count = (area / TEXELS_PER_SAMPLE).clamp(MIN_SAMPLE_COUNT, MAX_SAMPLE_COUNT).min(area);
    let read_sample = |number: usize| {
        let position_q32 = u64::from((number as u32).wrapping_mul(GOLDEN_RATIO_Q32));
        let scattered = ((position_q32 * area as u64) >> 32) as usize;
        let index = if count == area { number } else { scattered };
        let stride = if number.is_multiple_of(2) { 1 } else { width };
        let distance = DISTANCES.start + number % DISTANCES.len();
        let read_at = |distance: usize| read_texel(image, (index + distance * stride) % area);
        Sample { texel: read_texel(image, index), adjacent: read_at(1), distant: read_at(distance) }
    };
    (0..count).map(read_sample).collect()
}

/// Correlates the channels' differences between texels. A picture's channels share their shading,
/// whatever its hues.
fn relate_channels(samples: &[Sample], has_white_channel: bool) -> ChannelRelation {
    let mut products = [[0_i64; 3]; 3];
    let mut difference_count = 0;
    for Sample { texel, distant, .. } in samples {
        let difference = [0, 1, 2].map(|c| i64::from(distant[c]) - i64::from(texel[c]));
        for (row, a) in products.iter_mut().zip(difference) {
            row.iter_mut().zip(difference).for_each(|(product, b)| *product += a * b);
        }
        difference_count += usize::from(difference != [0; 3]);
    }
    let is_correlated = |(a, b): (usize, usize)| {
        let [covariance, variance_a, variance_b] =
            [products[a][b], products[a][a], products[b][b]].map(|product| product as f64);
        // The slope of the weaker channel against the stronger one, or Pearson's coefficient.
        covariance > 0.5 * variance_a.max(variance_b)
            || covariance > 0.85 * (variance_a * variance_b).sqrt()
    };
    // One varying channel is a red or a blue picture, unless another says "unoccluded".
    let varying_count = (0..3).filter(|&c| products[c][c] > 0).count();
    if difference_count < MIN_DIFFERENCE_COUNT || varying_count == 1 && !has_white_channel {
        ChannelRelation::Unknown
    } else if [(0, 1), (1, 2), (0, 2)].into_iter().any(is_correlated) {
        ChannelRelation::Correlated
    } else {
        ChannelRelation::Independent
    }
}

/// The fraction of `items` that satisfy `predicate`, or 0 if there are none.
fn fraction<T>(items: &[T], predicate: impl Fn(&T) -> bool) -> f32 {
    items.iter().filter(|item| predicate(item)).count() as f32 / items.len().max(1) as f32
}
