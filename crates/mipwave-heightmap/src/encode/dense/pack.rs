//! Serialization of a dense block's 128 bits.

use super::search::Quantization;
use crate::dense::header::{
    BASE_FIELD_BITS, CODE_BIT_OFFSET, CONSTANT_BIT_OFFSET, FIRST_PROFILE_CODE, HAS_EXPONENT,
    HAS_HOLES, PROFILE_BITS, STEP_BIT_OFFSET, has_normal_words, xor_mask,
};
use crate::dense::{FormatTables, Step};
use crate::format::Block;

/// The bits before a block's coefficient fields. The default, which is empty, makes a plain block.
#[derive(Default)]
pub(super) struct Prefix {
    bits: u128,
    len: u32,
    flags: u8,
}

impl Prefix {
    pub fn new(tables: &FormatTables, exponent: Option<u8>, hole_mask: u64) -> Self {
        let mut prefix = Self::default();
        if exponent.is_some() || hole_mask != 0 {
            // `pack_block` fills in the profile.
            prefix.push_bits(0, PROFILE_BITS);
        }
        if let Some(exponent) = exponent {
            prefix.flags |= HAS_EXPONENT;
            prefix.push_bits(exponent, 8);
        }
        prefix.push_hole_mask(tables, hole_mask);
        prefix
    }

    /// The prefix that holds only the profile, whose codes disable the sea's dead zone.
    pub fn without_dead_zone() -> Self {
        Self { len: PROFILE_BITS as u32, ..Self::default() }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    /// Returns `None` if a word of a plain block would not be a normal float.
    #[inline(always)]
    pub fn pack_block(
        &self,
        tables: &FormatTables,
        quantization: &Quantization,
        mean: i64,
    ) -> Option<Block> {
        let Quantization { fields, field_offsets, step, profile } = quantization;
        let mean_offset = BASE_FIELD_BITS + step.octave();
        let mut bits = (mean as u128) << mean_offset & ((1 << STEP_BIT_OFFSET) - 1);
        bits |= u128::from(step.0) << STEP_BIT_OFFSET;
        // Four fields always fit in 64 bits.
        for (group, fields) in fields[..tables.sample_count()].as_chunks::<4>().0.iter().enumerate()
        {
            let offsets = &field_offsets[4 * group..][..4];
            let shifted = |k: usize| u64::from(fields[k]) << (offsets[k] - offsets[0]);
            bits |= u128::from(shifted(0) | shifted(1) | shifted(2) | shifted(3)) << offsets[0];
        }
        match self.len {
            0 => finish_block(bits, FIRST_PROFILE_CODE + *profile as u8),
            _ => Some(self.finish_with_salt(bits | *profile as u128)),
        }
    }

    fn finish_with_salt(&self, bits: u128) -> Block {
        (0..4)
            .find_map(|salt| finish_block(bits | self.bits, self.flags | salt))
            .expect("each of the three masked words rules out at most one of the four salts")
    }

    fn push_bits(&mut self, value: u8, count: usize) {
        self.bits |= u128::from(value) << self.len;
        self.len += count as u32;
    }

    /// Stores the rows that differ from the previous row, or those with holes, whichever are fewer.
    fn push_hole_mask(&mut self, tables: &FormatTables, hole_mask: u64) {
        if hole_mask == 0 {
            return;
        }
        let get_row =
            |mask: u64, y: usize| (mask >> (y * tables.width) & ((1 << tables.width) - 1)) as u8;
        let flag_nonzero_rows = |mask| {
            (0..tables.height).rfold(0, |flags, y| flags << 1 | u8::from(get_row(mask, y) != 0))
        };
        let rows_with_holes = flag_nonzero_rows(hole_mask);
        let changed_rows = flag_nonzero_rows(hole_mask ^ hole_mask << tables.width);
        let repeats_rows = changed_rows.count_ones() < rows_with_holes.count_ones();
        let stored_rows = if repeats_rows { changed_rows } else { rows_with_holes };
        self.flags |= HAS_HOLES;
        self.push_bits(repeats_rows.into(), 1);
        self.push_bits(stored_rows, tables.height);
        for y in (0..tables.height).filter(|y| stored_rows >> y & 1 == 1) {
            self.push_bits(get_row(hole_mask, y), tables.width);
        }
    }
}

/// A block that decodes to exactly `height`, except at its holes.
pub(super) fn pack_constant_block(tables: &FormatTables, height: f32, hole_mask: u64) -> Block {
    let mut prefix = Prefix::default();
    prefix.push_hole_mask(tables, hole_mask);
    let step_bits = u128::from(Step::CONSTANT.0) << STEP_BIT_OFFSET;
    prefix.finish_with_salt(step_bits | u128::from(height.to_bits()) << CONSTANT_BIT_OFFSET)
}

/// Adds `code` and applies the XOR mask. Returns `None` unless every word is a normal float.
#[inline(always)]
fn finish_block(bits: u128, code: u8) -> Option<Block> {
    let block = ((bits | u128::from(code) << CODE_BIT_OFFSET) ^ xor_mask(code)).to_le_bytes();
    has_normal_words(&block).then_some(block)
}
