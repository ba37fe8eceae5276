//! BC7: one subset, then a channel with its own indices, then two subsets.

mod dual_plane;
mod mode6;
mod p_bit;
mod partitions;
mod two_subsets;

use fearless_simd::prelude::*;

use crate::block_writer::BlockWriter;
use crate::candidate::Candidate;
use crate::fit::cutoff::Cutoff;
use crate::fit::encoded_subset::EncodedSubset;
use crate::fit::subset::Subset;
use crate::lanes::{I16Lanes, are_all_set, outlined, splat};
use crate::stages::Stages;

pub fn stages<S: Simd>() -> Stages<S> {
    Stages {
        first: encode_fast_modes,
        retries: [dual_plane::encode, two_subsets::encode],
        threshold_factors: [52.0, 180.0],
    }
}

/// Mode 5 for solid blocks, and mode 6 for the others.
#[inline(never)]
fn encode_fast_modes<S: Simd>(
    simd: S,
    rgba: &Subset<S, 4>,
    cutoff: Option<Cutoff>,
) -> Candidate<S> {
    outlined!(simd, {
        let rgba = &rgba.without_mask();
        let is_solid = rgba.range().simd_eq(0);
        let mut best = if are_all_set(is_solid) {
            Candidate::invalid(simd)
        } else if rgba.is_opaque().all_true() {
            mode6::encode(&rgba.color(), None)
        } else {
            mode6::encode(rgba, cutoff)
        };
        if is_solid.any_true() {
            best.replace_where(is_solid, &Candidate::optimal(dual_plane::encode_solid(rgba.min)));
        }
        best
    })
}

/// Starts blocks with the unary code of `mode`.
#[inline(always)]
fn start_block<S: Simd>(simd: S, mode: u32) -> BlockWriter<S> {
    let mut bits = BlockWriter::new(simd);
    bits.write(splat(simd, 1 << mode), mode + 1);
    bits
}

/// Reverses `subset` where the top bit of the `anchor` index is set, as BC7 does not store that bit.
#[inline(always)]
fn normalize_anchor<S: Simd, const C: usize>(
    anchor: I16Lanes<S>,
    subset: &mut EncodedSubset<S, C>,
) {
    subset.reverse_where((anchor * 2).simd_gt(subset.max_index));
}
