//! Adapts a quality's quantizer steps and distortion metric to a texture's content.

use mipwave_types::MipLevel;

use super::content::Content;
use super::distortion::{BaseQuantizerStep, DistortionMetric};
use super::fills::ExactAreas;
use super::reference::ReferenceChain;
use super::settings::{Effort, Quality, Settings};
use crate::description::Kind;

/// The magnitude in steps under which a coefficient is zeroed among many others, and alone in a
/// constant area, where it takes more bits.
const DENSE_DEAD_ZONE: f32 = 0.5;
const SPARSE_DEAD_ZONE: f32 = 1.4;

/// The best effort codes more of the small coefficients, so it has the same loss at a larger step.
const BEST_EFFORT_STEP_SCALE: f32 = 1.1;

/// Adaptation stops at this step, where the error is about that of rounding to 8 bits.
const MIN_ADAPTED_STEP: f32 = 1.1;

/// The step on smooth gradients over the usual one. At the default quality, the error of the
/// difference between neighbors there stays near that of rounding to 8 bits.
const SMOOTH_STEP_SCALE: f32 = 0.21;

/// If this fraction of a texture is smooth, all of it gets the step for smooth areas.
const MOSTLY_SMOOTH_FRACTION: f32 = 0.9;

/// A color texture with this fraction of dark, constant texels is taken to be an emissive map.
const MIN_EMISSIVE_UNLIT_FRACTION: f32 = 0.25;

pub struct Adaptation {
    pub metric: DistortionMetric,
    pub color_step: BaseQuantizerStep,
    pub alpha_step: BaseQuantizerStep,
    /// For the smooth areas, if there are any and they need a step of their own.
    pub smooth_step: Option<BaseQuantizerStep>,
    pub exact_areas: ExactAreas,
}

impl Adaptation {
    pub fn new(
        reference: &ReferenceChain,
        content: &Content,
        settings: &Settings,
        quality: Quality,
    ) -> Self {
        let kind = settings.description.kind;
        let effort_scale =
            if settings.effort == Effort::Best { BEST_EFFORT_STEP_SCALE } else { 1.0 };
        let mut metric = DistortionMetric::for_kind(kind);
        // Gray data gets the precision of a color texture's luma, which spans three channels.
        let is_gray = !reference.planes.has_color();
        let gray_scale = if is_gray { 1.0 / 3f32.sqrt() } else { 1.0 };
        let metric_scale = if metric == DistortionMetric::Mse { gray_scale } else { 1.0 };
        let step = BaseQuantizerStep::from_quality(quality).scale(metric_scale * effort_scale);
        let scale_step =
            |scale: f32| step.scale(scale.max(MIN_ADAPTED_STEP * metric_scale / step.0).min(1.0));

        // The default quality must keep the smallest coefficients that matter. Others follow it.
        let gray_axis = (!is_gray).then(|| [1.0 / 3f64.sqrt(); 3]);
        let default_step = metric.compute_step(
            BaseQuantizerStep::DEFAULT.scale(metric_scale),
            MipLevel::FULL,
            gray_axis,
        );
        let dead_zone =
            DENSE_DEAD_ZONE + (SPARSE_DEAD_ZONE - DENSE_DEAD_ZONE) * content.constant_fraction;
        let mut scale = content.contrast.find_min_magnitude() / (dead_zone * default_step);
        if kind == Kind::Color {
            scale = scale.min(content.contrast.compute_brightness_scale());
        }
        let mut color_step = scale_step(scale);
        let mut smooth_step = scale_step(SMOOTH_STEP_SCALE).scale(gray_scale / metric_scale);
        let is_mostly_smooth = content.smooth_areas.fraction >= MOSTLY_SMOOTH_FRACTION;
        if is_mostly_smooth {
            metric = DistortionMetric::Mse;
            smooth_step.0 = smooth_step.0.min(color_step.0);
            color_step = smooth_step;
        }

        let is_emissive = content.unlit_fraction >= MIN_EMISSIVE_UNLIT_FRACTION;
        Self {
            metric,
            color_step,
            alpha_step: step,
            smooth_step: (!is_mostly_smooth && content.smooth_areas.fraction > 0.0)
                .then_some(smooth_step),
            exact_areas: if kind != Kind::Color || is_emissive {
                ExactAreas::All
            } else {
                ExactAreas::Black
            },
        }
    }
}
