//! The inputs that every stage of one pass shares.

use mipwave_coefficients::TablePolicy;

use super::color_transform::ColorTransform;
use super::content::SmoothAreas;
use super::correction::ErrorBound;
use super::distortion::{BaseQuantizerStep, DistortionMetric};
use super::fills::ExactAreas;
use super::pyramid::HaarPyramid;
use super::reference::ReferenceChain;
use super::settings::{Effort, Settings};
use super::threshold::ThresholdMode;
use crate::execution::ExecutionOptions;

#[derive(Clone, Copy)]
pub struct PassContext<'a> {
    pub settings: &'a Settings,
    pub execution: ExecutionOptions,
    pub reference: &'a ReferenceChain<'a>,
    pub pyramid: &'a HaarPyramid<'a>,
    pub color_transform: &'a ColorTransform,
    pub metric: DistortionMetric,
    /// The step of the color planes, and of alpha.
    pub base_step: BaseQuantizerStep,
    pub alpha_step: BaseQuantizerStep,
    /// The areas that get a finer step, with that step.
    pub smooth_areas: Option<(&'a SmoothAreas, BaseQuantizerStep)>,
    pub exact_areas: Option<ExactAreas>,
    pub error_bound: Option<ErrorBound>,
    pub threshold_mode: ThresholdMode,
}

impl PassContext<'_> {
    /// The Lagrange multiplier for coefficients. A lower one codes more blocks, which decode slower.
    pub fn lambda(&self) -> f32 {
        self.metric.lambda() * if self.settings.effort == Effort::Best { 0.85 } else { 1.0 }
    }

    pub fn table_policy(&self) -> TablePolicy {
        match self.settings.effort {
            Effort::Fast | Effort::Normal => TablePolicy::FastDecoding,
            Effort::Best => TablePolicy::MinimumSize,
        }
    }
}
