//! Quantizes and codes one level's residuals.

use std::array::from_fn;

use mipwave_coefficients::{BLOCK_HEIGHT, BLOCK_LEN};
use mipwave_haar::level_weight;
use mipwave_haar::rows::Predictor;
use mipwave_types::MipLevel;

use super::block_encoder::{BlockEncoder, BlockInput, CodedBlocks};
use super::hadamard::scale_lines;
use super::mode_estimate::ModeUsage;
use super::palette::MagnitudeHistogram;
use super::predictor::select_predictor;
use super::quantizer::RdoQuantizer;
use super::reconstruction::{CentroidStats, FloatBlock, ReconstructionLevels};
use super::residuals::{LevelResiduals, ResidualRow, SubbandQuantizer};
use super::settings::Effort;
use super::steps::Steps;
use super::threshold::{Rank, ThresholdMode};
use crate::format::{ChunkParts, LOSSY_FRACTION_BITS, LevelParams, StripLayout};

/// In a smaller level, block modes save less than their list and their metadata take.
const MIN_AREA_WITH_MODES: u64 = 64 * 32;

/// A level without its corrections.
#[derive(Default)]
pub struct CodedLevel {
    pub params: LevelParams,
    /// The coefficients and block modes of each strip.
    pub strips: Vec<ChunkParts<Vec<u8>>>,
    /// For each strip.
    pub mode_usages: Vec<ModeUsage>,
    pub nonzero_count: u64,
    /// The ranks of the nonzero coefficients, in [`ThresholdMode::CollectRanks`].
    pub ranks: Vec<Rank>,
}

pub fn encode_level(residuals: &LevelResiduals, coarser: &CodedLevel) -> CodedLevel {
    let encoder = LevelEncoder::new(residuals, coarser);
    let execution = residuals.context.execution;
    let strip_count = StripLayout::new(residuals.extent()).strip_count();
    let strips = execution.map_jobs(0..strip_count, &mut ResidualRow::default(), |row, strip| {
        execution.vectorize(
            #[inline(always)]
            || encoder.encode_strip(strip, row),
        )
    });

    let mut level = CodedLevel::default();
    let mut centroids = CentroidStats::default();
    let mut has_modes = false;
    for (blocks, ranks) in strips {
        centroids.merge(&blocks.centroids);
        has_modes |= blocks.has_modes;
        level.nonzero_count += blocks.nonzero_count;
        level.mode_usages.push(blocks.mode_usage);
        level.strips.push(blocks.parts);
        level.ranks.extend(ranks);
    }
    level.params = LevelParams {
        predictor: encoder.predictor,
        steps: encoder.steps.coded,
        offsets: centroids
            .update_centroids(8.0 / encoder.compute_distortion_weight(&encoder.steps, 0)),
        fine_steps: has_modes.then_some(encoder.fine_steps.coded),
        ..LevelParams::default()
    };
    level
}

/// The parameters that hold for a whole level.
struct LevelEncoder<'a> {
    residuals: &'a LevelResiduals<'a>,
    coarser: &'a CodedLevel,
    predictor: Predictor,
    steps: Steps,
    /// For the blocks in smooth areas.
    fine_steps: Steps,
    reconstruction_levels: ReconstructionLevels,
    max_magnitude: i16,
}

impl<'a> LevelEncoder<'a> {
    fn new(residuals: &'a LevelResiduals<'a>, coarser: &'a CodedLevel) -> Self {
        let steps = Steps::new(residuals);
        let mut encoder = Self {
            residuals,
            coarser,
            predictor: select_predictor(residuals, steps.coded),
            steps,
            fine_steps: steps.refine(residuals),
            reconstruction_levels: ReconstructionLevels::UNIFORM,
            max_magnitude: i16::MAX,
        };
        if let Some(palette_size) = residuals.context.settings.palette {
            encoder.max_magnitude = i16::from(palette_size - 1) / 2;
            let palette = encoder.measure_magnitudes().fit_palette(encoder.max_magnitude);
            encoder.steps = Steps::from_ideal(steps.ideal, palette.step_scale);
            encoder.fine_steps = encoder.steps;
            encoder.reconstruction_levels = palette.levels;
        }
        encoder
    }

    fn measure_magnitudes(&self) -> MagnitudeHistogram {
        let grid = self.residuals.grid();
        let quantizers = self.residuals.create_quantizers(self.steps.coded);
        let mut row = ResidualRow::default();
        let mut histogram = MagnitudeHistogram::new();
        for block_row in 0..grid.row_count {
            self.residuals.compute_row(self.predictor, block_row, &mut row);
            for quantizer in &quantizers {
                let blocks =
                    (0..grid.column_count).map(|column| quantizer.load_block(&row, grid, column));
                blocks.flatten().flatten().for_each(|residual| histogram.add(residual));
            }
        }
        histogram
    }

    /// See [`RdoQuantizer::distortion_weight`]. It follows the ideal step, not the coded one.
    fn compute_distortion_weight(&self, steps: &Steps, component: usize) -> f32 {
        if self.residuals.metadata.is_lossless {
            return f32::INFINITY;
        }
        let ratio = f32::from(steps.coded[component]) / steps.ideal[component];
        ratio * ratio / self.residuals.context.lambda()
    }

    /// Whether to try to predict and transform the blocks of the strip that starts at row `top`.
    fn searches_modes(&self, top: usize) -> bool {
        let LevelResiduals { context, level, .. } = *self.residuals;
        let coarser_layout = StripLayout::new(context.reference.extent.mip(MipLevel(level.0 + 1)));
        let coarser_usage = self.coarser.mode_usages.get(top / 2 / coarser_layout.rows_per_strip);
        let is_worthwhile = match context.settings.effort {
            Effort::Fast => false,
            // The two finest levels take nearly all of the time.
            Effort::Normal => {
                level > MipLevel(1) || !coarser_usage.is_some_and(|usage| usage.is_negligible())
            }
            Effort::Best => true,
        };
        // Only plain blocks have a palette's reconstruction levels.
        is_worthwhile
            && context.settings.palette.is_none()
            && self.residuals.extent().area() >= MIN_AREA_WITH_MODES
    }

    /// The strip's blocks, and their ranks in [`ThresholdMode::CollectRanks`].
    #[inline(always)]
    fn encode_strip(&self, strip: usize, row: &mut ResidualRow) -> (CodedBlocks, Vec<Rank>) {
        let LevelResiduals { context, metadata, level, .. } = *self.residuals;
        let grid = self.residuals.grid();
        let rows = StripLayout::new(self.residuals.extent()).row_range(strip);
        let first_block_row = rows.start / (2 * BLOCK_HEIGHT);
        let subbands = self.residuals.create_quantizers(self.steps.coded);
        let searches_modes = self.searches_modes(rows.start);
        let mut encoder = BlockEncoder::new(
            context.execution.simd,
            context.settings.effort,
            searches_modes.then(|| grid.blocks_per_row()),
        );
        let mut is_smooth = vec![false; grid.column_count];
        let mut nonzero_ranks = Vec::new();
        for block_row in first_block_row..rows.end.div_ceil(2 * BLOCK_HEIGHT) {
            self.residuals.compute_row(self.predictor, block_row, row);
            if let Some((areas, _)) = context.smooth_areas {
                areas.mark_blocks(level, block_row, &mut is_smooth);
            }
            for (subband_index, scaling) in subbands.iter().enumerate() {
                let SubbandQuantizer { component, subband, .. } = *scaling;
                let [ordinary, fine] = [&self.steps, &self.fine_steps].map(|steps| {
                    let step = metadata.subband_steps(steps.coded[component])[subband];
                    let quantizer = RdoQuantizer {
                        execution: context.execution,
                        levels: &self.reconstruction_levels,
                        distortion_weight: self.compute_distortion_weight(steps, component),
                        max_magnitude: self.max_magnitude.min(i16::MAX / step),
                        effort: context.settings.effort,
                    };
                    (step, quantizer)
                });
                for (column, &is_smooth) in is_smooth.iter().enumerate() {
                    let is_fine = is_smooth && fine.0 < ordinary.0;
                    let (step, quantizer) = if is_fine { &fine } else { &ordinary };
                    let step_ratio = f32::from(ordinary.0) / f32::from(*step);
                    let residuals = scale_lines(&scaling.load_block(row, grid, column), step_ratio);
                    let row_position = subband_index * grid.column_count + column;
                    let input = BlockInput {
                        residuals: &residuals,
                        quantizer,
                        subband,
                        step: *step,
                        is_fine,
                        position: (block_row - first_block_row) * grid.blocks_per_row()
                            + row_position,
                        row_position,
                    };
                    let block_index = block_row * grid.blocks_per_row() + row_position;
                    let rank_block = |block: &FloatBlock| {
                        self.rank_block(block, component, step_ratio, block_index)
                    };
                    let coded = encoder.encode_block(&input, |block| {
                        context.threshold_mode.apply(block, rank_block);
                    });
                    if let (Some((block, indices)), ThresholdMode::CollectRanks) =
                        (coded, context.threshold_mode)
                    {
                        let ranks = rank_block(&block).into_iter().zip(indices);
                        nonzero_ranks
                            .extend(ranks.filter(|&(_, index)| index != 0).map(|(rank, _)| rank));
                    }
                }
            }
        }
        (encoder.finish(context.table_policy()), nonzero_ranks)
    }

    /// Ranks the coefficients of the level's block `block_index`, whose step is the ordinary one
    /// divided by `step_ratio`.
    fn rank_block(
        &self,
        block: &FloatBlock,
        component: usize,
        step_ratio: f32,
        block_index: usize,
    ) -> [Rank; BLOCK_LEN] {
        let LevelResiduals { context, level, .. } = *self.residuals;
        // A coded coefficient is twice the Haar detail. The diagonal one is four times, with twice the step.
        let step =
            f32::from(self.steps.coded[component]) / (2 << LOSSY_FRACTION_BITS) as f32 / step_ratio;
        let weight = step * level_weight(context.reference.extent.mip_count() - 2 - level.0, 2);
        from_fn(|index| {
            let id = ((block_index * BLOCK_LEN + index) << 4) as u32 | u32::from(level.0);
            Rank::new(block[index] * weight, id)
        })
    }
}
