//! Encoding of one level's blocks, dispatched on the format.

#[cfg(feature = "threads")]
use rayon::prelude::*;

use super::context::{BlockSamples, LevelContext, Rounding};
use super::{classic, dense};
use crate::format::Block;
use crate::grid::SampleGrid;
use crate::{Format, Rect};

/// Encodes `source` into `blocks`, the level's whole grid.
pub(super) fn encode_level(context: &LevelContext, source: SampleGrid<'_>, blocks: &mut [Block]) {
    let column_count = context.level.grid.width as usize;
    #[cfg(feature = "threads")]
    let rows = blocks.par_chunks_mut(column_count).with_min_len(1024 / column_count);
    #[cfg(not(feature = "threads"))]
    let rows = blocks.chunks_mut(column_count);
    rows.enumerate().for_each(|(row, blocks)| {
        if context.decoder.format != Format::Classic && context.rounding == Rounding::Nearest {
            return dense::encode_row(context, source, row as u32, blocks);
        }
        for (block, column) in blocks.iter_mut().zip(0..) {
            *block = encode_block(context, source, context.sample_rect(column, row as u32, 1));
        }
    });
}

/// Encodes `rect` of `source` as one block.
pub(super) fn encode_block(context: &LevelContext, source: SampleGrid<'_>, rect: Rect) -> Block {
    let mut samples = BlockSamples::default();
    context.gather_samples(source, rect, std::array::from_mut(&mut samples));
    match context.decoder.format {
        Format::Classic => classic::encode_block(context, &samples),
        _ => dense::encode_block(context, &mut samples),
    }
}
