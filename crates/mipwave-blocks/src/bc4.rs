//! One channel of BC3, BC4 or BC5: two 8-bit endpoints and 3-bit indices.

use fearless_simd::prelude::*;

use crate::block_writer::BlockWriter;
use crate::channel::EncodedChannel;
use crate::fit::cutoff::Cutoff;
use crate::fit::endpoints::{BitDepth, select_indices};
use crate::fit::subset::Subset;
use crate::lanes::{Plane, outlined, round_to_i16, splat, to_f32};

const MAX_INDEX: i16 = 7;

#[inline(never)]
pub fn encode_channel<S: Simd>(
    simd: S,
    plane: &Plane<S>,
    cutoff: Option<Cutoff>,
) -> EncodedChannel<S> {
    outlined!(simd, {
        let max_index = splat(simd, MAX_INDEX);
        let subset = Subset::new(std::array::from_ref(plane), None);
        let mut line = subset.fit(max_index);
        line.extend_to_extremes(&subset);

        // With `range <= 7`, endpoints that are 7 apart represent every value exactly.
        let is_narrow = subset.range().simd_le(MAX_INDEX);
        let min = is_narrow
            .select(subset.min[0].min(255 - MAX_INDEX), round_to_i16(line.endpoints[0][0]));
        let max = is_narrow.select(min + MAX_INDEX, round_to_i16(line.endpoints[1][0]));
        let mut endpoints = [[min], [max]];
        if let Some(cutoff) = cutoff {
            let constrained =
                cutoff.constrain_endpoints(&subset, endpoints, BitDepth::new(simd, 8));
            for i in 0..2 {
                endpoints[i][0] = is_narrow.select(endpoints[i][0], constrained[i][0]);
            }
        }
        let [[min], [max]] = endpoints;

        let span = to_f32(max - min);
        let mut palette = [min; 8];
        for position in 0..8 {
            palette[position] = min * 64 + round_to_i16(span * (position as f32 * (64.0 / 7.0)));
        }
        let mut positions = select_indices(subset.planes, &endpoints, max_index);
        if let Some(cutoff) = cutoff {
            cutoff.constrain_indices(plane, &palette, &mut positions);
        }

        // `max` has index 0 and `min` index 1. Indices 2 to 7 descend between them.
        let mut indices = positions;
        for index in &mut indices {
            let descending = max_index - *index;
            *index = (descending & index.simd_gt(0).to_vector()) + descending.min(1);
        }
        let mut bits = BlockWriter::new(simd);
        bits.write(max, 8);
        bits.write(min, 8);
        bits.write_indices(&indices, [3; 3]);
        EncodedChannel { bits: bits.first_half(), palette, positions }
    })
}
