//! Rate control: runs passes at different base quantizer steps until the goal is met.

use std::ops::RangeInclusive;

use super::adaptation::Adaptation;
use super::color_transform::ColorTransform;
use super::content::Content;
use super::context::PassContext;
use super::correction::ErrorBound;
use super::distortion::{BaseQuantizerStep, DistortionMetric};
use super::encoded::Encoded;
use super::fills::ExactAreas;
use super::pass::{collect_ranks, run_pass};
use super::pyramid::HaarPyramid;
use super::reference::ReferenceChain;
use super::search::RootSearch;
use super::settings::{Effort, Goal, Settings};
use super::threshold::{ThresholdMode, resolve_threshold};
use crate::error::Error;
use crate::execution::ExecutionOptions;

/// log2 of the base step: from larger files than lossless ones, to every coefficient being 0.
const LOG2_STEP_RANGE: RangeInclusive<f32> = -1.0..=24.0;

/// Above this PSNR, a lossless file may be smaller than a lossy one.
const NEAR_LOSSLESS_PSNR: f32 = 50.0;

/// The step that usually gives the smallest file, over the bound on the unrounded error.
const INITIAL_STEP_OVER_BOUND: f32 = 2.3;

pub fn encode_for_goal(
    reference: &ReferenceChain,
    settings: &Settings,
    execution: ExecutionOptions,
) -> Result<Encoded, Error> {
    let content = Content::measure(reference);
    let analyze = |metric, is_lossless| -> Result<Analysis, Error> {
        let pyramid = HaarPyramid::new(reference, is_lossless, execution)?;
        let color_transform = ColorTransform::fit(&pyramid, &content.color_samples, metric);
        Ok(Analysis { settings, execution, pyramid, color_transform, metric })
    };
    let encode_lossless =
        || analyze(DistortionMetric::Mse, true)?.encode_with_step(BaseQuantizerStep::LOSSLESS);
    let encode_bounded = |bound: ErrorBound| {
        let lossy = analyze(DistortionMetric::Mse, false)?.encode_with_bound(bound)?;
        let lossless = encode_lossless()?;
        Ok(if lossy.bytes.len() < lossless.bytes.len() { lossy } else { lossless })
    };
    let allows_lossless = settings.palette.is_none() && settings.threshold.is_none();
    let metric = DistortionMetric::for_kind(settings.description.kind);
    match settings.goal {
        Goal::Lossless | Goal::MaxError(0) => encode_lossless(),
        Goal::MaxError(max_error) => {
            encode_bounded(ErrorBound { max_error, has_exact_outline: false })
        }
        Goal::DistanceField => encode_bounded(ErrorBound { max_error: 1, has_exact_outline: true }),
        Goal::Quality(quality) => {
            let adaptation = Adaptation::new(reference, &content, settings, quality);
            let analysis = analyze(adaptation.metric, false)?;
            encode_with_threshold(PassContext {
                alpha_step: adaptation.alpha_step,
                smooth_areas: adaptation.smooth_step.map(|step| (&content.smooth_areas, step)),
                exact_areas: Some(adaptation.exact_areas),
                ..analysis.create_context(adaptation.color_step)
            })
        }
        Goal::Psnr(target) => {
            let lossy = analyze(DistortionMetric::Mse, false)?.encode_with_min_psnr(target)?;
            let is_met = lossy.psnr >= target;
            if allows_lossless && (!is_met || target > NEAR_LOSSLESS_PSNR) {
                let lossless = encode_lossless()?;
                return Ok(if is_met && lossy.bytes.len() < lossless.bytes.len() {
                    lossy
                } else {
                    lossless
                });
            }
            if is_met {
                Ok(lossy)
            } else {
                Err(Error::UnreachablePsnr { target, best: lossy.psnr })
            }
        }
        Goal::BitsPerTexel(target) => {
            let texel_count = reference.extent.area() as f64;
            let max_bytes = (f64::from(target) * texel_count / 8.0) as usize;
            let lossy = analyze(metric, false)?.encode_with_max_bytes(max_bytes)?;
            if allows_lossless && lossy.psnr > NEAR_LOSSLESS_PSNR - 10.0 {
                let lossless = encode_lossless()?;
                if lossless.bytes.len() <= max_bytes {
                    return Ok(lossless);
                }
            }
            match lossy.bytes.len() {
                len if len <= max_bytes => Ok(lossy),
                len => Err(Error::UnreachableSize {
                    target,
                    best: (len as f64 * 8.0 / texel_count) as f32,
                }),
            }
        }
    }
}

/// The results that do not depend on the step, which the passes of one search share.
struct Analysis<'a> {
    settings: &'a Settings,
    execution: ExecutionOptions,
    pyramid: HaarPyramid<'a>,
    color_transform: ColorTransform,
    metric: DistortionMetric,
}

impl Analysis<'_> {
    fn encode_with_min_psnr(&self, min_psnr: f32) -> Result<Encoded, Error> {
        let initial = (57.0 - min_psnr) / 5.0;
        let search = RootSearch {
            initial,
            range: LOG2_STEP_RANGE,
            slope: 4.5,
            tolerance: 0.1,
            max_iterations: 12,
        };
        let best = search.run(|log2_step| {
            let encoded = self.encode_with_step(BaseQuantizerStep(libm::exp2f(log2_step)))?;
            Ok(((min_psnr - encoded.psnr).max(-20.0), encoded))
        })?;
        Ok(best.output)
    }

    fn encode_with_max_bytes(&self, max_bytes: usize) -> Result<Encoded, Error> {
        // The parameter is negated, so that the size increases with it.
        let initial = -libm::log2f(BaseQuantizerStep::DEFAULT.0);
        let range = -LOG2_STEP_RANGE.end()..=-LOG2_STEP_RANGE.start();
        let search = RootSearch { initial, range, slope: 0.9, tolerance: 0.02, max_iterations: 14 };
        let best = search.run(|negative_log2_step| {
            let encoded =
                self.encode_with_step(BaseQuantizerStep(libm::exp2f(-negative_log2_step)))?;
            let size_ratio = encoded.bytes.len() as f64 / (max_bytes as f64 + 0.5);
            Ok((libm::log2(size_ratio) as f32, encoded))
        })?;
        Ok(best.output)
    }

    /// A larger step saves coefficients, but leaves more errors to correct. This walks downhill in
    /// the file's size, from the step that is usually best.
    fn encode_with_bound(&self, bound: ErrorBound) -> Result<Encoded, Error> {
        let exact_areas = bound.has_exact_outline.then_some(ExactAreas::All);
        let encode = |step| {
            run_pass(&PassContext {
                error_bound: Some(bound),
                exact_areas,
                ..self.create_context(step)
            })
        };
        let mut best_step =
            BaseQuantizerStep(INITIAL_STEP_OVER_BOUND * (f32::from(bound.max_error) + 0.5));
        let mut best = encode(best_step)?;
        let ratios: &[f32] = match self.settings.effort {
            Effort::Fast => &[],
            Effort::Normal => &[1.25],
            Effort::Best => &[1.25, 1.1],
        };
        for &ratio in ratios {
            let start = best_step;
            for ratio in [ratio, 1.0 / ratio] {
                while let encoded = encode(best_step.scale(ratio))?
                    && encoded.bytes.len() < best.bytes.len()
                {
                    best = encoded;
                    best_step = best_step.scale(ratio);
                }
                if best_step != start {
                    break;
                }
            }
        }
        Ok(best)
    }

    fn encode_with_step(&self, base_step: BaseQuantizerStep) -> Result<Encoded, Error> {
        encode_with_threshold(self.create_context(base_step))
    }

    /// A pass with `base_step` everywhere.
    fn create_context(&self, base_step: BaseQuantizerStep) -> PassContext<'_> {
        PassContext {
            settings: self.settings,
            execution: self.execution,
            reference: self.pyramid.reference,
            pyramid: &self.pyramid,
            color_transform: &self.color_transform,
            metric: self.metric,
            base_step,
            alpha_step: base_step,
            smooth_areas: None,
            exact_areas: None,
            error_bound: None,
            threshold_mode: ThresholdMode::Off,
        }
    }
}

/// Runs the pass, after another one that resolves the threshold if the settings have one.
fn encode_with_threshold(mut context: PassContext) -> Result<Encoded, Error> {
    let mut zeroed_coefficient_count = 0;
    if let Some(threshold) = context.settings.threshold {
        let ranks =
            collect_ranks(&PassContext { threshold_mode: ThresholdMode::CollectRanks, ..context })?;
        (context.threshold_mode, zeroed_coefficient_count) = resolve_threshold(threshold, ranks);
    }
    Ok(Encoded { zeroed_coefficient_count, ..run_pass(&context)? })
}
