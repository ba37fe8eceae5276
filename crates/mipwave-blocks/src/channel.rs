//! The formats that encode each channel on its own in 64 bits: BC4, BC5, EAC R11 and EAC RG11.

use fearless_simd::prelude::*;

use crate::block_writer::{BlockWriter, HalfBlock};
use crate::fit::cutoff::{Cutoff, Palette};
use crate::group::{ALL_LANES, BlockGroup};
use crate::lanes::{Plane, Planes, outlined};
use crate::normals;

/// The bits of one channel, and the values that they decode to.
pub struct EncodedChannel<S: Simd> {
    pub bits: HalfBlock<S>,
    pub palette: Palette<S>,
    /// Each texel's entry in `palette`.
    pub positions: Plane<S>,
}

/// Encodes a channel, keeping 0 and 255 exact and each texel on its side of the cutoff.
pub type ChannelEncoder<S> = fn(S, &Plane<S>, Option<Cutoff>) -> EncodedChannel<S>;

#[inline(never)]
pub fn encode_red<S: Simd>(
    simd: S,
    encode_channel: ChannelEncoder<S>,
    group: &BlockGroup,
    planes: &mut Planes<S>,
    output: &mut [u8],
) {
    outlined!(simd, {
        group.load::<S, 1>(simd, planes);
        let red = encode_channel(simd, &planes[0], None).bits;
        group.store::<S, 4>(&BlockWriter::from_halves(red, red), ALL_LANES, output);
    })
}

/// With `are_normals`, blocks are shortened and encoded again until they are within the unit disk.
#[inline(never)]
pub fn encode_red_green<S: Simd>(
    simd: S,
    encode_channel: ChannelEncoder<S>,
    group: &BlockGroup,
    are_normals: bool,
    planes: &mut Planes<S>,
    output: &mut [u8],
) {
    outlined!(simd, {
        group.load::<S, 2>(simd, planes);
        let [x, y, ..] = planes;
        let mut length_limit = normals::LengthLimit::default();
        let bits = loop {
            let red = encode_channel(simd, x, None);
            let green = encode_channel(simd, y, None);
            if !(are_normals && length_limit.shorten_blocks([&red, &green], [x, y])) {
                break BlockWriter::from_halves(red.bits, green.bits);
            }
        };
        group.store::<S, 8>(&bits, ALL_LANES, output);
    })
}
