//! Estimates a block's bits in every class at once, and selects the class with the fewest.
//!
//! The estimates include small penalties for decoding time.

use fearless_simd::Level;

use super::pack::{needs_escape, pack_tuple, pack_tuples};
use super::vectorize::vectorize;
use crate::block::{BLOCK_LEN, Block};
use crate::built_in::get_built_in_code;
use crate::class::{CLASS_COUNT, Class, EMPTY_CLASS, Packing};

/// The length of a symbol that a code lacks. It exceeds the bits of any codable block.
const ABSENT_SYMBOL_BITS: u16 = 900;

static QUAD_LENGTHS: [[u16; 8]; 256] = build_length_table(Packing::Quads);
static PAIR_LENGTHS: [[u16; 16]; 256] = build_length_table(Packing::Pairs);
static SINGLE_LENGTHS: [[u16; 8]; 256] = build_length_table(Packing::Singles);

/// Codeword lengths as `[symbol][class]`, so that one vector addition updates every class.
const fn build_length_table<const LANES: usize>(packing: Packing) -> [[u16; LANES]; 256] {
    let mut table = [[ABSENT_SYMBOL_BITS; LANES]; 256];
    let classes = packing.class_indices();
    let mut class = classes.start;
    while class < classes.end {
        let code = get_built_in_code(class);
        let mut symbol = 0;
        while symbol < 256 {
            if code.lengths()[symbol] > 0 {
                table[symbol][class - classes.start] = code.lengths()[symbol] as u16;
            }
            symbol += 1;
        }
        class += 1;
    }
    table
}

/// The result of [`RateModel::select_class`].
#[derive(Clone, Copy, Debug)]
pub struct BlockRate {
    /// The class that codes the block in the fewest bits.
    pub class: Class,
    /// The estimated bits of the block's symbols, escapes and class.
    pub bits: f32,
}

/// The rate model of one section. It adapts to how often each class has been used.
#[derive(Clone, Debug)]
pub struct RateModel {
    simd: Level,
    class_counts: [u32; CLASS_COUNT],
    total_count: u32,
    /// log2 of `class_counts`, in quarter bits.
    log2_counts: [u16; CLASS_COUNT],
    /// The bits that each class starts with. They rule out a class that is reserved.
    initial_bits: [u16; CLASS_COUNT],
}

impl RateModel {
    pub(super) fn new(simd: Level) -> Self {
        const PRIOR_COUNT: u32 = 4;
        Self {
            simd,
            class_counts: [PRIOR_COUNT; CLASS_COUNT],
            total_count: PRIOR_COUNT * CLASS_COUNT as u32,
            log2_counts: [log2_q2(PRIOR_COUNT); CLASS_COUNT],
            initial_bits: [0; CLASS_COUNT],
        }
    }

    pub(super) fn reserve_empty_class(&mut self) {
        self.initial_bits[EMPTY_CLASS] = ABSENT_SYMBOL_BITS;
    }

    /// The estimated bits of the class of an empty block, which is all that such a block has.
    #[inline(always)]
    pub fn estimate_empty_block_bits(&self) -> f32 {
        f32::from(log2_q2(self.total_count) - self.log2_counts[EMPTY_CLASS]) / 4.0
    }

    pub(super) fn record_class(&mut self, class: Class) {
        self.class_counts[class.index()] += 1;
        self.total_count += 1;
        self.log2_counts[class.index()] = log2_q2(self.class_counts[class.index()]);
    }

    /// The class that codes `block` in the fewest bits.
    #[inline(never)]
    pub fn select_class(&self, block: &Block) -> BlockRate {
        vectorize(
            self.simd,
            #[inline(always)]
            || self.search_packings(block),
        )
    }

    #[inline(always)]
    fn search_packings(&self, block: &Block) -> BlockRate {
        let count_above = |limit: u16| {
            block.iter().map(|value| u16::from(value.unsigned_abs() > limit)).sum::<u16>()
        };
        let quad_escape_count = count_above(1);
        let pair_escape_count = count_above(7);
        let mut best_key = u32::MAX;
        if quad_escape_count <= 8 {
            best_key =
                best_key.min(self.search_classes::<4, 8>(Packing::Quads, &QUAD_LENGTHS, block));
        }
        if pair_escape_count <= 16 {
            best_key =
                best_key.min(self.search_classes::<2, 16>(Packing::Pairs, &PAIR_LENGTHS, block));
        }
        let is_uncodable = best_key >> 8 >= u32::from(ABSENT_SYMBOL_BITS) * 4;
        if pair_escape_count > 0 || quad_escape_count > 16 || is_uncodable {
            best_key =
                best_key.min(self.search_classes::<1, 8>(Packing::Singles, &SINGLE_LENGTHS, block));
        }
        BlockRate { class: Class(best_key as u8), bits: (best_key >> 8) as f32 / 4.0 }
    }

    /// The minimum of `quarter_bits << 8 | class` over the classes with `N` values in a symbol.
    #[inline(always)]
    fn search_classes<const N: usize, const LANES: usize>(
        &self,
        packing: Packing,
        lengths: &[[u16; LANES]; 256],
        block: &Block,
    ) -> u32 {
        let mut class_bits = [0u16; LANES];
        class_bits.copy_from_slice(&self.initial_bits[packing.class_indices().start..][..LANES]);
        for &symbol in pack_tuples::<N>(block, &mut [0; BLOCK_LEN]) {
            let row = &lengths[usize::from(symbol)];
            (0..LANES).for_each(|lane| class_bits[lane] += row[lane]);
        }
        let escape_bits: u16 = block.iter().map(|&value| count_escape_bits(value, N)).sum();
        // Each symbol has a penalty of a quarter bit for its decoding time.
        let overhead =
            u32::from(4 * escape_bits + log2_q2(self.total_count)) + (BLOCK_LEN / N) as u32;
        let keys = packing.class_indices().zip(class_bits).map(|(class, bits)| {
            (4 * u32::from(bits) + overhead - u32::from(self.log2_counts[class])) << 8
                | class as u32
        });
        keys.fold(u32::MAX, u32::min)
    }
}

/// The bits of the symbol that holds `tuple` in `class`, with its escapes. `N` must be the class's
/// [`values_per_symbol`](Packing::values_per_symbol).
#[inline(always)]
pub fn count_tuple_bits<const N: usize>(class: Class, tuple: &[i16; N]) -> u16 {
    let symbol = usize::from(pack_tuple(tuple));
    let lane = class.index() - class.packing().class_indices().start;
    let symbol_bits = match N {
        4 => QUAD_LENGTHS[symbol][lane],
        2 => PAIR_LENGTHS[symbol][lane],
        _ => SINGLE_LENGTHS[symbol][lane],
    };
    symbol_bits + tuple.iter().map(|&value| count_escape_bits(value, N)).sum::<u16>()
}

/// An escape takes a varint, plus a penalty of 6 bits for the branches that decode it.
#[inline(always)]
fn count_escape_bits(value: i16, values_per_symbol: usize) -> u16 {
    u16::from(needs_escape(value, values_per_symbol))
        * (14 + 8 * u16::from(value.unsigned_abs() >= 64))
}

/// A piecewise linear log2 with 2 fractional bits.
#[inline(always)]
fn log2_q2(count: u32) -> u16 {
    (((count as f32).to_bits() - 1f32.to_bits()) >> 21) as u16
}
