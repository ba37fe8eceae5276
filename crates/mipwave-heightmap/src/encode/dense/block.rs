//! Classification of one dense block, which selects how it is encoded.

use super::coast::encode_coast_block;
use super::extrapolate::extrapolate_samples;
use super::fit::BlockFit;
use super::pack::pack_constant_block;
use crate::dense::FormatTables;
use crate::encode::context::{BlockSamples, LevelContext};
use crate::format::{Block, HOLE};
use crate::sea::Sea;

/// Encodes any block. It overwrites the holes and padding in `samples`.
pub(in crate::encode) fn encode_block(context: &LevelContext, samples: &mut BlockSamples) -> Block {
    let tables = FormatTables::for_format(context.decoder.format);
    let heights = &samples.heights[..tables.sample_count()];
    let mut hole_mask = 0;
    if is_constant(heights) {
        return pack_constant_block(tables, heights[0], 0);
    } else if heights.iter().fold(false, |any, height| any | height.is_nan()) {
        hole_mask = heights.iter().rfold(0, |mask, height| mask << 1 | u64::from(height.is_nan()));
        let mut valid_heights = heights.iter().copied().filter(|height| !height.is_nan());
        match valid_heights.next() {
            None => return pack_constant_block(tables, HOLE, 0),
            Some(first) if valid_heights.all(|height| height == first) => {
                return pack_constant_block(tables, first, hole_mask);
            }
            Some(_) => {}
        }
    }
    let mean_offset = find_mean_offset(context.decoder.sea, heights);
    let valid_mask = extrapolate_samples(tables, samples, hole_mask);
    let heights = &samples.heights;
    let fit = BlockFit { context, tables, heights, hole_mask, valid_mask, mean_offset: 0 };
    match mean_offset {
        Some(mean_offset) => BlockFit { mean_offset, ..fit }.encode(),
        None => encode_coast_block(&fit),
    }
}

/// The steps to add to the mean of a block that lies entirely on one side of the sea level, which
/// cancel the dead zone. `None` for a coast block.
#[inline(always)]
pub(super) fn find_mean_offset(sea: Sea, heights: &[f32]) -> Option<i64> {
    if !sea.is_present()
        || !heights.iter().fold(false, |any, &height| any | (height <= sea.level()))
    {
        Some(0)
    } else if !heights.iter().fold(false, |any, &height| any | (height >= sea.level())) {
        Some(-i64::from(sea.band()))
    } else {
        None
    }
}

#[inline(always)]
pub(super) fn is_constant(heights: &[f32]) -> bool {
    heights.iter().all(|&height| height == heights[0])
}
