//! Selects the coarsest quantizer that provably meets an error bound.

use mipwave_wavelet::Quantizer;

use crate::HeightBounds;

/// With 15 codes to a step, rounding the predictions costs no measurable bits.
const TOLERANCE: u8 = 7;
/// Larger bounds would overflow `f32` arithmetic, and gain nothing.
const MAX_BOUND: f64 = 1e30;

/// Returns the quantizer, and the bound that it guarantees, which is at most `max_error`.
///
/// `exact_scale` is a scale at which every height in `bounds` is exactly a code.
pub fn select_quantizer(
    max_error: f64,
    bounds: HeightBounds,
    sea_level: Option<f32>,
    exact_scale: Option<f32>,
) -> (Quantizer, f32) {
    let mut bound = max_error.min(MAX_BOUND) as f32;
    if f64::from(bound) > max_error {
        bound = bound.next_down();
    }
    let candidates = [
        fit_linear(bound, bounds, sea_level).map(|quantizer| (quantizer, bound)),
        exact_scale.map(|scale| fit_exact_scale(scale, bound, sea_level)),
    ];
    let get_step_size = |quantizer: &Quantizer| quantizer.step() as f32 / quantizer.scale;
    let coarsest = candidates
        .into_iter()
        .flatten()
        .max_by(|left, right| get_step_size(&left.0).total_cmp(&get_step_size(&right.0)));
    coarsest.unwrap_or((Quantizer::FLOAT_BITS, 0.0))
}

/// A step of almost twice `bound`, or `None` if `bound` is near the precision of `f32`.
fn fit_linear(bound: f32, bounds: HeightBounds, sea_level: Option<f32>) -> Option<Quantizer> {
    let HeightBounds { min, max } = if bounds.is_empty() { 0.0.into() } else { bounds };
    let offset = sea_level.unwrap_or(min.midpoint(max));
    let [bound, min, max, center] = [bound, min, max, offset].map(f64::from);
    // Decoding rounds three times: the code and its quotient, relative to the distance from
    // `offset`, and then the sum. One more half ulp covers the second-order terms.
    let distance = (max - center).max(center - min) + bound;
    let magnitude = max.max(-min) + bound;
    let rounding_error = (2.0 * distance + 2.0 * magnitude) * f64::from(f32::EPSILON / 2.0);
    let scale = (((f64::from(TOLERANCE) + 0.5) / (bound - rounding_error)) as f32).next_up();
    let dead_zone = if sea_level.is_some() { TOLERANCE } else { 0 };
    (2.0 * rounding_error < bound && scale.is_normal()).then_some(Quantizer {
        scale,
        offset,
        tolerance: TOLERANCE,
        dead_zone,
    })
}

/// The source's own codes. Whole numbers decode without rounding, so they can have a tolerance:
/// within 2 m, their step is 5 m and not 4.
fn fit_exact_scale(scale: f32, bound: f32, sea_level: Option<f32>) -> (Quantizer, f32) {
    let offset = sea_level.unwrap_or(0.0);
    let has_whole_offset = offset.fract() == 0.0 && offset.abs() < (1 << 22) as f32;
    if scale != 1.0 || bound < 1.0 || !has_whole_offset {
        return (Quantizer { scale, ..Quantizer::FLOAT_BITS }, 0.0);
    }
    let tolerance = bound.min(127.0) as u8;
    let dead_zone = if sea_level.is_some() { tolerance } else { 0 };
    (Quantizer { scale, offset, tolerance, dead_zone }, tolerance.into())
}
