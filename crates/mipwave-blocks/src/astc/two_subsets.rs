//! The modes with two subsets, each with its own endpoints.

use fearless_simd::prelude::*;

use super::layout::{EndpointMode, Shape, WeightRange, finish_block, is_descending, start_block};
use super::partitions::{PARTITIONS, SEEDS};
use super::sequence::write_quints;
use crate::block_writer::BlockWriter;
use crate::candidate::Candidate;
use crate::fit::cutoff::Cutoff;
use crate::fit::encoded_subset::EncodedSubset;
use crate::fit::endpoints::BitDepth;
use crate::fit::partition::{Partition, gather};
use crate::fit::subset::Subset;
use crate::lanes::{Plane, outlined, splat};

#[inline(never)]
pub fn encode<S: Simd>(simd: S, rgba: &Subset<S, 4>, cutoff: Option<Cutoff>) -> Candidate<S> {
    outlined!(simd, {
        let partition = Partition::select(simd, &PARTITIONS, &rgba.color());
        let is_opaque = rgba.is_opaque();
        let mut best = Candidate::invalid(simd);
        if is_opaque.any_true() {
            best.replace_where(is_opaque, &encode_mode(rgba.color().planes, &partition, None));
        }
        if is_opaque.any_false() {
            best.replace_where(!is_opaque, &encode_mode(rgba.planes, &partition, cutoff));
        }
        best
    })
}

/// The bits of an endpoint channel, and the largest index, for `channel_count` channels.
const fn get_precision(channel_count: usize) -> (u32, i16) {
    if channel_count == 3 { (5, 4) } else { (4, 3) }
}

#[inline(always)]
fn encode_mode<S: Simd, const C: usize>(
    planes: &[Plane<S>; C],
    partition: &Partition<S>,
    cutoff: Option<Cutoff>,
) -> Candidate<S> {
    let simd = partition.number.simd;
    let first = encode_subset(simd, planes, &partition.texel_mask[0], cutoff);
    let second = encode_subset(simd, planes, &partition.texel_mask[1], cutoff);

    let shape = Shape::TwoSubsets { seed: gather(&SEEDS, partition.number) };
    let indices = partition.merge_indices([&first.indices, &second.indices]);
    let mut weights = BlockWriter::new(simd);
    let mut bits = if C == 3 {
        write_quints(&mut weights, &indices);
        start_block(simd, shape, WeightRange::Five, EndpointMode::Rgb)
    } else {
        weights.write_indices(&indices, [2; 3]);
        start_block(simd, shape, WeightRange::Four, EndpointMode::Rgba)
    };
    let (endpoint_bits, _) = get_precision(C);
    for [start, end] in [&first.codes, &second.codes] {
        for c in 0..C {
            bits.write(start[c] | end[c] << endpoint_bits, 2 * endpoint_bits);
        }
    }
    Candidate {
        bits: finish_block(bits, &weights),
        error: first.error.saturating_add(second.error),
    }
}

#[inline(never)]
fn encode_subset<S: Simd, const C: usize>(
    simd: S,
    planes: &[Plane<S>; C],
    texel_mask: &Plane<S>,
    cutoff: Option<Cutoff>,
) -> EncodedSubset<S, C> {
    outlined!(simd, {
        let (endpoint_bits, max_index) = get_precision(C);
        let (depth, max_index) = (BitDepth::new(simd, endpoint_bits), splat(simd, max_index));
        let subset = Subset::new(planes, Some(texel_mask));
        let mut line = subset.fit_refined(max_index);
        if C == 4 {
            line.extend_to_extremes(&subset);
        }
        let mut encoded = EncodedSubset::new(&subset, line.quantize(depth), depth, max_index);
        if let Some(cutoff) = cutoff.filter(|_| C == 4) {
            cutoff.reject_crossings(&subset, depth, &mut encoded);
        }
        encoded.reverse_where(is_descending(&encoded.codes, depth));
        encoded
    })
}
