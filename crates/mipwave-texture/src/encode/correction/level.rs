//! Searches for the largest correction steps that keep a level within its error budget.

use mipwave_types::{Extent, MipLevel};

use super::constraint::Constraint;
use super::measure::{
    ALPHA_GROUP, COLOR_GROUP, LevelError, decode_texels, measure_level, to_decibels,
};
use super::strip::{CorrectionEncoder, compute_residual};
use crate::decode::LevelDecoder;
use crate::encode::context::PassContext;
use crate::encode::distortion::{BaseQuantizerStep, DistortionMetric};
use crate::encode::fills::{FillSearch, encode_fills};
use crate::encode::level::CodedLevel;
use crate::encode::matrix;
use crate::encode::search::RootSearch;
use crate::error::Error;
use crate::format::{
    ChunkParts, CorrectionParams, LOSSY_FRACTION_BITS, LevelParams, MAX_STEP, Metadata, StripLayout,
};
use crate::planes::Planes;

/// The smallest MSE budget of a mip at the default quality and below: 38.25 dB.
const MIN_MSE_BUDGET: f32 = 9.7;

/// The largest step over the RMS error budget. Errors this large are corrected however few they
/// are. The limit is lower with transparency, or a small object could keep a fringe.
const MAX_RELATIVE_STEP: f32 = 12.0;
const MAX_RELATIVE_STEP_WITH_ALPHA: f32 = 6.0;

/// The largest step of a constrained Z, in 8-bit units. Correcting a sign overshoots by up to this.
const MAX_Z_STEP: f32 = 4.0;

type Strips = Vec<ChunkParts<Vec<u8>>>;

pub struct CorrectedLevel {
    pub params: LevelParams,
    pub strips: Strips,
    pub error: LevelError,
}

pub struct LevelCorrector<'a> {
    pub context: &'a PassContext<'a>,
    pub metadata: &'a Metadata,
    pub level: MipLevel,
    pub coded: &'a CodedLevel,
    /// The samples of `coded`, or `None` if the level needs no corrections.
    pub decoded: Option<&'a Planes>,
    pub parent: &'a Planes,
}

impl LevelCorrector<'_> {
    /// Enforces the constraints on mip 0.
    pub fn correct_base_level(&self) -> Result<CorrectedLevel, Error> {
        // Clamping absorbs any overshoot past 0 or 255, so one maximal step corrects every such
        // alpha. To cross a cutoff, the step should be about the size of the error.
        let alpha_step = self.coded.params.steps[self.metadata.planes.count() - 1];
        let step = if self.metadata.description.cutoff.is_some() { alpha_step } else { MAX_STEP };
        let steps = [f32::from(step) / (1 << LOSSY_FRACTION_BITS) as f32; 2];
        let (params, strips) = self.encode_corrections(steps, [0; 4]);
        let (params, strips) = self.encode_fills(params, &strips)?.unwrap_or((params, strips));
        self.measure(params, strips)
    }

    /// Corrects a smaller mip until its error is under `base_error` or the minimum budget.
    pub fn correct_smaller_level(&self, base_error: LevelError) -> Result<CorrectedLevel, Error> {
        let context = self.context;
        let get_min_budget = |step: BaseQuantizerStep| {
            // With an error bound, the step says nothing about the error of mip 0.
            let step = context.error_bound.map_or(step, |_| BaseQuantizerStep::LOSSLESS);
            let step_ratio = (step.0 / BaseQuantizerStep::DEFAULT.0).clamp(0.25, 1.0);
            MIN_MSE_BUDGET * step_ratio * step_ratio
        };
        // Alpha has a lower minimum, so that the mean of all four channels stays within budget.
        let budgets = [
            (0.97 * base_error.mse[COLOR_GROUP]).max(get_min_budget(context.base_step)),
            (0.97 * base_error.mse[ALPHA_GROUP]).max(get_min_budget(context.alpha_step) / 4.0),
        ];
        let has_alpha = self.context.reference.constrains_alpha;
        let relative_step =
            if has_alpha { MAX_RELATIVE_STEP_WITH_ALPHA } else { MAX_RELATIVE_STEP };
        let mut steps = budgets.map(|budget| relative_step * budget.sqrt());
        let bias = self.estimate_bias();

        let mut best = self.encode_with_steps(steps, bias)?;
        for group in [COLOR_GROUP, ALPHA_GROUP] {
            let get_excess_decibels =
                |level: &CorrectedLevel| to_decibels(level.error.mse[group] / budgets[group]);
            if get_excess_decibels(&best) <= 0.0 {
                continue;
            }
            let max_log2_step = libm::log2f(steps[group]);
            let search = RootSearch {
                initial: max_log2_step - 0.15 - (get_excess_decibels(&best) / 2.0).min(1.2),
                range: -2.0..=max_log2_step,
                slope: 3.0,
                tolerance: 0.15,
                max_iterations: 4,
            };
            let result = search.run(|log2_step| {
                steps[group] = libm::exp2f(log2_step);
                self.encode_with_steps(steps, bias)
                    .map(|level| (get_excess_decibels(&level), level))
            })?;
            steps[group] = libm::exp2f(result.parameter);
            best = result.output;
        }
        match self.encode_fills(best.params, &best.strips)? {
            Some((params, strips)) => self.measure(params, strips),
            None => Ok(best),
        }
    }

    fn extent(&self) -> Extent {
        self.context.reference.extent.mip(self.level)
    }

    /// The median residual of each color plane. Unlike the mean, it leaves an exact background exact.
    fn estimate_bias(&self) -> [i16; 4] {
        let reference = self.context.reference;
        let fraction_bits = self.metadata.fraction_bits();
        let height = self.extent().height as usize;
        let mut bias = [0; 4];
        let Some(decoded) = self.decoded else { return bias };
        for (plane, bias) in bias.iter_mut().enumerate().take(reference.color_plane_count()) {
            let get_pairs = |y| reference.line(self.level, y, plane).zip(decoded.line(y, plane));
            let pairs = (0..height).step_by((height / 16) | 1).flat_map(get_pairs);
            let mut residuals: Vec<i16> = pairs
                .map(|(value, &sample)| compute_residual(value, sample, fraction_bits))
                .collect();
            let middle = residuals.len() / 2;
            let median = *residuals.select_nth_unstable(middle).1;
            // A bias under half an 8-bit unit would only disturb texels that round correctly.
            if median.abs() << 1 >> fraction_bits > 0 {
                *bias = median.clamp(-255 << fraction_bits, 255 << fraction_bits);
            }
        }
        bias
    }

    fn encode_with_steps(
        &self,
        group_steps: [f32; 2],
        bias: [i16; 4],
    ) -> Result<CorrectedLevel, Error> {
        let (params, strips) = self.encode_corrections(group_steps, bias);
        self.measure(params, strips)
    }

    /// Codes the corrections with `group_steps` for color and alpha, in 8-bit units.
    fn encode_corrections(&self, group_steps: [f32; 2], bias: [i16; 4]) -> (LevelParams, Strips) {
        let mut params = self.coded.params;
        let mut strips = self.coded.strips.clone();
        let Some(decoded) = self.decoded else { return (params, strips) };
        let encoder = self.create_encoder(decoded, group_steps, bias);
        let execution = self.context.execution;
        let layout = StripLayout::new(self.extent());
        let sections = execution.map_jobs(0..strips.len(), &mut Vec::new(), |buffer, strip| {
            execution.vectorize(
                #[inline(always)]
                || encoder.encode_strip(layout.row_range(strip), buffer),
            )
        });
        if bias != [0; 4] || sections.iter().any(|section| !section.is_empty()) {
            params.correction = Some(encoder.params);
            strips
                .iter_mut()
                .zip(sections)
                .for_each(|(parts, section)| parts.corrections = section);
        }
        (params, strips)
    }

    /// The level with the fills that make its constant areas exact, or `None` if it needs none.
    fn encode_fills(
        &self,
        params: LevelParams,
        strips: &Strips,
    ) -> Result<Option<(LevelParams, Strips)>, Error> {
        let PassContext { execution, reference, exact_areas, .. } = *self.context;
        let Some(areas) = exact_areas else { return Ok(None) };
        let decoder = self.create_decoder(&params);
        let layout = StripLayout::new(self.extent());
        let fills = execution.map_jobs(
            strips.iter().enumerate(),
            &mut Default::default(),
            |buffers, (strip, parts)| {
                let search = execution.vectorize(
                    #[inline(always)]
                    || FillSearch::new(reference, self.level, layout.row_range(strip), areas),
                );
                let Some(search) = search else { return Ok(Vec::new()) };
                let decoded = decode_texels(
                    self.context,
                    &decoder,
                    self.level,
                    strip,
                    &params.join_chunk(parts),
                    buffers,
                )?;
                Ok(search.find_fills(decoded))
            },
        );
        let fills: Vec<_> = fills.into_iter().collect::<Result<_, Error>>()?;
        let max_fill_count = fills.iter().map(Vec::len).fold(0, usize::max) as u16;
        let add_fills = |(parts, fills): (&ChunkParts<Vec<u8>>, &Vec<_>)| ChunkParts {
            fills: encode_fills(fills, reference.planes.count()),
            ..parts.clone()
        };
        Ok((max_fill_count > 0).then(|| {
            (
                LevelParams { max_fill_count, ..params },
                strips.iter().zip(&fills).map(add_fills).collect(),
            )
        }))
    }

    fn measure(&self, params: LevelParams, strips: Strips) -> Result<CorrectedLevel, Error> {
        let chunks = params.join_chunks(&strips);
        let error =
            measure_level(self.context, &self.create_decoder(&params), self.level, &chunks)?;
        Ok(CorrectedLevel { params, strips, error })
    }

    fn create_decoder<'a>(&'a self, params: &'a LevelParams) -> LevelDecoder<'a> {
        LevelDecoder {
            simd: self.context.execution.simd,
            metadata: self.metadata,
            width: self.extent().width,
            refinement: Some((self.parent, params)),
        }
    }

    fn create_encoder<'a>(
        &'a self,
        decoded: &'a Planes,
        group_steps: [f32; 2],
        bias: [i16; 4],
    ) -> CorrectionEncoder<'a> {
        let context = self.context;
        let fraction_bits = self.metadata.fraction_bits();
        let mut steps = [0; 4];
        let mut distortion_weights = [0.0; 4];
        for component in 0..4 {
            let ideal_step =
                group_steps[usize::from(component >= context.reference.color_plane_count())];
            let constraint = Constraint::find(context, self.level, component);
            if let Some(max_step) = constraint.and_then(Constraint::get_max_step) {
                steps[component] = ((max_step * (1 << fraction_bits) as f32) as i16).min(MAX_STEP);
                continue;
            }
            let is_z = constraint.is_some_and(Constraint::is_z_sign);
            let step = if is_z { ideal_step.min(MAX_Z_STEP) } else { ideal_step };
            let basis_norm =
                context.color_transform.basis_vector(component).map_or(1.0, matrix::norm);
            steps[component] = ((step * (1 << fraction_bits) as f32 / basis_norm).round() as i16)
                .clamp(1, MAX_STEP);
            // A limited step keeps the rate-distortion trade-off of the ideal one.
            let ratio = step / ideal_step;
            distortion_weights[component] = ratio * ratio / DistortionMetric::Mse.lambda();
        }
        let is_per_plane = context.error_bound.is_some()
            && self.level == MipLevel::FULL
            && context.reference.planes.has_color();
        let params = CorrectionParams { steps, bias, is_per_plane };
        CorrectionEncoder {
            context,
            level: self.level,
            fraction_bits,
            decoded,
            params,
            distortion_weights,
        }
    }
}
