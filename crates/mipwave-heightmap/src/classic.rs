//! Decoding of the classic format: a minimum, a maximum and sixteen 4-bit indices.

use fearless_simd::{f32x8, prelude::*};

use crate::format::Block;
use crate::grid::HOLE_MAGNITUDE;
use crate::kernel::{Kernel, unpack_nibbles};
use crate::{Extent, Format};

/// The index that decodes to the block's maximum.
pub(crate) const MAX_INDEX: u32 = 15;

/// Whether the specification allows `block`.
#[inline(always)]
pub(crate) fn is_valid_block(block: &Block) -> bool {
    let [min, max] = read_endpoints(block);
    -HOLE_MAGNITUDE < min && min <= max && max < HOLE_MAGNITUDE
}

#[inline(always)]
fn read_endpoints(block: &Block) -> [f32; 2] {
    let words = block.as_chunks().0;
    [f32::from_le_bytes(words[0]), f32::from_le_bytes(words[1])]
}

/// Decodes rows `2 * pair` and `2 * pair + 1`.
///
/// It interpolates in `f64`, and [`MAX_INDEX`] selects `max` itself, which interpolation could miss
/// by a rounding error. Both are needed for a decoded map to encode to the same heights.
#[inline(always)]
fn decode_row_pair<S: Simd>(simd: S, block: &Block, pair: usize) -> [f32; 8] {
    let [min, max] = read_endpoints(block);
    let indices = unpack_nibbles(simd, u32::from_le_bytes(block.as_chunks().0[2 + pair]));
    let (upper_row, lower_row) = indices.cast_signed().to_float::<f32x8<S>>().widen();
    let base = f64::from(min);
    let step = (f64::from(max) - base) / f64::from(MAX_INDEX);
    let heights = (upper_row * step + base).narrow(lower_row * step + base);
    indices.simd_eq(MAX_INDEX).select(f32x8::splat(simd, max), heights).to_array()
}

#[derive(Clone, Copy)]
pub(crate) struct ClassicKernel;

impl Kernel for ClassicKernel {
    const BLOCK_EXTENT: Extent = Format::Classic.block_extent();

    type Scratch = ();

    #[inline(always)]
    fn decode_batch<S: Simd>(
        self,
        simd: S,
        blocks: &[Block],
        _: &mut (),
        out: &mut [f32],
        pitch: usize,
    ) {
        for (column, block) in blocks.iter().enumerate() {
            for y in [0, 2] {
                let heights = decode_row_pair(simd, block, y / 2);
                out[y * pitch + 4 * column..][..4].copy_from_slice(&heights[..4]);
                out[(y + 1) * pitch + 4 * column..][..4].copy_from_slice(&heights[4..]);
            }
        }
    }

    #[inline(always)]
    fn decode_sample<S: Simd>(self, simd: S, block: &Block, x: usize, y: usize) -> f32 {
        decode_row_pair(simd, block, y / 2)[y % 2 * 4 + x]
    }
}
