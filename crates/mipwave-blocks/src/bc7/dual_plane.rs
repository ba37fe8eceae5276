//! Modes 4 and 5: a scalar channel has its own indices, and a vector of the other three has others.
//!
//! Mode 5 has 7-bit vector and 8-bit scalar endpoints, both with 2-bit indices. Mode 4 has 5-bit
//! and 6-bit endpoints, and gives 3-bit indices to one of the two.

use fearless_simd::prelude::*;

use super::{normalize_anchor, start_block};
use crate::block_writer::BlockWriter;
use crate::candidate::Candidate;
use crate::fit::cutoff::Cutoff;
use crate::fit::dual_plane::{RotatedBlock, encode_scalar, encode_vector};
use crate::fit::endpoints::{BitDepth, Endpoints, Quantizer};
use crate::fit::subset::Subset;
use crate::lanes::{I16Lanes, Plane, outlined, round_to_i16, select, splat, swap_where, to_f32};

/// Mode 4 is chosen over mode 5 where the estimated squared error of 2-bit indices exceeds this.
const MODE_4_ERROR_THRESHOLD: i16 = 60;

#[inline(never)]
pub fn encode<S: Simd>(simd: S, rgba: &Subset<S, 4>, cutoff: Option<Cutoff>) -> Candidate<S> {
    outlined!(simd, {
        let block = RotatedBlock::new(simd, rgba, cutoff);
        let rotation = block.rotation;
        let (vector, scalar) = block.split();

        let vector_error = vector.diagonal_squared() >> 3;
        let scalar_error = estimate_2_bit_error(&scalar);
        let is_mode_4 = vector_error.max(scalar_error).simd_gt(MODE_4_ERROR_THRESHOLD);
        let vector_has_3_bits = is_mode_4 & vector_error.simd_gt(scalar_error);

        let max_index = select(vector_has_3_bits, 7, 3);
        let mut vector = encode_vector(&vector, BitDepth::select(is_mode_4, 5, 7), max_index);
        normalize_anchor(vector.indices[0], &mut vector);

        let max_index = select(is_mode_4 & !vector_has_3_bits, 7, 3);
        let mut scalar =
            encode_scalar(&scalar, BitDepth::select(is_mode_4, 6, 8), max_index, cutoff);
        normalize_anchor(scalar.indices[0], &mut scalar);

        let (mut indices_2_bit, mut secondary_indices) = (vector.indices, scalar.indices);
        for i in 0..16 {
            swap_where(vector_has_3_bits, &mut indices_2_bit[i], &mut secondary_indices[i]);
        }
        let endpoints = (vector.codes, scalar.codes);
        let mut bits = pack::<S, 5>(rotation, &endpoints, [&indices_2_bit, &secondary_indices]);
        let selectors = rotation | vector_has_3_bits.to_vector() & 4;
        bits.replace_where(
            is_mode_4,
            &pack::<S, 4>(selectors, &endpoints, [&indices_2_bit, &secondary_indices]),
        );
        Candidate::valid(bits, vector.error.saturating_add(scalar.error))
    })
}

/// Encodes solid blocks exactly, in mode 5.
///
/// A value that no 7-bit code expands to is reached with index 1 between two adjacent codes.
#[inline(always)]
pub fn encode_solid<S: Simd>([color @ .., alpha]: [I16Lanes<S>; 4]) -> BlockWriter<S> {
    let zero = splat(alpha.simd, 0);
    let mut endpoints = [color; 2];
    for c in 0..3 {
        endpoints[0][c] = color[c] >> 1;
        endpoints[1][c] =
            endpoints[0][c] + color[c] - BitDepth::new(alpha.simd, 7).expand(endpoints[0][c]);
    }
    pack::<S, 5>(zero, &(endpoints, [[alpha]; 2]), [&[zero + 1; 16], &[zero; 16]])
}

/// The squared error of 2-bit indices. It is measured for each texel, as binary alpha has the full
/// range and no error.
#[inline(always)]
fn estimate_2_bit_error<S: Simd>(scalar: &Subset<S, 1>) -> I16Lanes<S> {
    let interval = to_f32(scalar.range().max(1)) * (1.0 / 3.0);
    // With an index interval of 2^16, wrapping leaves the signed distance to the nearest index.
    let scale = round_to_i16(interval.recip() * 65536.0);
    let mut sum = splat(scale.simd, 0);
    for value in scalar.planes[0] {
        let difference = ((value - scalar.min[0]) * scale) >> 10;
        sum += difference * difference;
    }
    round_to_i16(to_f32(sum) * (interval * interval * (1.0 / 4096.0)))
}

/// `selectors` holds the rotation and, in mode 4, the index selection bit.
#[inline(always)]
fn pack<S: Simd, const MODE: u32>(
    selectors: I16Lanes<S>,
    (vector, scalar): &(Endpoints<S, 3>, Endpoints<S, 1>),
    [indices_2_bit, secondary_indices]: [&Plane<S>; 2],
) -> BlockWriter<S> {
    let (selector_bits, endpoint_bits, secondary_bits) =
        if MODE == 4 { (3, 5, 3) } else { (2, 7, 2) };
    let mut bits = start_block(selectors.simd, MODE);
    bits.write(selectors, selector_bits);
    for c in 0..3 {
        bits.write(vector[0][c] | vector[1][c] << endpoint_bits, 2 * endpoint_bits);
    }
    bits.write(scalar[0][0] | scalar[1][0] << (endpoint_bits + 1), 2 * (endpoint_bits + 1));
    bits.write_indices(indices_2_bit, [1, 2, 2]);
    bits.write_indices(secondary_indices, [secondary_bits - 1, secondary_bits, secondary_bits]);
    bits
}
