//! The tables that follow a dense map's blocks in its GPU texture, for `shader/source.wgsl`.
//!
//! Drivers compile a large constant array into a search through all of it, so the shader fetches
//! these values instead. Every word is a normal `f32`, so a float texture can carry it.

use crate::dense::{FormatTables, PROFILE_COUNT};
use crate::format::{Block, Format};
use crate::sea::Sea;

/// The sign and exponent of 1.0, above 23 bits of payload.
const NORMAL_FLOAT_BITS: u32 = 0x3f80_0000;

/// Makes the nibble in the middle of an `f32`'s exponent 1 to 14, as field widths are at most 13.
const WIDTH_WORD_BIAS: u32 = 1 << 24;

/// The number of texels that the tables of `format` take.
pub(crate) fn texel_count(format: Format) -> usize {
    match format {
        Format::Classic => 0,
        _ => 1 + PROFILE_COUNT * texels_per_profile(format),
    }
}

/// Fills `texels` with the sea parameters, then with the field widths of each profile.
pub(crate) fn write_tables(format: Format, sea: Sea, texels: &mut [Block]) {
    let Some((sea_texel, profile_texels)) = texels.split_first_mut() else { return };
    let level_bits = sea.level().to_bits();
    let sea_words = [level_bits & 0xffff, level_bits >> 16, sea.band(), 0];
    *sea_texel = to_texel(sea_words.map(|word| NORMAL_FLOAT_BITS | word));

    let profiles = &FormatTables::for_format(format).profile_nibbles;
    for (nibbles, texels) in
        profiles.iter().zip(profile_texels.chunks_mut(texels_per_profile(format)))
    {
        for (words, texel) in nibbles.as_chunks::<4>().0.iter().zip(texels) {
            *texel = to_texel(words.map(|word| interleave_nibbles(word) + WIDTH_WORD_BIAS));
        }
    }
}

/// A texel holds 32 field widths.
fn texels_per_profile(format: Format) -> usize {
    (format.block_extent().area() as usize).div_ceil(32)
}

/// Moves nibbles 0 to 3 to the low halves of the four bytes, and nibbles 4 to 7 to the high halves.
fn interleave_nibbles(word: u32) -> u32 {
    (0..8).map(|index| (word >> (4 * index) & 15) << (8 * (index % 4) + 4 * (index / 4))).sum()
}

fn to_texel(words: [u32; 4]) -> Block {
    std::array::from_fn(|byte| words[byte / 4].to_le_bytes()[byte % 4])
}
