//! The bit layout of a dense block.
//!
//! From the most significant bit: a 7-bit code, a 6-bit step and the mean. From bit 0: the
//! coefficient fields. Most codes select a profile, and make a *plain* block. The others make an
//! *extended* block, which has a prefix before its fields.

use super::profiles::PROFILE_COUNT;
use super::scale::FixedPointScale;
use super::step::Step;
use super::tables::{FieldOffsets, FormatTables};
use crate::format::{Block, HOLE};
use crate::sea::Sea;

pub(crate) const CODE_BIT_OFFSET: u32 = 121;
pub(crate) const STEP_BIT_OFFSET: u32 = 115;
/// The position of a constant block's `f32`.
pub(crate) const CONSTANT_BIT_OFFSET: u32 = STEP_BIT_OFFSET - 32;
/// The number of bits below the mean in octave 0. Each octave moves one bit from the mean to these.
pub(crate) const BASE_FIELD_BITS: u32 = 91;
/// The width of the profile index in a prefix.
pub(crate) const PROFILE_BITS: usize = 7;

/// The code of profile 0. Smaller codes hold a 2-bit salt and the two flags.
pub(crate) const FIRST_PROFILE_CODE: u8 = 16;
pub(crate) const HAS_HOLES: u8 = 4;
pub(crate) const HAS_EXPONENT: u8 = 8;
/// Smaller codes have neither flag, and disable the sea's dead zone.
const FIRST_DEAD_ZONE_CODE: u8 = 4;

/// The mask that a stored block is XORed with. It covers the float exponent bits of words 0 to 2,
/// so that the common runs of zeros or ones do not read as subnormals or NaNs.
#[inline(always)]
pub(crate) fn xor_mask(code: u8) -> u128 {
    let salt = if code < FIRST_PROFILE_CODE { code & 3 } else { 0 };
    let word = u128::from(0x55 ^ salt) << 23;
    word | word << 32 | word << 64
}

/// Whether a float texture preserves `block`: no word is zero, subnormal, infinite or NaN.
#[inline(always)]
pub(crate) fn has_normal_words(block: &Block) -> bool {
    let is_normal = |&word| u32::from_le_bytes(word).wrapping_add(1 << 23) & 254 << 23 != 0;
    block.as_chunks().0.iter().fold(true, |all, word| all & is_normal(word))
}

/// Whether the specification allows `block`. The kernels require valid blocks.
#[inline(always)]
pub(crate) fn is_valid_block(tables: &FormatTables, sea: Sea, block: &Block) -> bool {
    let bits = BlockBits::new(block);
    let is_plain = bits.code() >= FIRST_PROFILE_CODE && bits.step() != Step::CONSTANT;
    has_normal_words(block) && (is_plain || bits.is_valid_extended(tables, sea))
}

/// A block with its [`xor_mask`] removed.
#[derive(Clone, Copy)]
pub(crate) struct BlockBits(u128);

/// The parsed prefix of an extended block.
pub(crate) struct Extension {
    pub scale: FixedPointScale,
    pub sea: Sea,
    /// Bit `k` is set if sample `k` is a hole.
    pub hole_mask: u64,
    pub field_offsets: FieldOffsets,
}

impl BlockBits {
    #[inline(always)]
    pub fn new(block: &Block) -> Self {
        let stored = Self(u128::from_le_bytes(*block));
        Self(stored.0 ^ xor_mask(stored.code()))
    }

    /// The block with its fields shifted down over a prefix of `prefix_len` bits.
    #[inline(always)]
    pub fn without_prefix(self, prefix_len: u8) -> Block {
        let field_mask = (1 << (BASE_FIELD_BITS + self.step().octave())) - 1;
        (self.0 & !field_mask | (self.0 & field_mask) >> prefix_len).to_le_bytes()
    }

    #[inline(always)]
    pub fn code(self) -> u8 {
        (self.0 >> CODE_BIT_OFFSET) as u8
    }

    #[inline(always)]
    pub fn step(self) -> Step {
        Step((self.0 >> STEP_BIT_OFFSET) as u8 & 63)
    }

    /// The mean, within the scale's span of ±2²⁷.
    #[inline(always)]
    pub fn mean(self) -> i32 {
        let step = self.step();
        (self.0 >> CONSTANT_BIT_OFFSET) as i32 >> (8 + step.octave()) << step.mean_shift()
    }

    /// The height of a constant block.
    #[inline(always)]
    pub fn constant_height(self) -> f32 {
        f32::from_bits((self.0 >> CONSTANT_BIT_OFFSET) as u32)
    }

    /// The hole mask of a constant block.
    #[inline(always)]
    pub fn constant_hole_mask(self, tables: &FormatTables) -> u64 {
        if self.has_flag(HAS_HOLES) { self.prefix_reader().read_hole_mask(tables) } else { 0 }
    }

    /// The exponent of a block that is not constant, if it has its own.
    #[cfg(feature = "encoder")]
    pub fn block_exponent(self) -> Option<u8> {
        let has_exponent = self.code() < FIRST_PROFILE_CODE && self.has_flag(HAS_EXPONENT);
        has_exponent.then_some((self.0 >> PROFILE_BITS) as u8)
    }

    /// Parses the prefix of an extended block that is not constant. `scale` and `sea` are the map's.
    #[cold]
    pub fn read_extension(
        self,
        tables: &FormatTables,
        mut scale: FixedPointScale,
        sea: Sea,
    ) -> Extension {
        let mut reader = self.prefix_reader();
        let profile = reader.read_bits(PROFILE_BITS).into();
        if self.has_flag(HAS_EXPONENT) {
            scale = FixedPointScale::for_block(reader.read_bits(8));
        }
        let hole_mask = if self.has_flag(HAS_HOLES) { reader.read_hole_mask(tables) } else { 0 };
        let sea = if self.code() < FIRST_DEAD_ZONE_CODE { Sea::default() } else { sea };
        let field_offsets = compute_field_offsets(tables, profile, self.step(), reader.position);
        Extension { scale, sea, hole_mask, field_offsets }
    }

    #[inline(always)]
    fn has_flag(self, flag: u8) -> bool {
        self.code() & flag != 0
    }

    #[inline(always)]
    fn prefix_reader(self) -> PrefixReader {
        PrefixReader { bits: self.0, position: 0 }
    }

    fn is_valid_extended(self, tables: &FormatTables, sea: Sea) -> bool {
        let mut reader = self.prefix_reader();
        if self.step() != Step::CONSTANT {
            return (self.code() >= FIRST_DEAD_ZONE_CODE || sea.is_present())
                && usize::from(reader.read_bits(PROFILE_BITS)) < PROFILE_COUNT
                && (!self.has_flag(HAS_EXPONENT)
                    || FixedPointScale::for_block(reader.read_bits(8))
                        .find_invalid_field()
                        .is_none());
        }
        if self.has_flag(HAS_HOLES) {
            reader.read_hole_mask(tables);
        }
        let padding = (self.0 & ((1 << CONSTANT_BIT_OFFSET) - 1)) >> reader.position;
        let height = self.constant_height();
        self.code() < HAS_EXPONENT
            && padding == 0
            && (height.is_finite() || height.to_bits() == HOLE.to_bits())
    }
}

/// The offsets of a block's fields: the profile's, scaled to fit above `prefix_len` bits.
#[inline(always)]
pub(crate) fn compute_field_offsets(
    tables: &FormatTables,
    profile: usize,
    step: Step,
    prefix_len: u32,
) -> FieldOffsets {
    let mut offsets = tables.profile_offsets[profile];
    for (offset, extra) in offsets.iter_mut().zip(&tables.extra_bit_offsets[step.octave() as usize])
    {
        *offset += extra;
    }
    if prefix_len > 0 {
        let ratio = field_bits_ratio(step, prefix_len);
        for offset in &mut offsets {
            *offset = prefix_len as u8 + scale_bit_offset(*offset, ratio);
        }
    }
    offsets
}

/// The fraction of the field bits that a prefix of `prefix_len` bits leaves, in 256ths.
#[inline(always)]
pub(crate) fn field_bits_ratio(step: Step, prefix_len: u32) -> u16 {
    let field_bits = BASE_FIELD_BITS + step.octave();
    ((field_bits - prefix_len) * 256 / field_bits) as u16
}

#[inline(always)]
pub(crate) fn scale_bit_offset(offset: u8, ratio: u16) -> u8 {
    ((u16::from(offset) * ratio) >> 8) as u8
}

struct PrefixReader {
    bits: u128,
    position: u32,
}

impl PrefixReader {
    fn read_bits(&mut self, count: usize) -> u8 {
        let value = (self.bits >> self.position) as u32 & ((1 << count) - 1);
        self.position += count as u32;
        value as u8
    }

    /// Only flagged rows are stored. The others repeat the previous row, or have no holes.
    #[cold]
    fn read_hole_mask(&mut self, tables: &FormatTables) -> u64 {
        let repeats_rows = self.read_bits(1) == 1;
        let stored_rows = self.read_bits(tables.height);
        let mut hole_mask = 0;
        let mut row = 0;
        for y in 0..tables.height {
            if stored_rows >> y & 1 == 1 {
                row = self.read_bits(tables.width);
            } else if !repeats_rows {
                row = 0;
            }
            hole_mask |= u64::from(row) << (y * tables.width);
        }
        hole_mask
    }
}
