//! The fields around a block's endpoints: its header before them, and its weights after them.

use fearless_simd::prelude::*;

use crate::block_writer::BlockWriter;
use crate::fit::endpoints::{Endpoints, Quantizer};
use crate::lanes::{I16Lanes, Mask, splat};

/// The number of weights that a texel chooses from. The value is the block mode of a 4x4 grid.
#[derive(Clone, Copy)]
pub enum WeightRange {
    Four = 0x042,
    Five = 0x052,
    Eight = 0x053,
    Sixteen = 0x242,
    ThirtyTwo = 0x253,
}

/// The channels of the endpoints. The value is the color endpoint mode that stores them directly.
#[derive(Clone, Copy)]
pub enum EndpointMode {
    Luminance = 0,
    Rgb = 8,
    Rgba = 12,
}

/// The kinds of block that have weights.
#[derive(Clone, Copy)]
pub enum Shape<S: Simd> {
    OneSubset,
    DualPlane,
    TwoSubsets { seed: I16Lanes<S> },
}

/// Writes the header. The endpoints follow it, as both ends of each channel in turn.
#[inline(always)]
pub fn start_block<S: Simd>(
    simd: S,
    shape: Shape<S>,
    weights: WeightRange,
    endpoints: EndpointMode,
) -> BlockWriter<S> {
    let mut bits = BlockWriter::new(simd);
    bits.write(splat(simd, weights as i16), 10);
    bits.write(splat(simd, matches!(shape, Shape::DualPlane).into()), 1);
    if let Shape::TwoSubsets { seed } = shape {
        bits.write(splat(simd, 1), 2);
        bits.write(seed, 10);
    }
    // 0 stands for one subset, or for two that share their endpoint mode.
    bits.write(splat(simd, 0), 2);
    bits.write(splat(simd, endpoints as i16), 4);
    bits
}

/// Adds `weights` to `bits`, from the block's last bit backward.
#[inline(always)]
pub fn finish_block<S: Simd>(mut bits: BlockWriter<S>, weights: &BlockWriter<S>) -> BlockWriter<S> {
    for i in 0..weights.bit_count().div_ceil(16) as usize {
        bits.words[7 - i] |= weights.words[i].reverse_bits();
    }
    bits
}

/// Whether the endpoints must be swapped: if R + G + B descends, a decoder applies blue contraction.
#[inline(always)]
pub fn is_descending<S: Simd, const C: usize>(
    [start, end]: &Endpoints<S, C>,
    quantizer: impl Quantizer<S>,
) -> Mask<S> {
    let mut difference = splat(start[0].simd, 0);
    for c in 0..3 {
        difference += quantizer.expand(end[c]) - quantizer.expand(start[c]);
    }
    difference.simd_lt(0)
}

/// A void-extent block, which stores one color in 16 bits a channel.
#[inline(always)]
pub fn encode_solid<S: Simd>([r, g, b, a]: [I16Lanes<S>; 4]) -> BlockWriter<S> {
    let ones = splat(r.simd, !0);
    let header = [splat(r.simd, 0xfdfc_u16.cast_signed()), ones, ones, ones];
    BlockWriter::from_halves(header, [r * 257, g * 257, b * 257, a * 257])
}
