//! Reconstructs the blocks whose mode is not plain, and keeps the blocks that predict them.

use fearless_simd::{Level, i16x16, i16x32, prelude::*, u8x64};
use mipwave_coefficients::BLOCK_WIDTH;

use super::value_list::ValueListBuffers;
use crate::buffer::AlignedBuffer;
use crate::error::StripError;
use crate::format::{BlockGrid, BlockLine, BlockMode, Transform, VERTICAL_SUBBAND};

/// Reusable memory for the block modes of one strip.
#[derive(Clone, Debug, Default)]
pub struct ModeBuffers {
    list: ValueListBuffers,
    history: AlignedBuffer,
}

impl ModeBuffers {
    /// The most heap memory that the blocks of `grid` need.
    pub fn required_memory(grid: BlockGrid) -> usize {
        ValueListBuffers::required_memory(grid.block_count())
            + AlignedBuffer::required_memory((grid.blocks_per_row() + 2) * BLOCK_WIDTH)
    }

    pub fn heap_bytes(&self) -> usize {
        self.list.heap_bytes() + self.history.heap_bytes()
    }
}

/// The block modes of a section. The default is for one that has none.
#[derive(Default)]
pub struct ModeDecoder<'a> {
    values: &'a [i16],
    next_index: usize,
    /// The lines of the previous block, and then the bottom line of the latest block at each position
    /// of a row. They have no reconstruction offsets.
    history: &'a mut [BlockLine],
}

impl<'a> ModeDecoder<'a> {
    /// Decodes the mode list in `bytes`, for the blocks of `grid`.
    pub fn new(
        simd: Level,
        bytes: &[u8],
        grid: BlockGrid,
        buffers: &'a mut ModeBuffers,
    ) -> Result<Self, StripError> {
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        let values = buffers.list.decode(simd, "mode", bytes, grid.block_count())?;
        let history = buffers.history.reuse((grid.blocks_per_row() + 2) * BLOCK_WIDTH)?;
        history.fill(0);
        Ok(Self { values, next_index: 0, history: history.as_chunks_mut().0 })
    }

    #[inline(always)]
    pub fn has_modes(&self) -> bool {
        !self.history.is_empty()
    }

    /// The mode list's value for the next block. An empty block has no entry in the list.
    #[inline(always)]
    pub fn read_value(&mut self, is_empty: bool) -> i16 {
        let listed = self.values.get(self.next_index).copied().unwrap_or(0);
        self.next_index += usize::from(!is_empty);
        std::hint::select_unpredictable(is_empty, BlockMode::COPY.to_value(), listed)
    }

    /// Records the `values` of the block at `position`.
    #[inline(always)]
    pub fn record_block<S: Simd>(&mut self, position: usize, values: i16x32<S>) {
        if let Some([previous_top, previous_bottom, .., above]) =
            self.history.get_mut(..position + 3)
        {
            let (top, bottom) = values.split();
            [*previous_top, *previous_bottom, *above] = [*top, *bottom, *bottom];
        }
    }

    /// The values of the block at `position`, which lies in `subband`. `step` is that of `mode`,
    /// before it is scaled for the transform.
    #[inline(always)]
    pub fn reconstruct_block<S: Simd>(
        &mut self,
        position: usize,
        subband: usize,
        mode: BlockMode,
        step: i16,
        indices: i16x32<S>,
    ) -> i16x32<S> {
        let simd = indices.simd;
        let transform = mode.transform(subband);
        let transformed = match transform {
            Transform::Identity => indices,
            Transform::Columns => {
                let (top, bottom) = indices.split();
                (top + bottom).combine(top - bottom)
            }
            Transform::Lines => apply_butterflies::<S, 4>(apply_butterflies::<S, 2>(
                apply_butterflies::<S, 1>(indices),
            )),
        };
        let is_vertical = subband == VERTICAL_SUBBAND;
        let left_mask = -i16::from(mode.is_predicted() & is_vertical);
        let above_mask = -i16::from(mode.is_predicted() & !is_vertical);
        let above = i16x16::load_array(simd, self.history[position + 2]) & above_mask;
        let top = above | (self.history[0][BLOCK_WIDTH - 1] & left_mask);
        let bottom = above | (self.history[1][BLOCK_WIDTH - 1] & left_mask);
        let values = transformed * transform.scale_step(step) + top.combine(bottom);
        self.record_block(position, values);
        values
    }
}

/// Replaces each two lanes that are `DISTANCE` apart by their sum and their difference.
#[inline(always)]
fn apply_butterflies<S: Simd, const DISTANCE: usize>(values: i16x32<S>) -> i16x32<S> {
    let simd = values.simd;
    let shuffle = u8x64::from_fn(simd, |byte| ((byte % 16) ^ (2 * DISTANCE)) as u8);
    let signs = i16x32::from_fn(simd, |lane| if lane & DISTANCE == 0 { 1 } else { -1 });
    let partners: i16x32<S> = values.to_bytes().swizzle_dyn_within_blocks(shuffle).bitcast();
    partners + values * signs
}
