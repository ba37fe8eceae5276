//! Error statistics of decoded heights against reference heights.

mod accumulator;
mod measure;

#[cfg(feature = "encoder")]
pub(crate) use measure::measure_mip_chain;

/// The differences between two maps, in their own unit, over the samples that both have.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ErrorStats {
    /// The number of samples that are a hole in neither map.
    pub samples: u64,
    /// The number of samples that are a hole in both maps.
    pub holes: u64,
    /// The number of samples that are a hole in only one map.
    pub mismatched_holes: u64,
    /// The maximum absolute error.
    pub max: f64,
    /// The mean absolute error.
    pub mean: f64,
    /// The root mean square error.
    pub rms: f64,
    /// The maximum absolute error of the difference between adjacent samples.
    pub slope_max: f64,
    /// The root mean square error of the difference between adjacent samples.
    pub slope_rms: f64,
    /// The maximum absolute error among the eight neighbors of each hole.
    pub max_beside_holes: f64,
    /// The fraction of samples with an error under each of [`Self::FINE_BOUNDS`].
    pub shares_under: [f64; 4],
    /// The fraction of samples with an error over [`Self::COARSE_BOUND`].
    pub share_over: f64,
}

impl ErrorStats {
    /// The thresholds of [`shares_under`](Self::shares_under).
    pub const FINE_BOUNDS: [f64; 4] = [0.001, 0.05, 0.10, 0.15];
    /// The threshold of [`share_over`](Self::share_over).
    pub const COARSE_BOUND: f64 = 0.5;
}
