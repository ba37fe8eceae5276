//! The fast path: a row of plain blocks, encoded in groups, one stage at a time.
//!
//! Each stage is a long dependency chain. Running it on several blocks in turn lets the CPU overlap
//! them. The few blocks that are not plain, or fail their first attempt, take [`encode_block`].

use fearless_simd::dispatch;

use super::block::{encode_block, find_mean_offset, is_constant};
use super::pack::Prefix;
use super::ranking::ProfileMask;
use super::search::{Quantization, Search};
use super::transform::Spectrum;
use crate::dense::FormatTables;
use crate::encode::context::{BlockSamples, LevelContext};
use crate::format::Block;
use crate::grid::SampleGrid;

const GROUP_LEN: usize = 8;

/// One block's results between stages.
#[derive(Default)]
struct BlockState {
    spectrum: Spectrum,
    quantization: Quantization,
    mean_offset: i64,
    is_plain: bool,
}

/// Gives the same result as [`encode_block`] on each block of `row`. The rounding must be `Nearest`.
pub(in crate::encode) fn encode_row(
    context: &LevelContext,
    source: SampleGrid<'_>,
    row: u32,
    blocks: &mut [Block],
) {
    // Gathering and packing are scalar code, but gain from auto-vectorization and BMI2 shifts.
    dispatch!(context.decoder.simd, _ => encode_groups(context, source, row, blocks));
}

#[inline(always)]
fn encode_groups(context: &LevelContext, source: SampleGrid<'_>, row: u32, blocks: &mut [Block]) {
    let decoder = context.decoder;
    let tables = FormatTables::for_format(decoder.format);
    let sample_count = tables.sample_count();
    let mut samples: [BlockSamples; GROUP_LEN] = Default::default();
    let mut states: [BlockState; GROUP_LEN] = Default::default();
    for (blocks, column) in blocks.chunks_mut(GROUP_LEN).zip((0..).step_by(GROUP_LEN)) {
        let samples = &mut samples[..blocks.len()];
        let states = &mut states[..blocks.len()];
        context.gather_samples(
            source,
            context.sample_rect(column, row, blocks.len() as u32),
            samples,
        );
        for (samples, state) in samples.iter().zip(&mut *states) {
            let mean_offset = find_mean_offset(decoder.sea, &samples.heights[..sample_count]);
            state.mean_offset = mean_offset.unwrap_or_default();
            state.is_plain = mean_offset.is_some()
                && samples.valid_extent.area() == sample_count as u64
                && !is_constant(&samples.heights[..sample_count])
                && state.spectrum.transform(decoder.simd, tables, &samples.heights, decoder.scale);
        }
        for state in states.iter_mut().filter(|state| state.is_plain) {
            let search = Search {
                tables,
                spectrum: &state.spectrum,
                prefix_len: 0,
                excluded: &ProfileMask::NONE,
            };
            search.run(decoder.simd, context.effort, &mut state.quantization);
        }
        for ((samples, state), block) in samples.iter_mut().zip(states).zip(blocks) {
            let quantization = &state.quantization;
            let mean = state.spectrum.quantize_mean(quantization.step) + state.mean_offset;
            let plain = if state.is_plain && quantization.can_hold_mean(mean) {
                Prefix::default().pack_block(tables, quantization, mean)
            } else {
                None
            };
            *block = plain.unwrap_or_else(|| encode_block(context, samples));
        }
    }
}
