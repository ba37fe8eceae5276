//! The dual-plane modes, in which one channel has its own weights.

use fearless_simd::prelude::*;

use super::layout::{EndpointMode, Shape, WeightRange, finish_block, is_descending, start_block};
use super::sequence::write_quints;
use super::trit_range::TritRange;
use crate::block_writer::BlockWriter;
use crate::candidate::Candidate;
use crate::fit::cutoff::Cutoff;
use crate::fit::dual_plane::{RotatedBlock, encode_scalar, encode_vector};
use crate::fit::endpoints::Endpoints;
use crate::fit::subset::Subset;
use crate::lanes::{I16Lanes, Plane, outlined, select, swap_where};

const ENDPOINT_RANGE: TritRange<4> = TritRange;

#[inline(never)]
pub fn encode<S: Simd>(simd: S, rgba: &Subset<S, 4>, cutoff: Option<Cutoff>) -> Candidate<S> {
    outlined!(simd, {
        let block = RotatedBlock::new(simd, rgba, cutoff);
        let (vector, scalar) = block.split();
        let is_opaque = rgba.is_opaque();
        let max_index = select(is_opaque, 4, 3);
        let mut vector = encode_vector(&vector, ENDPOINT_RANGE, max_index);
        let mut scalar = encode_scalar(&scalar, ENDPOINT_RANGE, max_index, cutoff);

        let is_reversed = is_descending(
            &undo_rotation(&vector.codes, &scalar.codes, block.rotation),
            ENDPOINT_RANGE,
        );
        vector.reverse_where(is_reversed);
        scalar.reverse_where(is_reversed);
        let fields = Fields {
            endpoints: undo_rotation(&vector.codes, &scalar.codes, block.rotation),
            scalar_channel: (block.rotation - 1) & 3,
            indices: [&vector.indices, &scalar.indices],
        };

        let mut bits = BlockWriter::new(simd);
        if is_opaque.any_true() {
            bits = fields.pack_opaque();
        }
        if is_opaque.any_false() {
            bits.replace_where(!is_opaque, &fields.pack_with_alpha());
        }
        Candidate::valid(bits, vector.error.saturating_add(scalar.error))
    })
}

/// The endpoints in the order R, G, B, A.
#[inline(always)]
fn undo_rotation<S: Simd>(
    vector: &Endpoints<S, 3>,
    scalar: &Endpoints<S, 1>,
    rotation: I16Lanes<S>,
) -> Endpoints<S, 4> {
    let mut endpoints = [[rotation; 4]; 2];
    for i in 0..2 {
        let (mut color, [mut alpha]) = (vector[i], scalar[i]);
        for c in 0..3 {
            swap_where(rotation.simd_eq(c as i16 + 1), &mut color[c], &mut alpha);
        }
        endpoints[i] = [color[0], color[1], color[2], alpha];
    }
    endpoints
}

struct Fields<'a, S: Simd> {
    endpoints: Endpoints<S, 4>,
    scalar_channel: I16Lanes<S>,
    /// The vector's and the scalar's. A block stores both for each texel in turn.
    indices: [&'a Plane<S>; 2],
}

impl<S: Simd> Fields<'_, S> {
    #[inline(always)]
    fn pack_opaque(&self) -> BlockWriter<S> {
        let simd = self.scalar_channel.simd;
        let mut bits = start_block(simd, Shape::DualPlane, WeightRange::Five, EndpointMode::Rgb);
        ENDPOINT_RANGE.write_endpoints(&mut bits, &self.endpoints, 3);
        // The endpoints fill the block up to this field, which lies just below the weights.
        bits.write(self.scalar_channel, 2);

        let mut quints = [self.scalar_channel; 32];
        for i in 0..32 {
            quints[i] = self.indices[i % 2][i / 2];
        }
        let mut weights = BlockWriter::new(simd);
        write_quints(&mut weights, &quints);
        finish_block(bits, &weights)
    }

    #[inline(always)]
    fn pack_with_alpha(&self) -> BlockWriter<S> {
        let simd = self.scalar_channel.simd;
        let mut bits = start_block(simd, Shape::DualPlane, WeightRange::Four, EndpointMode::Rgba);
        ENDPOINT_RANGE.write_endpoints(&mut bits, &self.endpoints, 4);
        bits.write(self.scalar_channel, 2);

        let mut pairs = *self.indices[0];
        for i in 0..16 {
            pairs[i] |= self.indices[1][i] << 2;
        }
        let mut weights = BlockWriter::new(simd);
        weights.write_indices(&pairs, [4; 3]);
        finish_block(bits, &weights)
    }
}
