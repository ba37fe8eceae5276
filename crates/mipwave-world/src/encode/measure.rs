//! The errors of both stages, accumulated tile by tile.

use mipwave_heightmap::{ErrorStats, Transcoder};
use mipwave_wavelet::Tile;

use crate::Heights;

/// The absolute error of mip 0 against the source, over the samples that are not holes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ErrorSummary {
    max: f64,
    sum: f64,
    squared_sum: f64,
    sample_count: u64,
}

impl ErrorSummary {
    /// The maximum error.
    pub fn max(&self) -> f64 {
        self.max
    }

    /// The mean error.
    pub fn mean(&self) -> f64 {
        self.sum / self.sample_count.max(1) as f64
    }

    /// The root mean square error.
    pub fn rms(&self) -> f64 {
        (self.squared_sum / self.sample_count.max(1) as f64).sqrt()
    }

    /// The number of samples that are not holes.
    pub fn sample_count(&self) -> u64 {
        self.sample_count
    }

    fn add(&mut self, other: &Self) {
        self.max = self.max.max(other.max);
        self.sum += other.sum;
        self.squared_sum += other.squared_sum;
        self.sample_count += other.sample_count;
    }
}

impl From<ErrorStats> for ErrorSummary {
    fn from(ErrorStats { max, mean, rms, samples, .. }: ErrorStats) -> Self {
        let count = samples as f64;
        Self { max, sum: mean * count, squared_sum: rms * rms * count, sample_count: samples }
    }
}

/// The errors after each stage of loading.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StageErrors {
    /// Of the decoded heights, which queries use.
    pub stored: ErrorSummary,
    /// Of the GPU blocks that are made from those.
    pub blocks: ErrorSummary,
}

impl StageErrors {
    pub(super) fn measure(source: &[f32], tile: &Tile, transcoder: &Transcoder) -> Self {
        const SAME_EXTENT: &str = "all three have the tile's extent";
        let source = Heights::new(tile.extent(), source).expect(SAME_EXTENT);
        let decoded = Heights::new(tile.extent(), tile.to_heights()).expect(SAME_EXTENT);
        let mut blocks = transcoder.create_map(tile.extent());
        transcoder.encode_rows(&mut blocks, 0, &decoded.samples);
        Self {
            stored: ErrorStats::compare(source, decoded).expect(SAME_EXTENT).into(),
            blocks: ErrorStats::measure(&blocks, source).expect(SAME_EXTENT).into(),
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.stored.add(&other.stored);
        self.blocks.add(&other.blocks);
    }
}
