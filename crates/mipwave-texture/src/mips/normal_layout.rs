//! Detects what the blue channel of a normal map holds.
//!
//! Blue is compared with the Z that a shader would rebuild from X and Y. The comparison uses the
//! means of tiles, which removes JPEG noise but not a separate signal such as ambient occlusion.

use mipwave_types::Extent;

use crate::texel::{BLUE, Rgba};

/// The length of a unit vector in 8-bit values. The thresholds below are in the same unit.
pub const UNIT_LENGTH: f32 = 127.5;

const MAX_TILE_SIZE: usize = 8;
/// One tile in this many is sampled, but at least about `MIN_SAMPLED_TILE_COUNT`.
const MAX_TILE_STRIDE: usize = 17;
const MIN_SAMPLED_TILE_COUNT: usize = 256;

/// Tile means that differ by at most this RMS are equal up to noise.
const NOISE_RMS: f64 = 4.0;
/// Real maps correlate above 0.89, even filtered or as JPEG at quality 40. Occlusion and height
/// maps of the same surface correlate below 0.45.
const MIN_CORRELATION: f64 = 0.8;
/// The largest mean difference from the rebuilt Z. Filtering without renormalization shortens Z.
const MAX_BIAS: f64 = 20.0;
/// The largest standard deviation of a constant blue that lossy compression has disturbed.
const MAX_UNUSED_BLUE_DEVIATION: f64 = 8.0;
/// Blue under this value is a Z under -0.2, which noise does not reach from a positive Z.
const BACK_FACING_BLUE: u8 = 102;
/// The largest fraction of back-facing vectors that counts as baking errors in tangent space.
const MAX_BACK_FACING_FRACTION: f64 = 0.0005;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NormalLayout {
    /// Blue is a Z that is not negative.
    TangentSpace,
    /// Blue is a Z of either sign.
    ObjectSpace,
    /// Blue is one filler value.
    ConstantBlue,
    /// Blue is a noisy filler, or the image is gray.
    UnusedBlue,
    /// Blue holds other data.
    PackedBlue,
}

impl NormalLayout {
    /// `constant_blue` is the blue of all `texels`, if they share one.
    pub fn detect(extent: Extent, texels: &[Rgba], constant_blue: Option<u8>) -> Self {
        if texels.iter().all(|&texel| is_gray(texel)) {
            return Self::UnusedBlue;
        }
        if matches!(constant_blue, Some(0 | 127 | 128 | 255)) {
            return Self::ConstantBlue;
        }
        let tiles = measure_tiles(extent, texels);
        let bias = tiles.mean(1) - tiles.mean(0);
        let rebuilt_variance = tiles.covariance(0, 0);
        let stored_variance = tiles.covariance(1, 1);
        let covariance = tiles.covariance(0, 1);
        let difference_variance = rebuilt_variance + stored_variance - 2.0 * covariance;
        let is_equal = difference_variance + bias * bias <= NOISE_RMS * NOISE_RMS;
        let is_correlated =
            covariance > MIN_CORRELATION * (rebuilt_variance * stored_variance).sqrt();
        let is_flat = stored_variance <= NOISE_RMS * NOISE_RMS && constant_blue.is_none();
        let is_z = is_equal || (is_correlated || is_flat) && bias.abs() <= MAX_BIAS;
        match constant_blue {
            _ if is_z && has_back_facing_vectors(texels) => Self::ObjectSpace,
            _ if is_z => Self::TangentSpace,
            Some(_) => Self::ConstantBlue,
            None if measure_blue_deviation(texels) <= MAX_UNUSED_BLUE_DEVIATION => Self::UnusedBlue,
            None => Self::PackedBlue,
        }
    }

    /// Whether blue is the vector's Z.
    pub fn stores_z(self) -> bool {
        matches!(self, Self::TangentSpace | Self::ObjectSpace)
    }

    /// Whether a format with only R and G would lose what blue holds.
    pub fn requires_blue(self) -> bool {
        matches!(self, Self::ObjectSpace | Self::PackedBlue)
    }
}

/// Maps an 8-bit value to a vector component in `-UNIT_LENGTH..=UNIT_LENGTH`.
#[inline(always)]
pub fn to_signed(value: u8) -> f32 {
    f32::from(value) - UNIT_LENGTH
}

/// The Z that completes a unit vector, or 0 if X and Y are too long.
#[inline(always)]
pub fn rebuild_z(red: u8, green: u8) -> f32 {
    let [x, y] = [to_signed(red), to_signed(green)];
    (UNIT_LENGTH * UNIT_LENGTH - x * x - y * y).max(0.0).sqrt()
}

fn is_gray([r, g, b, _]: Rgba) -> bool {
    r == g && g == b
}

/// Bakers fill unused texels with gray or black. Near black, X and Y are far too long for a normal.
fn is_background(texel: Rgba) -> bool {
    is_gray(texel) || texel[0].max(texel[1]) < 16
}

fn has_back_facing_vectors(texels: &[Rgba]) -> bool {
    let max_count = (texels.len() as f64 * MAX_BACK_FACING_FRACTION) as u32;
    let is_back_facing =
        |texel: Rgba| u32::from_le_bytes(texel) >> (8 * BLUE) & 255 < u32::from(BACK_FACING_BLUE);
    let vectors = texels.iter().filter(|&&texel| !is_background(texel));
    // The first count vectorizes, and rules out most maps.
    texels.iter().map(|&texel| u32::from(is_back_facing(texel))).sum::<u32>() > max_count
        && vectors.filter(|&&texel| is_back_facing(texel)).count() > max_count as usize
}

fn measure_blue_deviation(texels: &[Rgba]) -> f64 {
    let mut moments = Moments::default();
    for texel in texels.iter().filter(|&&texel| !is_background(texel)) {
        moments.add([texel[BLUE].into(), 0.0]);
    }
    moments.covariance(0, 0).max(0.0).sqrt()
}

/// The moments over a sample of tiles of: the mean rebuilt Z, and the mean magnitude of the stored Z.
fn measure_tiles(extent: Extent, texels: &[Rgba]) -> Moments {
    let width = extent.width as usize;
    let height = extent.height as usize;
    let tile_size = (width.min(height) / 8).clamp(1, MAX_TILE_SIZE);
    let column_count = width / tile_size;
    let tile_count = column_count * (height / tile_size);
    // A stride that shares a factor with `column_count` would skip whole columns.
    let is_coprime = |stride: &usize| {
        (2..=*stride)
            .all(|factor| !stride.is_multiple_of(factor) || !column_count.is_multiple_of(factor))
    };
    let stride = ((tile_count / MIN_SAMPLED_TILE_COUNT).clamp(1, MAX_TILE_STRIDE)..)
        .find(is_coprime)
        .unwrap_or(1);

    let mut moments = Moments::default();
    for tile_index in (0..tile_count).step_by(stride) {
        let first = (tile_index / column_count * width + tile_index % column_count) * tile_size;
        let mut sums = [0.0; 2];
        let mut count = 0;
        for row in texels[first..].chunks(width).take(tile_size) {
            for &[r, g, b, _] in row[..tile_size].iter().filter(|&&texel| !is_background(texel)) {
                sums = [sums[0] + rebuild_z(r, g), sums[1] + to_signed(b).abs()];
                count += 1;
            }
        }
        if count > 0 {
            moments.add(sums.map(|sum| f64::from(sum) / f64::from(count)));
        }
    }
    moments
}

/// The first and second moments of two variables.
#[derive(Default)]
struct Moments {
    count: u32,
    sums: [f64; 2],
    products: [[f64; 2]; 2],
}

impl Moments {
    #[inline(always)]
    fn add(&mut self, values: [f64; 2]) {
        self.count += 1;
        for row in 0..2 {
            self.sums[row] += values[row];
            (0..2).for_each(|column| self.products[row][column] += values[row] * values[column]);
        }
    }

    fn mean(&self, variable: usize) -> f64 {
        self.sums[variable] / f64::from(self.count.max(1))
    }

    fn covariance(&self, first: usize, second: usize) -> f64 {
        self.products[first][second] / f64::from(self.count.max(1))
            - self.mean(first) * self.mean(second)
    }
}
