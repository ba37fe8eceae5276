//! Maps a heightmap's range onto that of an integer format.

/// A linear map from the heights' minimum and maximum to `0..=max_value`.
#[derive(Clone, Copy)]
pub struct RangeMapping {
    min_height: f64,
    step: f64,
}

impl RangeMapping {
    /// Ignores holes.
    pub fn new(heights: &[f32], max_value: f64) -> Self {
        let min_height = f64::from(heights.iter().copied().fold(f32::INFINITY, f32::min));
        let max_height = f64::from(heights.iter().copied().fold(f32::NEG_INFINITY, f32::max));
        Self { min_height, step: ((max_height - min_height) / max_value).max(f64::MIN_POSITIVE) }
    }

    /// The result is not rounded.
    pub fn to_value(self, height: f32) -> f64 {
        (f64::from(height) - self.min_height) / self.step
    }

    pub fn to_height(self, value: f64) -> f32 {
        (self.min_height + value * self.step) as f32
    }
}
