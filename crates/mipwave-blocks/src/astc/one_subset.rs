//! The fast modes, in which all channels of all texels share one pair of endpoints.

use fearless_simd::prelude::*;

use super::layout::{
    EndpointMode, Shape, WeightRange, encode_solid, finish_block, is_descending, start_block,
};
use super::trit_range::TritRange;
use crate::block_writer::BlockWriter;
use crate::candidate::Candidate;
use crate::fit::cutoff::Cutoff;
use crate::fit::encoded_subset::{EncodedSubset, Interpolator};
use crate::fit::endpoints::{INDEX_ONE, select_warped_indices};
use crate::fit::subset::Subset;
use crate::lanes::{Mask, are_all_set, outlined, round_to_i16, select, splat, to_f32};

const ENDPOINT_RANGE: TritRange<6> = TritRange;

#[inline(never)]
pub fn encode<S: Simd>(simd: S, rgba: &Subset<S, 4>, cutoff: Option<Cutoff>) -> Candidate<S> {
    outlined!(simd, {
        let rgba = &rgba.without_mask();
        let is_solid = rgba.range().simd_eq(0);
        let is_opaque = rgba.is_opaque();
        let is_gray = find_gray_blocks(rgba, is_opaque & !is_solid);
        let mut best = if are_all_set(is_solid | is_gray) {
            Candidate::invalid(simd)
        } else if are_all_set(is_solid | is_opaque) {
            encode_color(&rgba.color(), Mask::splat(simd, true), None)
        } else {
            encode_color(rgba, is_opaque, cutoff)
        };
        if is_gray.any_true() {
            best.replace_where(is_gray, &Candidate::optimal(encode_gray(rgba)));
        }
        if is_solid.any_true() {
            best.replace_where(is_solid, &Candidate::optimal(encode_solid(rgba.min)));
        }
        best
    })
}

/// Those of the `candidates` in which R, G and B are equal.
#[inline(always)]
fn find_gray_blocks<S: Simd>(rgba: &Subset<S, 4>, candidates: Mask<S>) -> Mask<S> {
    let mut difference = rgba.sum[0] ^ rgba.sum[1] | rgba.sum[0] ^ rgba.sum[2];
    if (candidates & difference.simd_eq(0)).any_true() {
        let [red, green, blue, _] = rgba.planes;
        for i in 0..16 {
            difference |= red[i] ^ green[i] | red[i] ^ blue[i];
        }
    }
    candidates & difference.simd_eq(0)
}

/// Encodes four channels, or three with opaque alpha. Opaque blocks come out the same either way.
#[inline(always)]
fn encode_color<S: Simd, const C: usize>(
    texels: &Subset<S, C>,
    is_opaque: Mask<S>,
    cutoff: Option<Cutoff>,
) -> Candidate<S> {
    let max_index = select(is_opaque, 15, 7);
    let mut line = texels.fit(max_index);
    if C == 4 {
        line.extend_to_extremes(texels);
    }
    let codes = line.quantize(ENDPOINT_RANGE);
    let interpolator = Interpolator::new(&codes, ENDPOINT_RANGE, max_index);
    // The 16 weights lie on average 0.1 steps nearer to their endpoint than evenly spaced ones.
    let shift = is_opaque.to_vector() & (INDEX_ONE / 10);
    let indices = select_warped_indices(
        texels.planes,
        &interpolator.endpoints,
        max_index,
        #[inline(always)]
        |position| position - (position - 8 * INDEX_ONE).min(shift).max(-shift),
    );
    let mut encoded = EncodedSubset::with_indices(texels, codes, &interpolator, indices, max_index);
    if let Some(cutoff) = cutoff {
        cutoff.reject_crossings(texels, ENDPOINT_RANGE, &mut encoded);
    }
    encoded.reverse_where(is_descending(&codes, ENDPOINT_RANGE));

    let mut bits = pack_color::<S, C, 3>(&encoded);
    if C == 4 {
        bits.replace_where(!is_opaque, &pack_color::<S, C, 4>(&encoded));
    }
    Candidate { bits, error: encoded.error }
}

/// Stores the first `STORED` channels.
#[inline(always)]
fn pack_color<S: Simd, const C: usize, const STORED: usize>(
    encoded: &EncodedSubset<S, C>,
) -> BlockWriter<S> {
    let simd = encoded.max_index.simd;
    let (weight_range, weight_bits, endpoint_mode) = match STORED {
        3 => (WeightRange::Sixteen, 4, EndpointMode::Rgb),
        _ => (WeightRange::Eight, 3, EndpointMode::Rgba),
    };
    let mut bits = start_block(simd, Shape::OneSubset, weight_range, endpoint_mode);
    ENDPOINT_RANGE.write_endpoints(&mut bits, &encoded.codes, STORED);
    let mut weights = BlockWriter::new(simd);
    weights.write_indices(&encoded.indices, [weight_bits; 3]);
    finish_block(bits, &weights)
}

/// The 32 weights are the multiples of 1/32 without the middle one, so endpoints that are 32 apart
/// give all but one of the values between them exactly, and a range below 16 avoids that one.
#[inline(always)]
fn encode_gray<S: Simd>(rgba: &Subset<S, 4>) -> BlockWriter<S> {
    let simd = rgba.min[0].simd;
    let span = (rgba.max[0] - rgba.min[0]).max(32);
    let start = rgba.min[0].simd_le(255 - 32).select(rgba.min[0], rgba.max[0] - span);
    let scale = round_to_i16(to_f32(span).recip() * (32.0 * 512.0));
    let mut weights = BlockWriter::new(simd);
    for row in rgba.planes[0].as_chunks::<2>().0 {
        let mut pair = splat(simd, 0);
        for k in 0..2 {
            let position_q9 = (row[k] - start) * scale;
            let is_upper = position_q9.simd_gt(16 * 512);
            let position = (position_q9 + 256) >> 9;
            pair |= is_upper.select((position - 1).max(16), position.min(15)) << (5 * k as u32);
        }
        weights.write(pair, 10);
    }
    let mut bits =
        start_block(simd, Shape::OneSubset, WeightRange::ThirtyTwo, EndpointMode::Luminance);
    bits.write(start | (start + span) << 8, 16);
    finish_block(bits, &weights)
}
