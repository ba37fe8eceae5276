//! Packs values into symbols.

use crate::block::{BLOCK_LEN, Block};
use crate::class::Packing;

/// Writes the symbols of `block` to the start of `buffer`, and returns them.
#[inline(always)]
pub fn pack_block<'a>(
    block: &Block,
    packing: Packing,
    buffer: &'a mut [u8; BLOCK_LEN],
) -> &'a [u8] {
    match packing {
        Packing::Quads => pack_tuples::<4>(block, buffer),
        Packing::Pairs => pack_tuples::<2>(block, buffer),
        Packing::Singles => pack_tuples::<1>(block, buffer),
    }
}

/// [`pack_block`] with `N` values in each symbol.
#[inline(always)]
pub fn pack_tuples<'a, const N: usize>(block: &Block, buffer: &'a mut [u8; BLOCK_LEN]) -> &'a [u8] {
    for (symbol, tuple) in buffer.iter_mut().zip(block.as_chunks::<N>().0) {
        *symbol = pack_tuple(tuple);
    }
    &buffer[..BLOCK_LEN / N]
}

#[inline(always)]
pub fn pack_tuple<const N: usize>(tuple: &[i16; N]) -> u8 {
    let field_bits = 8 / N;
    let mut symbol = 0;
    for (index, &value) in tuple.iter().enumerate() {
        let field = if needs_escape(value, N) {
            1 << (field_bits - 1)
        } else {
            value & ((1 << field_bits) - 1)
        };
        symbol |= field << (index * field_bits);
    }
    symbol as u8
}

/// Whether `value` is too large for a field of a symbol that holds `values_per_symbol` values.
#[inline(always)]
pub fn needs_escape(value: i16, values_per_symbol: usize) -> bool {
    value.unsigned_abs() >= 1 << (8 / values_per_symbol - 1)
}
