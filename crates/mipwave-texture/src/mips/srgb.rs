//! Exact conversion between 8-bit sRGB and linear light, by lookup tables.

use std::array::from_fn;
use std::sync::LazyLock;

/// The closest sRGB values are 1/3295 apart in linear light, so a bucket spans at most two.
const BUCKET_COUNT: usize = 4096;

pub static SRGB_TABLES: LazyLock<SrgbTables> = LazyLock::new(SrgbTables::new);

pub struct SrgbTables {
    linear: [f32; 256],
    /// For each sRGB value, the linear value from which it rounds up to the next.
    upper_thresholds: [f32; 256],
    /// The sRGB value at the start of each equal bucket of linear light.
    buckets: [u8; BUCKET_COUNT + 1],
}

impl SrgbTables {
    fn new() -> Self {
        let upper_thresholds: [f32; 256] = from_fn(|value| srgb_to_linear(value as f64 + 0.5));
        let buckets = from_fn(|bucket| {
            let start = bucket as f32 / BUCKET_COUNT as f32;
            upper_thresholds.partition_point(|&threshold| threshold <= start) as u8
        });
        Self { linear: from_fn(|value| srgb_to_linear(value as f64)), upper_thresholds, buckets }
    }

    #[inline]
    pub fn to_linear(&self, value: u8) -> f32 {
        self.linear[usize::from(value)]
    }

    #[inline]
    pub fn to_srgb(&self, linear: f32) -> u8 {
        let bucket = (linear * BUCKET_COUNT as f32).clamp(0.0, BUCKET_COUNT as f32) as u16;
        let value = self.buckets[usize::from(bucket)];
        value.saturating_add((linear >= self.upper_thresholds[usize::from(value)]).into())
    }
}

/// `value` is in 0..=255. `libm` gives the same bits on every platform, which `powf` does not.
fn srgb_to_linear(value: f64) -> f32 {
    let value = value / 255.0;
    (if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }) as f32
}
