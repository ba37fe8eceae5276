//! Selection of a map's fixed-point scale.
//!
//! The span is a power of two and the center a multiple of a sixteenth of it, so the grid of
//! representable heights does not depend on the map's exact range. A decoded map therefore encodes
//! to the same heights again.

use super::pow2::{ceil_log2, exp2};
use crate::Error;
use crate::dense::FixedPointScale;
use crate::grid::{HOLE_MAGNITUDE, SampleGrid};

/// The minimum ratio of the span to the height range, for edits and for peaks between probes.
const HEADROOM: f64 = 1.2;
/// The span assumed for a constant map, which is likely to be sculpted.
const DEFAULT_SPAN: f64 = 800.0;

/// The scale for `height_range`, or for the range estimated from `source` if it is `None`.
pub(super) fn select_scale(
    source: SampleGrid<'_>,
    height_range: Option<[f32; 2]>,
) -> Result<FixedPointScale, Error> {
    let [low, high] = height_range.unwrap_or_else(|| estimate_range(source));
    if !(low <= high && low.abs().max(high.abs()) < HOLE_MAGNITUDE) {
        return Err(Error::InvalidHeightRange { low, high });
    }
    let [low, high] = [low, high].map(f64::from);
    let min_span = if high > low { (high - low) * HEADROOM } else { DEFAULT_SPAN };
    let mut span_log2 =
        ceil_log2(min_span).max(i32::from(FixedPointScale::MIN_EXPONENT) - 127 + 24);
    loop {
        let center_step = exp2(span_log2 - 4);
        let center = ((low + high) / 2.0 / center_step).round() * center_step;
        let unit_log2 = ceil_log2(center.abs() + exp2(span_log2)) - 24;
        let shift = 28 - (span_log2 - unit_log2);
        if shift <= FixedPointScale::MAX_SHIFT.into() {
            return Ok(FixedPointScale {
                center: (center / exp2(unit_log2)) as i32,
                shift: shift as u8,
                exponent: (unit_log2 + 127) as u8,
            });
        }
        span_log2 += 1;
    }
}

/// Estimates the height range from scattered probes. It excludes flat areas, whose constant blocks
/// need no scale, and outliers, whose blocks get their own exponent.
fn estimate_range(source: SampleGrid<'_>) -> [f32; 2] {
    let extent = source.extent;
    let probe_count = (extent.area() / 128).clamp(64, 4096) as u32;
    let read_probe = |index: u32| {
        // A Fibonacci lattice: equal steps in `y`, and steps of the golden ratio in `x`.
        let x =
            ((u64::from(index.wrapping_mul(0x9e37_79b9)) * u64::from(extent.width)) >> 32) as u32;
        let y = (2 * index + 1) * extent.height / (2 * probe_count);
        [source.get(x, y), source.get(x ^ 1, y ^ 1)]
    };
    // Reading every probe before filtering lets the cache misses overlap.
    let probes: Vec<_> = (0..probe_count).map(read_probe).collect();
    let sloped = probes.iter().filter(|[height, neighbor]| !height.is_nan() && height != neighbor);
    let mut heights: Vec<f32> = sloped.map(|[height, _]| *height).collect();
    if heights.is_empty() {
        let first = source.get(0, 0);
        return [if first.is_nan() { 0.0 } else { first }; 2];
    }
    let [low, high] = find_trimmed_range(&mut heights, |len| len / 10);
    let outlier_margin = 8.0 * (high - low);
    heights.retain(|height| (low - outlier_margin..=high + outlier_margin).contains(height));
    find_trimmed_range(&mut heights, |len| usize::from(len > 16) + len / 2048)
}

/// The range of `heights` without the `trim_count(heights.len())` extremes at each end.
fn find_trimmed_range(heights: &mut [f32], trim_count: impl Fn(usize) -> usize) -> [f32; 2] {
    let trim_count = trim_count(heights.len());
    [trim_count, heights.len() - 1 - trim_count]
        .map(|rank| *heights.select_nth_unstable_by(rank, f32::total_cmp).1)
}
