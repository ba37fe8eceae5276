//! The input of the block encoders: a level's parameters, and one block's samples.

use super::options::Effort;
use crate::decoder::Decoder;
use crate::format::MAX_BLOCK_SAMPLES;
use crate::grid::SampleGrid;
use crate::layout::Level;
use crate::{Extent, Format, Heightmap, MipFilter, Rect};

/// The allowed sign of a decoded height's error. The discriminant is that sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rounding {
    Nearest = 0,
    Up = 1,
    Down = -1,
}

/// One block's heights, row by row, with NaN for holes.
#[repr(C, align(32))]
pub(super) struct BlockSamples {
    /// Samples outside the level replicate its edge.
    pub heights: [f32; MAX_BLOCK_SAMPLES],
    /// The size of the part that lies within the level.
    pub valid_extent: Extent,
}

impl Default for BlockSamples {
    fn default() -> Self {
        Self { heights: [0.0; _], valid_extent: Extent::new(0, 0) }
    }
}

/// The parameters that all blocks of one level share.
#[derive(Clone, Copy)]
pub(super) struct LevelContext {
    pub decoder: Decoder,
    pub level: Level,
    pub rounding: Rounding,
    pub effort: Effort,
}

impl LevelContext {
    pub fn new(map: &Heightmap, level: Level, effort: Effort) -> Self {
        let rounding = match map.layout.mip_filter {
            MipFilter::Max if level.offset > 0 => Rounding::Up,
            MipFilter::Min if level.offset > 0 => Rounding::Down,
            _ => Rounding::Nearest,
        };
        Self { decoder: map.decoder(), level, rounding, effort }
    }

    /// The level's samples in `block_count` horizontally adjacent blocks from (`column`, `row`).
    #[inline]
    pub fn sample_rect(&self, column: u32, row: u32, block_count: u32) -> Rect {
        Rect::new(column, row, block_count, 1)
            .scaled(self.level.block)
            .clipped(self.level.extent.into())
    }

    /// Copies `rect` of `source`, which is at most one block high, into consecutive `blocks`.
    #[inline(always)]
    pub fn gather_samples(&self, source: SampleGrid<'_>, rect: Rect, blocks: &mut [BlockSamples]) {
        match self.decoder.format {
            _ if self.level.is_exact() => gather_single_samples(source, rect, blocks),
            Format::Classic | Format::Dense8 => gather_blocks::<4, 4>(source, rect, blocks),
            Format::Dense4 => gather_blocks::<8, 4>(source, rect, blocks),
            Format::Dense2 => gather_blocks::<8, 8>(source, rect, blocks),
        }
    }
}

/// Iterates over whole rows, so that several cache misses are in flight at once.
#[inline(always)]
fn gather_blocks<const W: usize, const H: usize>(
    source: SampleGrid<'_>,
    rect: Rect,
    blocks: &mut [BlockSamples],
) {
    for y in 0..H {
        let row = source.raw_row(rect.y + (y as u32).min(rect.height - 1));
        let row = &row[(rect.x as usize).min(row.len() - 1)..];
        let (full_rows, remainder) = row[..row.len().min(rect.width as usize)].as_chunks::<W>();
        for (block, raw) in blocks.iter_mut().zip(full_rows) {
            block.heights.as_chunks_mut().0[y] = *raw;
        }
        for (index, block) in blocks.iter_mut().enumerate().skip(full_rows.len()) {
            let last = full_rows.len() * W + remainder.len() - 1;
            let height = |x: usize| row[(index * W + x).min(last)];
            block.heights.as_chunks_mut::<W>().0[y] = std::array::from_fn(height);
        }
    }
    for (block, x) in blocks.iter_mut().zip((0..).step_by(W)) {
        let heights = &mut block.heights[..W * H];
        // Normalizing compiles to masked stores, which are slow on AMD even with an empty mask.
        if heights.iter().fold(false, |any, &raw| any | source.is_hole(raw)) {
            heights.iter_mut().for_each(|height| *height = source.normalize_hole(*height));
        }
        block.valid_extent = Extent::new((rect.width - x).min(W as u32), rect.height);
    }
}

/// Makes a constant block of each sample, for an exact level.
#[cold]
fn gather_single_samples(source: SampleGrid<'_>, rect: Rect, blocks: &mut [BlockSamples]) {
    for (block, (x, y)) in blocks.iter_mut().zip(rect.points()) {
        *block = BlockSamples { heights: [source.get(x, y); _], valid_extent: Extent::new(1, 1) };
    }
}
