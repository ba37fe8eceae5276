//! Mode 6: one subset with RGBA endpoints and 4-bit indices.

use fearless_simd::prelude::*;

use super::p_bit::PBitEndpoint;
use super::{normalize_anchor, start_block};
use crate::candidate::Candidate;
use crate::fit::cutoff::Cutoff;
use crate::fit::encoded_subset::EncodedSubset;
use crate::fit::endpoints::BitDepth;
use crate::fit::subset::Subset;
use crate::lanes::splat;

/// Encodes four channels, or three with opaque alpha. Opaque blocks come out the same either way.
#[inline(always)]
pub fn encode<S: Simd, const C: usize>(
    texels: &Subset<S, C>,
    cutoff: Option<Cutoff>,
) -> Candidate<S> {
    let simd = texels.sum[0].simd;
    let (depth, max_index) = (BitDepth::new(simd, 8), splat(simd, 15));
    let mut line = texels.fit(max_index);
    if C == 4 {
        line.extend_to_extremes(texels);
    }
    let [start, end] = PBitEndpoint::quantize_pair(&line, depth);
    let codes =
        [start.codes(start.select_p_bit_with_alpha()), end.codes(end.select_p_bit_with_alpha())];
    let mut encoded = EncodedSubset::new(texels, codes, depth, max_index);
    if let Some(cutoff) = cutoff {
        cutoff.reject_crossings(texels, depth, &mut encoded);
    }
    normalize_anchor(encoded.indices[0], &mut encoded);

    let [start, end] = encoded.codes;
    let mut bits = start_block(simd, 6);
    for c in 0..4 {
        let endpoints =
            if c < C { start[c] >> 1 | (end[c] >> 1) << 7 } else { splat(simd, 0x3fff) };
        bits.write(endpoints, 14);
    }
    bits.write(start[0] & 1, 1);
    bits.write(end[0] & 1, 1);
    bits.write_indices(&encoded.indices, [3, 4, 4]);
    Candidate { bits, error: encoded.error }
}
