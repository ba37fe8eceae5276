//! The table that decodes a symbol in one lookup.

use crate::code::{Code, MAX_CODE_BITS};

/// A [`Code`] prepared for decoding.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub struct DecodeTable {
    /// Indexed by the next `MAX_CODE_BITS` bits: the symbol in the high byte and its length in the low.
    entries: [u16; 1 << MAX_CODE_BITS],
}

impl DecodeTable {
    /// Builds the table, in about a microsecond.
    pub const fn new(code: &Code) -> Self {
        let lengths = code.lengths();
        let codewords = code.assign_codewords();
        // Build a linked list of the symbols of each length.
        const END: usize = 256;
        let mut first = [END; MAX_CODE_BITS + 1];
        let mut next = [END; 256];
        let mut symbol = 0;
        while symbol < 256 {
            next[symbol] = first[lengths[symbol] as usize];
            first[lengths[symbol] as usize] = symbol;
            symbol += 1;
        }

        // The table for one more bit is two copies of the last, plus the codewords of that length.
        let mut entries = [0; 1 << MAX_CODE_BITS];
        let mut length = 1;
        while length <= MAX_CODE_BITS {
            let (filled, unfilled) = entries.split_at_mut(1 << (length - 1));
            unfilled.split_at_mut(filled.len()).0.copy_from_slice(filled);
            let mut symbol = first[length];
            while symbol != END {
                entries[codewords[symbol] as usize] = (symbol << 8 | length) as u16;
                symbol = next[symbol];
            }
            length += 1;
        }
        Self { entries }
    }

    #[inline(always)]
    pub(crate) fn look_up(&self, bits: u64) -> u32 {
        self.entries[bits as usize % self.entries.len()].into()
    }
}
