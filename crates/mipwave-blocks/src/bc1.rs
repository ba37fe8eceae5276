//! BC1: two RGB565 endpoints and 2-bit indices, in four-color or three-color (transparent) mode.

use fearless_simd::prelude::*;

use crate::block_writer::BlockWriter;
use crate::fit::endpoints::{BitDepth, Endpoints, Quantizer, select_indices};
use crate::fit::subset::{ChannelStats, Subset};
use crate::group::{ALL_LANES, BlockGroup};
use crate::lanes::{I16Lanes, Mask, Planes, outlined, select, splat, swap_where, to_f32};

/// The lowest alpha that is opaque, unless the texels have a cutoff of their own.
pub const DEFAULT_CUTOFF: i16 = 128;

const CHANNEL_BITS: [u32; 3] = [5, 6, 5];
/// Blocks with at most this range are encoded by their mean color, with higher precision.
const FLAT_RANGE: i16 = 4;
/// The low bit of each of eight indices.
const LOW_BITS: i16 = 0x5555;

/// Encodes `group`. Texels with alpha below `cutoff` become transparent.
#[inline(never)]
pub fn encode<S: Simd>(
    simd: S,
    group: &BlockGroup,
    cutoff: i16,
    planes: &mut Planes<S>,
    output: &mut [u8],
) {
    outlined!(simd, {
        let stats = group.load::<S, 3>(simd, planes);
        let has_transparency = stats.min[3].simd_lt(cutoff);

        let bits = if has_transparency.any_true() {
            group.load::<S, 4>(simd, planes);
            let [color @ .., opaque] = planes;
            for alpha in &mut *opaque {
                *alpha = alpha.simd_ge(cutoff).to_vector();
            }
            encode_subset(&Subset::new(color, Some(opaque)), has_transparency)
        } else {
            encode_opaque(simd, planes, &stats)
        };
        group.store::<S, 4>(&bits, ALL_LANES, output);
    })
}

/// Encodes the color in four-color mode, the only one in BC3.
#[inline(always)]
pub fn encode_opaque<S: Simd>(
    simd: S,
    [color @ .., _]: &Planes<S>,
    stats: &ChannelStats<S>,
) -> BlockWriter<S> {
    encode_subset(&Subset::from_stats(color, stats), Mask::splat(simd, false))
}

#[inline(always)]
fn encode_subset<S: Simd>(subset: &Subset<S, 3>, has_transparency: Mask<S>) -> BlockWriter<S> {
    let simd = has_transparency.token();
    let max_index = select(has_transparency, 2, 3);
    let [mut first, mut second] = fit_endpoints(subset, max_index, has_transparency);

    // Descending endpoints select four-color mode, and others three-color mode.
    let is_descending = pack(first).cast_unsigned().simd_gt(pack(second).cast_unsigned());
    let is_reversed = !(is_descending ^ has_transparency);
    let mut endpoints = [first, second];
    for c in 0..3 {
        swap_where(is_reversed, &mut first[c], &mut second[c]);
        let depth = BitDepth::new(simd, CHANNEL_BITS[c]);
        (endpoints[0][c], endpoints[1][c]) = (depth.expand(first[c]), depth.expand(second[c]));
    }
    let (first, second) = (pack(first), pack(second));

    // Equal endpoints select three-color mode, so such a block may only use index 0.
    let max_usable_index = max_index & first.simd_ne(second).to_vector();
    let mut indices = select_indices(subset.planes, &endpoints, max_usable_index);
    if let Some(opaque) = subset.texel_mask {
        // In three-color mode, position 2 of 0..=3 maps to the transparent index, so skip it.
        for i in 0..16 {
            let index = indices[i] + (indices[i] >> 1 & has_transparency.to_vector());
            indices[i] = index & opaque[i] | !opaque[i] & 2;
        }
    }

    let mut bits = BlockWriter::new(simd);
    bits.write(first, 16);
    bits.write(second, 16);
    bits.write_indices(&indices, [2; 3]);
    let is_solid = subset.range().simd_eq(0) & !has_transparency;
    let solid_indices = select(is_reversed, 2, 1).min(max_usable_index) * LOW_BITS;
    for word in &mut bits.words[2..4] {
        *word = to_bc1_indices(is_solid.select(solid_indices, *word));
    }
    bits
}

/// Maps eight packed 2-bit positions along the line, 0, 1, 2 and 3, to the indices 0, 2, 3 and 1.
#[inline(always)]
fn to_bc1_indices<S: Simd>(max_index: I16Lanes<S>) -> I16Lanes<S> {
    let high_bits = max_index >> 1 & LOW_BITS;
    ((max_index & LOW_BITS) ^ high_bits) << 1 | high_bits
}

#[inline(always)]
fn fit_endpoints<S: Simd>(
    subset: &Subset<S, 3>,
    max_index: I16Lanes<S>,
    has_transparency: Mask<S>,
) -> Endpoints<S, 3> {
    let line = subset.fit(max_index);
    let is_flat = subset.range().simd_le(FLAT_RANGE) & !has_transparency;
    let mut codes = [[splat(max_index.simd, 0); 3]; 2];
    for c in 0..3 {
        let depth = BitDepth::new(max_index.simd, CHANNEL_BITS[c]);
        // Interpolating between adjacent codes gives the mean a precision of a third of a code.
        let thirds = depth.quantize_fraction(to_f32(subset.sum[c]) * (1.0 / 16.0), 3);
        let near = ((thirds + 1) * (512 / 3 + 1)) >> 9;
        codes[0][c] = is_flat.select(near, depth.quantize(line.endpoints[0][c]));
        codes[1][c] = is_flat.select(thirds - near * 2, depth.quantize(line.endpoints[1][c]));
    }
    codes
}

#[inline(always)]
fn pack<S: Simd>([red, green, blue]: [I16Lanes<S>; 3]) -> I16Lanes<S> {
    red << 11 | green << 5 | blue
}
