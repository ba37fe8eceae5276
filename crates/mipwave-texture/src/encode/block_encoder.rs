//! Selects the mode of each block of a strip, and codes the block in it.

use mipwave_coefficients::{BLOCK_HEIGHT, BLOCK_LEN, BLOCK_WIDTH, SectionWriter, TablePolicy};

use super::hadamard::{Lines, scale_lines, zip_lines};
use super::mode_estimate::{
    MODE_COUNT, ModeRates, ModeSearch, ModeUsage, compute_energy, estimate_cost, is_correlated,
};
use super::quantizer::{QuantizedBlock, RdoQuantizer};
use super::reconstruction::{CentroidStats, FloatBlock};
use super::settings::Effort;
use super::value_list::encode_value_list;
use crate::format::{BlockMode, ChunkParts, VERTICAL_SUBBAND, get_scan_order};

/// Above this magnitude in sample units, a predicted or transformed block could overflow.
const MAX_MODE_MAGNITUDE: f32 = 14_000.0;

/// About the least that a copied block costs, and one with indices. Most blocks cost less as zeros.
const MIN_COPY_BITS: f32 = 16.0;
const MIN_CODED_BITS: f32 = 24.0;

/// A block to code.
pub struct BlockInput<'a> {
    /// In units of `step`.
    pub residuals: &'a Lines,
    pub quantizer: &'a RdoQuantizer<'a>,
    pub subband: usize,
    pub step: i16,
    /// Whether `step` is the level's fine one.
    pub is_fine: bool,
    /// Among the blocks of the section, and among those of its row.
    pub position: usize,
    pub row_position: usize,
}

/// A block's coding in the mode that costs least so far.
struct Choice {
    /// Without the fine modes' offset.
    mode: BlockMode,
    /// `None` for a copy of the prediction.
    block: Option<(QuantizedBlock, FloatBlock)>,
}

/// Codes the blocks of one strip, in order of position.
pub struct BlockEncoder {
    section: SectionWriter,
    mode_values: Vec<i16>,
    search: ModeSearch,
    mode_rates: ModeRates,
    /// What the decoder predicts from, in sample units: the bottom line of the latest block at each
    /// position of a row. It is empty if blocks are neither predicted nor transformed.
    lines_above: Vec<[f32; BLOCK_WIDTH]>,
    /// The last value in each line of the previous block.
    left_values: [f32; BLOCK_HEIGHT],
    mode_usage: ModeUsage,
    has_modes: bool,
    centroids: CentroidStats,
    nonzero_count: u64,
}

pub struct CodedBlocks {
    pub parts: ChunkParts<Vec<u8>>,
    /// Whether any block has a mode other than the plain one.
    pub has_modes: bool,
    pub mode_usage: ModeUsage,
    /// Of the plain blocks.
    pub centroids: CentroidStats,
    pub nonzero_count: u64,
}

impl BlockEncoder {
    /// Blocks are predicted and transformed only if `blocks_per_row` is given.
    pub fn new(simd: fearless_simd::Level, effort: Effort, blocks_per_row: Option<usize>) -> Self {
        let search = ModeSearch::for_effort(effort);
        Self {
            section: match blocks_per_row {
                Some(_) => SectionWriter::with_empty_blocks(simd),
                None => SectionWriter::new(simd),
            },
            mode_values: Vec::new(),
            search,
            mode_rates: ModeRates::new(search),
            lines_above: vec![[0.0; _]; blocks_per_row.unwrap_or(0)],
            left_values: [0.0; _],
            mode_usage: ModeUsage::default(),
            has_modes: false,
            centroids: CentroidStats::default(),
            nonzero_count: 0,
        }
    }

    /// Codes the block unless zeros cost less, and returns its indices if it has any.
    /// `apply_threshold` may zero values before they are quantized.
    #[inline(always)]
    pub fn encode_block(
        &mut self,
        input: &BlockInput,
        apply_threshold: impl FnMut(&mut FloatBlock),
    ) -> Option<(FloatBlock, [i16; BLOCK_LEN])> {
        let zero_cost = input.quantizer.compute_distortion(input.residuals.as_flattened());
        if zero_cost < MIN_COPY_BITS {
            return None;
        }
        let prediction = self.predict_block(input);
        let choice = self.select_mode(input, prediction.as_ref(), zero_cost, apply_threshold)?;
        self.write_block(input, &choice);
        self.record_block(input, &choice, prediction.as_ref());
        choice.block.map(|(quantized, values)| (values, quantized.indices))
    }

    /// The prediction in sample units, or `None` if the block must be plain.
    #[inline(always)]
    fn predict_block(&self, input: &BlockInput) -> Option<Lines> {
        let above = self.lines_above.get(input.row_position)?;
        let limit = MAX_MODE_MAGNITUDE / f32::from(input.step);
        let values = input.residuals.as_flattened().iter();
        if values.fold(false, |is_large, value| is_large | (value.abs() > limit)) {
            return None;
        }
        Some(if input.subband == VERTICAL_SUBBAND {
            [[self.left_values[0]; _], [self.left_values[1]; _]]
        } else {
            [*above; _]
        })
    }

    /// The coding that costs least, if any costs less than `zero_cost`.
    #[inline(always)]
    fn select_mode(
        &self,
        input: &BlockInput,
        prediction: Option<&Lines>,
        zero_cost: f32,
        mut apply_threshold: impl FnMut(&mut FloatBlock),
    ) -> Option<Choice> {
        let BlockInput { residuals, quantizer, subband, step, position, .. } = *input;
        let mut best = None;
        let mut best_cost = zero_cost;
        let mut prediction_error = None;
        if let Some(prediction) = prediction {
            let reciprocal = 1.0 / f32::from(step);
            let error =
                zip_lines(residuals, prediction, |value, predicted| value - predicted * reciprocal);
            let distortion = quantizer.compute_distortion(error.as_flattened());
            let cost = distortion
                + self.section.rate_model().estimate_empty_block_bits()
                + quantizer.estimate_overhead_bits(&self.section, position);
            if cost < best_cost {
                best = Some(Choice { mode: BlockMode::COPY, block: None });
                best_cost = cost;
            }
            let max_energy = compute_energy(residuals) * self.search.max_unpredicted_energy;
            prediction_error = (compute_energy(&error) < max_energy).then_some(error);
        }
        if best_cost < MIN_CODED_BITS {
            return best;
        }

        // The transforms round, so lossless coding cannot use them.
        let allows_transforms = prediction.is_some() && quantizer.distortion_weight.is_finite();
        let mode_mask = self.shortlist_modes(input, prediction_error.as_ref(), allows_transforms);
        for mode in
            (0..MODE_COUNT as u16).filter(|index| mode_mask >> index & 1 == 1).map(BlockMode)
        {
            let transform = mode.transform(subband);
            let error =
                prediction_error.as_ref().filter(|_| mode.is_predicted()).unwrap_or(residuals);
            // Rounding makes the step of a transform differ slightly from `step` over its gain.
            let ratio = f32::from(transform.scale_step(step)) / f32::from(step);
            let lines = scale_lines(&transform.apply(error), 1.0 / (ratio * transform.length()));
            let distortion_weight =
                quantizer.distortion_weight * ratio * ratio * transform.length();
            let quantizer = RdoQuantizer { distortion_weight, ..*quantizer };
            if !quantizer.has_significant_coefficients(&lines) {
                continue;
            }
            let mut values = get_scan_order(subband).scan(&lines);
            apply_threshold(&mut values);
            let mode_bits = self.mode_rates.estimate_bits(mode);
            if let Some(quantized) =
                quantizer.quantize(&values, position, &self.section, best_cost - mode_bits)
            {
                best_cost = quantized.cost + mode_bits;
                best = Some(Choice { mode, block: Some((quantized, values)) });
            }
        }
        best
    }

    /// A bit for each mode whose estimated cost is near the least.
    #[inline(always)]
    fn shortlist_modes(
        &self,
        input: &BlockInput,
        prediction_error: Option<&Lines>,
        allows_transforms: bool,
    ) -> u32 {
        let mode_count = if allows_transforms { MODE_COUNT } else { 2 };
        let mut estimates = [f32::INFINITY; MODE_COUNT];
        let mut min_estimate = f32::INFINITY;
        // In reverse, so that the plain mode needs no estimate if it is the only candidate.
        for (index, estimate) in estimates[..mode_count].iter_mut().enumerate().rev() {
            let mode = BlockMode(index as u16);
            if mode == BlockMode::PLAIN && min_estimate.is_infinite() {
                return 1;
            }
            let transform = mode.transform(input.subband);
            let error = if mode.is_predicted() { prediction_error } else { Some(input.residuals) };
            if let Some(error) = error
                && is_correlated(error, transform, self.search.min_correlation)
            {
                let weight = input.quantizer.distortion_weight;
                *estimate = self.mode_rates.estimate_bits(mode)
                    + estimate_cost(&transform.apply(error), 1.0 / transform.length(), weight);
                min_estimate = min_estimate.min(*estimate);
            }
        }
        let max_estimate = min_estimate + self.search.margin_bits;
        estimates.iter().rfold(0, |mask, &estimate| mask << 1 | u32::from(estimate <= max_estimate))
    }

    #[inline(always)]
    fn write_block(&mut self, input: &BlockInput, choice: &Choice) {
        let mode = BlockMode(choice.mode.0 + u16::from(input.is_fine) * BlockMode::FIRST_FINE.0);
        self.has_modes |= mode != BlockMode::PLAIN;
        self.mode_usage.record_mode(choice.mode);
        match &choice.block {
            None => self.section.push_empty(input.position),
            Some((QuantizedBlock { indices, class, .. }, values)) => {
                let order = get_scan_order(input.subband);
                self.section.push(input.position, indices, *class, order);
                self.mode_values.push(mode.to_value());
                self.mode_rates.record_mode(choice.mode);
                self.nonzero_count +=
                    u64::from(indices.iter().map(|&index| u16::from(index != 0)).sum::<u16>());
                if mode == BlockMode::PLAIN {
                    self.centroids.add_block(values, indices);
                }
            }
        }
    }

    /// Reconstructs the block as the decoder does, for later ones to be predicted from.
    #[inline(always)]
    fn record_block(&mut self, input: &BlockInput, choice: &Choice, prediction: Option<&Lines>) {
        let Some(line_above) = self.lines_above.get_mut(input.row_position) else { return };
        let mode = choice.mode;
        let mut values = Lines::default();
        if let Some((QuantizedBlock { indices, .. }, _)) = &choice.block {
            let transform = mode.transform(input.subband);
            let step = f32::from(transform.scale_step(input.step));
            let mut scaled = [0.0; BLOCK_LEN];
            for (value, &index) in scaled.iter_mut().zip(indices) {
                *value = f32::from(index) * step;
            }
            values = transform.apply(&get_scan_order(input.subband).unscan(&scaled));
        }
        if let Some(prediction) = prediction.filter(|_| mode.is_predicted()) {
            values = zip_lines(&values, prediction, |value, predicted| value + predicted);
        }
        *line_above = values[BLOCK_HEIGHT - 1];
        self.left_values = [values[0][BLOCK_WIDTH - 1], values[1][BLOCK_WIDTH - 1]];
    }

    pub fn finish(mut self, table_policy: TablePolicy) -> CodedBlocks {
        // Blocks past the end of the list are plain.
        let len =
            self.mode_values.iter().rposition(|&value| value != 0).map_or(0, |index| index + 1);
        self.mode_values.truncate(len);
        let parts = ChunkParts {
            coefficients: self.section.finish(table_policy),
            modes: if self.has_modes { encode_value_list(&self.mode_values) } else { Vec::new() },
            ..ChunkParts::default()
        };
        let Self { has_modes, mode_usage, centroids, nonzero_count, .. } = self;
        CodedBlocks { parts, has_modes, mode_usage, centroids, nonzero_count }
    }
}
