//! BC3: a BC4 block of alpha, then a BC1 block of color.

use fearless_simd::prelude::*;

use crate::block_writer::BlockWriter;
use crate::fit::cutoff::Cutoff;
use crate::group::{ALL_LANES, BlockGroup};
use crate::lanes::{Planes, outlined};
use crate::{bc1, bc4};

#[inline(never)]
pub fn encode<S: Simd>(
    simd: S,
    group: &BlockGroup,
    cutoff: Option<Cutoff>,
    planes: &mut Planes<S>,
    output: &mut [u8],
) {
    outlined!(simd, {
        let stats = group.load::<S, 4>(simd, planes);
        let alpha = bc4::encode_channel(simd, &planes[3], cutoff);
        let color = bc1::encode_opaque(simd, planes, &stats);
        let bits = BlockWriter::from_halves(alpha.bits, color.first_half());
        group.store::<S, 8>(&bits, ALL_LANES, output);
    })
}
