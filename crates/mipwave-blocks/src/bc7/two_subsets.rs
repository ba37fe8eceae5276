//! Modes 1, 3 and 7: two subsets, each with its own endpoints.
//!
//! Counting the p-bit, mode 1 has 7-bit RGB endpoints with 3-bit indices, mode 3 has 8-bit RGB
//! endpoints with 2-bit indices, and mode 7 has 6-bit RGBA endpoints with 2-bit indices.

use fearless_simd::{prelude::*, u16x16};

use super::p_bit::PBitEndpoint;
use super::partitions::{ANCHORS, PARTITIONS};
use super::{normalize_anchor, start_block};
use crate::block_writer::BlockWriter;
use crate::candidate::Candidate;
use crate::fit::cutoff::Cutoff;
use crate::fit::encoded_subset::EncodedSubset;
use crate::fit::endpoints::BitDepth;
use crate::fit::partition::{Partition, gather};
use crate::fit::subset::Subset;
use crate::lanes::{I16Lanes, Mask, Plane, outlined, select, splat};

/// Mode 1 is chosen over mode 3 where the sum of the subsets' squared extents exceeds this.
const MODE_1_LENGTH_THRESHOLD: i16 = 600;

#[inline(never)]
pub fn encode<S: Simd>(simd: S, rgba: &Subset<S, 4>, cutoff: Option<Cutoff>) -> Candidate<S> {
    outlined!(simd, {
        let partition = Partition::select(simd, &PARTITIONS, &rgba.color());
        let is_opaque = rgba.is_opaque();
        let mut best = Candidate::invalid(simd);
        if is_opaque.any_true() {
            best.replace_where(is_opaque, &encode_opaque(rgba.color().planes, &partition));
        }
        if is_opaque.any_false() {
            best.replace_where(!is_opaque, &encode_with_alpha(rgba.planes, &partition, cutoff));
        }
        best
    })
}

#[inline(always)]
fn encode_opaque<S: Simd>(planes: &[Plane<S>; 3], partition: &Partition<S>) -> Candidate<S> {
    let first = Subset::new(planes, Some(&partition.texel_mask[0]));
    let second = Subset::new(planes, Some(&partition.texel_mask[1]));
    let lengths = first.diagonal_squared().saturating_add(second.diagonal_squared());
    let is_mode_1 = lengths.simd_gt(MODE_1_LENGTH_THRESHOLD);

    let subsets =
        [encode_opaque_subset(&first, is_mode_1), encode_opaque_subset(&second, is_mode_1)];
    let block = PartitionedBlock::new(subsets, partition, select(is_mode_1, 4, 2));
    let mut bits = block.pack::<3>();
    bits.replace_where(is_mode_1, &block.pack::<1>());
    Candidate { bits, error: block.error }
}

#[inline(always)]
fn encode_with_alpha<S: Simd>(
    planes: &[Plane<S>; 4],
    partition: &Partition<S>,
    cutoff: Option<Cutoff>,
) -> Candidate<S> {
    let [first, second] = &partition.texel_mask;
    let subsets =
        [encode_alpha_subset(planes, first, cutoff), encode_alpha_subset(planes, second, cutoff)];
    let block = PartitionedBlock::new(subsets, partition, splat(partition.number.simd, 2));
    Candidate { bits: block.pack::<7>(), error: block.error }
}

#[inline(never)]
fn encode_opaque_subset<S: Simd>(subset: &Subset<S, 3>, is_mode_1: Mask<S>) -> EncodedSubset<S, 3> {
    outlined!(is_mode_1.token(), {
        let (depth, max_index) = (BitDepth::select(is_mode_1, 7, 8), select(is_mode_1, 7, 3));
        let [start, end] = PBitEndpoint::quantize_pair(&subset.fit_refined(max_index), depth);
        // Mode 1 shares one p-bit between both endpoints.
        let shared = is_mode_1.to_vector();
        let start_is_odd = (start.p_bit_bias() + (end.p_bit_bias() & shared)).simd_gt(0);
        let end_is_odd = (end.p_bit_bias() + (start.p_bit_bias() & shared)).simd_gt(0);
        EncodedSubset::new(
            subset,
            [start.codes(start_is_odd), end.codes(end_is_odd)],
            depth,
            max_index,
        )
    })
}

#[inline(never)]
fn encode_alpha_subset<S: Simd>(
    planes: &[Plane<S>; 4],
    texel_mask: &Plane<S>,
    cutoff: Option<Cutoff>,
) -> EncodedSubset<S, 4> {
    let simd = texel_mask[0].simd;
    outlined!(simd, {
        let (depth, max_index) = (BitDepth::new(simd, 6), splat(simd, 3));
        let subset = Subset::new(planes, Some(texel_mask));
        let mut line = subset.fit_refined(max_index);
        line.extend_to_extremes(&subset);
        let [start, end] = PBitEndpoint::quantize_pair(&line, depth);
        let codes = [
            start.codes(start.select_p_bit_with_alpha()),
            end.codes(end.select_p_bit_with_alpha()),
        ];
        let mut encoded = EncodedSubset::new(&subset, codes, depth, max_index);
        if let Some(cutoff) = cutoff {
            cutoff.reject_crossings(&subset, depth, &mut encoded);
        }
        encoded
    })
}

/// The fields of a block with two subsets.
struct PartitionedBlock<S: Simd, const C: usize> {
    partition: I16Lanes<S>,
    endpoints: [[I16Lanes<S>; C]; 4],
    indices: Plane<S>,
    error: u16x16<S>,
}

impl<S: Simd, const C: usize> PartitionedBlock<S, C> {
    /// `top_bit` is the value of an index's highest bit.
    #[inline(always)]
    fn new(
        subsets: [EncodedSubset<S, C>; 2],
        partition: &Partition<S>,
        top_bit: I16Lanes<S>,
    ) -> Self {
        let [mut first, mut second] = subsets;
        let anchor = gather(&ANCHORS, partition.number);
        let mut anchor_index = second.indices[15];
        for texel in [2, 6, 8] {
            let is_anchor = anchor.simd_eq(texel as i16);
            anchor_index = is_anchor.select(second.indices[texel], anchor_index);
        }
        normalize_anchor(first.indices[0], &mut first);
        normalize_anchor(anchor_index, &mut second);

        let mut indices = partition.merge_indices([&first.indices, &second.indices]);
        drop_anchor_bit(&mut indices, anchor, top_bit);
        Self {
            partition: partition.number,
            endpoints: [first.codes[0], first.codes[1], second.codes[0], second.codes[1]],
            indices,
            error: first.error.saturating_add(second.error),
        }
    }

    #[inline(always)]
    fn pack<const MODE: u32>(&self) -> BlockWriter<S> {
        let (endpoint_bits, endpoints_per_p_bit, index_bits) = match MODE {
            1 => (6, 2, 3),
            3 => (7, 1, 2),
            _ => (5, 1, 2),
        };
        let endpoints = &self.endpoints;
        let mut bits = start_block(self.partition.simd, MODE);
        bits.write(self.partition, 6);
        for c in 0..C {
            bits.write(
                endpoints[0][c] >> 1 | (endpoints[1][c] >> 1) << endpoint_bits,
                2 * endpoint_bits,
            );
            bits.write(
                endpoints[2][c] >> 1 | (endpoints[3][c] >> 1) << endpoint_bits,
                2 * endpoint_bits,
            );
        }
        for p_bit in 0..4 / endpoints_per_p_bit {
            bits.write(endpoints[p_bit * endpoints_per_p_bit][0] & 1, 1);
        }
        bits.write_indices(&self.indices, [index_bits - 1, index_bits, index_bits - 1]);
        bits
    }
}

/// Removes the top bit of the index of texel `anchor` by shifting the later indices down one bit.
#[inline(always)]
fn drop_anchor_bit<S: Simd>(indices: &mut Plane<S>, anchor: I16Lanes<S>, top_bit: I16Lanes<S>) {
    for i in 2..16 {
        let own = anchor.simd_lt(i as i16).select(indices[i] >> 1, indices[i]);
        let next = if i < 15 { indices[i + 1] } else { splat(anchor.simd, 0) };
        indices[i] = own | (((next & 1) * top_bit) & anchor.simd_le(i as i16).to_vector());
    }
}
