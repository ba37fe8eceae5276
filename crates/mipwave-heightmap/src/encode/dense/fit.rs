//! The least-squares fit of one block that is not constant, with its retries.

use super::pack::Prefix;
use super::ranking::ProfileMask;
use super::search::{Quantization, Search};
use super::transform::Spectrum;
use crate::dense::{FixedPointScale, FormatTables};
use crate::encode::context::{LevelContext, Rounding};
use crate::encode::options::Effort;
use crate::encode::pow2::{ceil_log2, exp2};
use crate::format::{Block, MAX_BLOCK_SAMPLES};

/// About one block in 40 packs to a word that is not a normal float, and tries another profile.
const MAX_PROFILE_ATTEMPTS: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct BlockFit<'a> {
    pub context: &'a LevelContext,
    pub tables: &'static FormatTables,
    /// The samples, with holes and padding extrapolated.
    pub heights: &'a [f32; MAX_BLOCK_SAMPLES],
    pub hole_mask: u64,
    /// Bit `k` is set if sample `k` is neither a hole nor padding.
    pub valid_mask: u64,
    /// The steps to add to the quantized mean.
    pub mean_offset: i64,
}

/// Why a quantized block cannot be stored.
enum PackError {
    MeanOutOfRange,
    NonNormalFloatWord,
}

impl BlockFit<'_> {
    pub fn encode(&self) -> Block {
        let block = self.encode_with_any_scale();
        let has_padding =
            ((self.valid_mask | self.hole_mask).count_ones() as usize) < self.tables.sample_count();
        if has_padding && self.context.effort != Effort::Fast {
            self.refit_padding(block)
        } else {
            block
        }
    }

    /// Encodes an extended block that disables the sea's dead zone. Fails if the block has holes or
    /// lies outside the map's scale.
    pub fn encode_without_dead_zone(&self) -> Option<Block> {
        (self.hole_mask == 0).then(|| {
            self.encode_with_prefix(&Prefix::without_dead_zone(), self.context.decoder.scale)
        })?
    }

    /// The indices of the samples that are neither holes nor padding.
    pub fn valid_indices(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.tables.sample_count()).filter(|k| self.valid_mask >> k & 1 == 1)
    }

    pub fn is_sea(&self, k: usize) -> bool {
        self.heights[k] == self.context.decoder.sea.level()
    }

    /// The scale of a block with its own `exponent`, or the map's scale for `None`.
    pub fn scale_for(&self, exponent: Option<u8>) -> FixedPointScale {
        exponent.map_or(self.context.decoder.scale, FixedPointScale::for_block)
    }

    /// The block exponents that can hold the heights, in ascending order.
    pub fn block_exponents(&self) -> impl Iterator<Item = u8> {
        let peak = self.heights.iter().fold(0f32, |peak, height| peak.max(height.abs()));
        let first = (ceil_log2(peak.into()) + 127 - 23).max(FixedPointScale::MIN_EXPONENT.into());
        first as u8..u8::MAX
    }

    #[inline]
    fn encode_with_any_scale(&self) -> Block {
        self.encode_with_exponent(None).unwrap_or_else(|| {
            self.block_exponents()
                .find_map(|exponent| self.encode_with_exponent(Some(exponent)))
                .expect("a salted block fits any scale whose span far exceeds its heights")
        })
    }

    /// Sets the padding to its decoded value in `first` and searches again, so that no bits are
    /// spent on the padding's error. Returns the better block.
    fn refit_padding(&self, first: Block) -> Block {
        let decoded = self.context.decoder.decode_block(first);
        let mut heights = *self.heights;
        for k in (0..self.tables.sample_count())
            .filter(|k| (self.valid_mask | self.hole_mask) >> k & 1 == 0)
        {
            heights[k] = decoded[k];
        }
        let second = BlockFit { heights: &heights, ..*self }.encode_with_any_scale();
        let squared_error =
            |decoded| self.residuals(&decoded).map(|error| error * error).sum::<f64>();
        let is_better =
            squared_error(self.context.decoder.decode_block(second)) < squared_error(decoded);
        if is_better { second } else { first }
    }

    /// Encodes with the block's own `exponent`, or with the map's scale if that is `None`. Fails if
    /// the heights lie outside the scale.
    fn encode_with_exponent(&self, exponent: Option<u8>) -> Option<Block> {
        let scale = self.scale_for(exponent);
        self.encode_with_prefix(&Prefix::new(self.tables, exponent, self.hole_mask), scale)
    }

    fn encode_with_prefix(&self, prefix: &Prefix, scale: FixedPointScale) -> Option<Block> {
        let Self { context, tables, .. } = *self;
        let mut spectrum = Spectrum::default();
        spectrum.transform(context.decoder.simd, tables, self.heights, scale).then_some(())?;
        let mut quantization = Quantization::default();
        let mut excluded = ProfileMask::NONE;
        for _ in 0..MAX_PROFILE_ATTEMPTS {
            let search = Search {
                tables,
                spectrum: &spectrum,
                prefix_len: prefix.len(),
                excluded: &excluded,
            };
            search.run(context.decoder.simd, context.effort, &mut quantization);
            match self.pack_block(prefix, &spectrum, &quantization, scale) {
                Ok(block) => return Some(block),
                Err(PackError::MeanOutOfRange) => return None,
                Err(PackError::NonNormalFloatWord) => {
                    excluded.exclude_profile(quantization.profile)
                }
            }
        }
        None
    }

    /// Packs the block, and moves its mean until every error has the sign that the rounding allows.
    fn pack_block(
        &self,
        prefix: &Prefix,
        spectrum: &Spectrum,
        quantization: &Quantization,
        scale: FixedPointScale,
    ) -> Result<Block, PackError> {
        let step = quantization.step;
        let mut mean = spectrum.quantize_mean(step) + self.mean_offset;
        while quantization.can_hold_mean(mean) {
            let block = prefix
                .pack_block(self.tables, quantization, mean)
                .ok_or(PackError::NonNormalFloatWord)?;
            let violation = self.measure_bound_violation(block);
            if violation <= 0.0 {
                return Ok(block);
            }
            let mean_step = exp2(scale.sum_unit_log2() + step.mean_shift() as i32);
            mean += (violation / mean_step).ceil() as i64 * self.context.rounding as i64;
        }
        Err(PackError::MeanOutOfRange)
    }

    /// The largest error of the sign that the rounding forbids, or 0.
    fn measure_bound_violation(&self, block: Block) -> f64 {
        if self.context.rounding == Rounding::Nearest {
            return 0.0;
        }
        let direction = f64::from(self.context.rounding as i8);
        let decoded = self.context.decoder.decode_block(block);
        self.residuals(&decoded).map(|residual| residual * direction).fold(0.0, f64::max)
    }

    /// Each valid sample minus its decoded height.
    fn residuals(&self, decoded: &[f32; MAX_BLOCK_SAMPLES]) -> impl Iterator<Item = f64> {
        self.valid_indices().map(|k| f64::from(self.heights[k]) - f64::from(decoded[k]))
    }
}
