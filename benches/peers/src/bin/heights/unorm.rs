//! Heights stored in ordinary normalized GPU formats, scaled to the map's range. Holes stay NaN.

use anyhow::Result;
use mipwave_types::{Format, Heights};

use crate::range::RangeMapping;

/// How far the search moves each BC4 endpoint from the block's minimum or maximum, in 8-bit steps.
const ENDPOINT_SEARCH_RADIUS: u8 = 4;
/// The intervals between BC4's eight interpolated values.
const BC4_INTERVAL_COUNT: f64 = 7.0;

/// The heights that a 16-bit texture holds.
pub fn round_trip_r16(source: Heights<&[f32]>) -> Result<Heights> {
    let mapping = RangeMapping::new(source.samples, u16::MAX.into());
    let quantize = |&height: &f32| mapping.to_height(mapping.to_value(height).round());
    Ok(Heights::new(source.extent(), source.samples.iter().map(quantize).collect())?)
}

/// The heights that a BC4 texture holds, if the GPU interpolates its endpoints exactly.
///
/// Endpoints are fitted to the unrounded heights. An 8-bit encoder would lose more.
pub fn round_trip_bc4(source: Heights<&[f32]>) -> Result<Heights> {
    let mapping = RangeMapping::new(source.samples, u8::MAX.into());
    let width = source.extent().width as usize;
    let dimension = Format::Bc4.block_dimension() as usize;
    let mut samples = source.samples.to_vec();
    for strip in samples.chunks_mut(dimension * width) {
        for left in (0..width).step_by(dimension) {
            let columns = left..width.min(left + dimension);
            let rows = strip.chunks_mut(width).flat_map(|row| &mut row[columns.clone()]);
            let block: Vec<&mut f32> = rows.filter(|height| !height.is_nan()).collect();
            let values: Vec<f64> = block.iter().map(|height| mapping.to_value(**height)).collect();
            let endpoints = fit_endpoints(&values);
            for (height, value) in block.into_iter().zip(values) {
                *height = mapping.to_height(quantize_bc4(value, endpoints));
            }
        }
    }
    Ok(Heights::new(source.extent(), samples)?)
}

/// Returns the low and high endpoints with the least squared error.
fn fit_endpoints(values: &[f64]) -> [u8; 2] {
    let min = values.iter().copied().fold(f64::INFINITY, f64::min).floor() as u8;
    let max = values.iter().copied().fold(0.0, f64::max).ceil() as u8;
    let around = |center: u8| {
        center.saturating_sub(ENDPOINT_SEARCH_RADIUS)
            ..=center.saturating_add(ENDPOINT_SEARCH_RADIUS)
    };
    let compute_error = |endpoints| -> f64 {
        values.iter().map(|&value| (quantize_bc4(value, endpoints) - value).powi(2)).sum()
    };
    around(min)
        .flat_map(|low| around(max).map(move |high| [low, high]))
        .filter(|[low, high]| low < high)
        .map(|endpoints| (endpoints, compute_error(endpoints)))
        .min_by(|left, right| left.1.total_cmp(&right.1))
        .map_or([0, u8::MAX], |(endpoints, _)| endpoints)
}

fn quantize_bc4(value: f64, endpoints: [u8; 2]) -> f64 {
    let [low, high] = endpoints.map(f64::from);
    let step = (high - low) / BC4_INTERVAL_COUNT;
    low + step * ((value - low) / step).round().clamp(0.0, BC4_INTERVAL_COUNT)
}
