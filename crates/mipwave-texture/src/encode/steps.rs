//! The quantizer steps of one level.

use std::array::from_fn;

use super::distortion::{BaseQuantizerStep, DistortionMetric};
use super::residuals::LevelResiduals;
use crate::format::{LOSSY_FRACTION_BITS, MAX_STEP, QuantizerSteps};

/// In sample units. The precision of a step under 3/16 would be lost in rounding to 8 bits.
const MIN_STEP: f32 = 3.0;

/// The quantizer step of each component, in sample units.
#[derive(Clone, Copy)]
pub struct Steps {
    /// Before rounding, clamping and scaling for a palette.
    pub ideal: [f32; 4],
    pub coded: QuantizerSteps,
}

impl Steps {
    pub fn new(residuals: &LevelResiduals) -> Self {
        let context = residuals.context;
        Self::from_ideal(compute_ideal_steps(residuals, context.metric, context.base_step), 1.0)
    }

    /// The steps in smooth areas, which are never larger than these.
    pub fn refine(self, residuals: &LevelResiduals) -> Self {
        let context = residuals.context;
        let Some((_, base_step)) = context.smooth_areas else { return self };
        let fine_steps = compute_ideal_steps(residuals, DistortionMetric::Mse, base_step);
        let mut ideal = self.ideal;
        for component in 0..context.reference.color_plane_count() {
            ideal[component] = ideal[component].min(fine_steps[component]);
        }
        Self::from_ideal(ideal, 1.0)
    }

    /// The coded steps are `scale` times the `ideal` ones.
    pub fn from_ideal(ideal: [f32; 4], scale: f32) -> Self {
        Self { ideal, coded: ideal.map(|step| ((step * scale).round() as i16).min(MAX_STEP)) }
    }
}

/// The step of each component in sample units, where that of color is `base_step` under `metric`.
fn compute_ideal_steps(
    residuals: &LevelResiduals,
    metric: DistortionMetric,
    base_step: BaseQuantizerStep,
) -> [f32; 4] {
    if residuals.metadata.is_lossless {
        return [1.0; 4];
    }
    let context = residuals.context;
    from_fn(|component| {
        let base_step = match context.alpha_step {
            _ if component < context.reference.color_plane_count() => base_step,
            step if context.reference.constrains_alpha => step.limit_for_alpha(),
            step => step,
        };
        let basis_vector = context.color_transform.basis_vector(component);
        let step = metric.compute_step(base_step, residuals.level, basis_vector);
        (step * (1 << LOSSY_FRACTION_BITS) as f32).max(MIN_STEP)
    })
}
