//! The two-subset partitions of ASTC that the encoder searches.

use crate::fit::partition::PartitionTable;

/// Of the 1,024 seeds, those whose boundary is shortest over the geometric mean of the subsets' sizes.
#[rustfmt::skip]
pub const SEEDS: [u16; 64] = [
      17,   28,   30,   47,  249,  280,  344,  441,  756,   16,   20,   39,   78,   68,  281,  534,
     594,  799,  993,  149,  156,  171,  204,  210,  232,  443,  529,  567,    2,    8,   10,   24,
     198,  307,  324,  389,  479,  812,   61,   66,  137,  226,  239,  475,  593,  601,    9,   91,
     114,  252,  273,  496,  684,  828,   29,   50,  476,    5,   53,   62,   69,   73,  184,  207,
];

pub static PARTITIONS: PartitionTable = {
    let mut subset_masks = [0; 64];
    let mut i = 0;
    while i < 64 {
        subset_masks[i] = get_subset_mask(SEEDS[i] as u32);
        i += 1;
    }
    PartitionTable::new(subset_masks)
};

/// The specification's partition function for two subsets in a 4x4 block: a texel belongs to the
/// larger of two sawtooth waves, whose slopes and phases are hashed from `seed`.
const fn get_subset_mask(seed: u32) -> u16 {
    let hash = hash_seed(seed + 1024);
    let x_shift = if seed & 3 == 3 { 4 } else { 5 };
    let y_shift = if seed & 3 == 2 { 4 } else { 5 };
    let mut mask = 0;
    let mut texel = 0;
    while texel < 16 {
        let (x, y) = (texel % 4 * 2, texel / 4 * 2);
        let first = get_slope(hash, x_shift) * x + get_slope(hash >> 4, y_shift) * y + (hash >> 14);
        let second =
            get_slope(hash >> 8, x_shift) * x + get_slope(hash >> 12, y_shift) * y + (hash >> 10);
        mask |= ((first % 64 < second % 64) as u16) << texel;
        texel += 1;
    }
    mask
}

const fn get_slope(bits: u32, shift: u32) -> u32 {
    (bits & 15).pow(2) >> shift
}

const fn hash_seed(mut value: u32) -> u32 {
    value ^= value >> 15;
    value = value.wrapping_mul(0xeede_0891);
    value ^= value >> 5;
    value = value.wrapping_mul(0x0001_0001);
    value ^= value >> 7;
    value ^= value >> 3;
    value ^= value << 6;
    value ^ value >> 17
}
