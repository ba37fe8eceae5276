//! The stored form of a code: a nibble for each length, with absent symbols run-length coded.

use crate::code::{Code, MAX_CODE_BITS};
use crate::error::Error;

/// The numbers of absent symbols that nibbles 12 to 15 stand for.
const RUN_LENGTHS: [usize; 4] = [2, 4, 8, 32];
const FIRST_RUN_NIBBLE: usize = MAX_CODE_BITS + 1;

impl Code {
    /// Reads a code from the start of `bytes`, and returns it with the number of bytes read.
    ///
    /// # Errors
    /// If `bytes` ends inside the code, or the code is not complete.
    pub fn unpack(bytes: &[u8]) -> Result<(Self, usize), Error> {
        let mut lengths = [0; 256];
        let mut symbol = 0;
        let mut nibble_count = 0;
        while symbol < lengths.len() {
            let byte =
                bytes.get(nibble_count / 2).ok_or(Error::Truncated { field: "a Huffman code" })?;
            let nibble = byte >> (nibble_count % 2 * 4) & 15;
            nibble_count += 1;
            let run_length =
                usize::from(nibble).checked_sub(FIRST_RUN_NIBBLE).map(|index| RUN_LENGTHS[index]);
            lengths[symbol] = if run_length.is_some() { 0 } else { nibble };
            symbol += run_length.unwrap_or(1);
        }
        Ok((Self::from_lengths(lengths)?, nibble_count.div_ceil(2)))
    }

    /// The bytes that [`unpack`](Self::unpack) reads: at most 128.
    #[cfg(feature = "encoder")]
    pub fn pack(&self) -> Vec<u8> {
        use bitvec::prelude::*;

        let mut bits = BitVec::<u8, Lsb0>::new();
        let mut remaining = &self.lengths()[..];
        while let Some(&length) = remaining.first() {
            // The last run may extend past symbol 255.
            let absent_count =
                remaining.iter().position(|&length| length > 0).unwrap_or(usize::MAX);
            let (nibble, symbol_count) =
                match RUN_LENGTHS.iter().rposition(|&run_length| run_length <= absent_count) {
                    Some(index) => ((FIRST_RUN_NIBBLE + index) as u8, RUN_LENGTHS[index]),
                    None => (length, 1),
                };
            bits.extend_from_bitslice(&nibble.view_bits::<Lsb0>()[..4]);
            remaining = &remaining[symbol_count.min(remaining.len())..];
        }
        bits.set_uninitialized(false);
        bits.into_vec()
    }
}
