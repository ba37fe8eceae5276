//! Unpacks a block's symbols into a vector of values, without a branch on the packing.

use branches::mark_unlikely;
use fearless_simd::{i16x32, prelude::*, u8x32};
use mipwave_container::Reader;

use crate::block::{BLOCK_LEN, ScanOrder};
use crate::class::Packing;
use crate::error::Error;
use crate::zigzag::read_signed_varint;

/// The 32-byte load is centered on a block's symbols, so that each 128-bit lane gets half of
/// them. It reads up to this many bytes on either side.
pub const SYMBOL_PADDING: usize = BLOCK_LEN / 2;

/// The location of a class's next block.
#[derive(Clone, Copy, Default)]
pub struct ClassCursor {
    /// Where the block's load starts among the symbols.
    load_offset: u32,
    symbols_per_block: u16,
    /// The index into [`UNPACK_TABLES`] for [`ScanOrder::ColumnMajor`].
    table_index: u16,
}

impl ClassCursor {
    /// For blocks without symbols. It never advances, and its tables unpack any bytes to zeros.
    pub const EMPTY: Self = Self { load_offset: 0, symbols_per_block: 0, table_index: 6 };

    /// For a run whose first symbol is at `start`, which is at least [`SYMBOL_PADDING`].
    #[inline]
    pub fn new(packing: Packing, start: usize) -> Self {
        let symbol_count = packing.symbols_per_block();
        Self {
            load_offset: (start + symbol_count / 2 - SYMBOL_PADDING) as u32,
            symbols_per_block: symbol_count as u16,
            table_index: 2 * packing.values_per_symbol().ilog2() as u16,
        }
    }
}

/// A nonzero block whose values are still packed in symbols.
#[must_use = "later blocks decode correctly only if this one is unpacked"]
pub struct PackedBlock<'reader, 'section> {
    pub(super) cursor: &'reader mut ClassCursor,
    pub(super) symbols: &'reader [u8],
    pub(super) escapes: &'reader mut Reader<'section>,
}

impl PackedBlock<'_, '_> {
    /// Whether the block was written without values. It unpacks to zeros.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.cursor.symbols_per_block == 0
    }

    /// The block's values in row-major order, given the `order` in which they were coded.
    ///
    /// # Errors
    /// If an escape is missing or invalid.
    #[inline(always)]
    pub fn unpack<S: Simd>(self, simd: S, order: ScanOrder) -> Result<i16x32<S>, Error> {
        let Self { cursor, symbols, escapes } = self;
        let table =
            &UNPACK_TABLES[usize::from(cursor.table_index + order as u16) % UNPACK_TABLES.len()];
        let offset = cursor.load_offset as usize;
        let packed = u8x32::from_slice(simd, &symbols[offset..offset + BLOCK_LEN]);
        cursor.load_offset += u32::from(cursor.symbols_per_block);

        let symbols: i16x32<S> =
            packed.combine(packed).swizzle_dyn_within_blocks(table.shuffle).bitcast();
        let mut values = (symbols * i16x32::load_array(simd, table.multipliers)) >> table.shift;
        let is_escape = values.simd_eq(table.escape);
        if is_escape.any_true() {
            mark_unlikely();
            let mut lane_mask = is_escape.to_bitmask();
            while lane_mask != 0 {
                let lane = i16x32::from_fn(simd, |lane| lane as i16)
                    .simd_eq(lane_mask.trailing_zeros() as i16);
                let value = read_signed_varint(escapes)
                    .ok_or(Error::InvalidField { field: "escape list" })?;
                values = lane.select(i16x32::splat(simd, value), values);
                lane_mask &= lane_mask - 1;
            }
        }
        Ok(values)
    }
}

/// The constants that unpack one packing in one scan order.
#[repr(align(256))]
struct UnpackTable {
    /// A byte shuffle that puts each value's symbol in the high byte of its lane.
    shuffle: [u8; 2 * BLOCK_LEN],
    /// The powers of two that move each value's field to the top of its lane.
    multipliers: [i16; BLOCK_LEN],
    /// The minimum of a field.
    escape: i16,
    /// The arithmetic right shift that sign-extends a field.
    shift: u32,
}

/// Both scan orders of each packing. The last two are for empty blocks.
static UNPACK_TABLES: [UnpackTable; 8] = {
    let mut tables = [const {
        UnpackTable { multipliers: [0; _], ..UnpackTable::new(1, ScanOrder::ColumnMajor) }
    }; 8];
    let mut index = 0;
    while index < 6 {
        let order = [ScanOrder::ColumnMajor, ScanOrder::ZOrder][index % 2];
        tables[index] = UnpackTable::new(1 << (index / 2), order);
        index += 1;
    }
    tables
};

impl UnpackTable {
    const fn new(values_per_symbol: usize, order: ScanOrder) -> Self {
        let field_bits = 8 / values_per_symbol;
        let first_symbol = SYMBOL_PADDING - BLOCK_LEN / values_per_symbol / 2;
        let mut shuffle = [0; 2 * BLOCK_LEN];
        let mut multipliers = [0; BLOCK_LEN];
        let mut lane = 0;
        while lane < BLOCK_LEN {
            let scan_index = order.to_scan_index(lane);
            shuffle[2 * lane + 1] = ((first_symbol + scan_index / values_per_symbol) % 16) as u8;
            multipliers[lane] = 1 << (8 - field_bits * (scan_index % values_per_symbol + 1));
            lane += 1;
        }
        Self { shuffle, multipliers, escape: -1 << (field_bits - 1), shift: 16 - field_bits as u32 }
    }
}
