//! A prefix code, defined by the codeword length of each symbol.

use crate::error::Error;

/// The longest codeword, which limits a decoding table to 4 KiB.
pub const MAX_CODE_BITS: usize = 11;

/// A complete canonical code over bytes: codewords are ordered by length, then by symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    lengths: [u8; 256],
}

impl Code {
    /// The code with these codeword lengths, where 0 marks an absent symbol.
    ///
    /// # Errors
    /// If a length exceeds [`MAX_CODE_BITS`], or the code is not complete. Completeness ensures
    /// that every bit sequence decodes.
    pub const fn from_lengths(lengths: [u8; 256]) -> Result<Self, Error> {
        let mut kraft_sum = 0;
        let mut symbol = 0;
        while symbol < lengths.len() {
            kraft_sum += match lengths[symbol] as usize {
                0 => 0,
                length @ 1..=MAX_CODE_BITS => 1 << (MAX_CODE_BITS - length),
                _ => {
                    return Err(Error::CodewordTooLong {
                        symbol: symbol as u8,
                        length: lengths[symbol],
                    });
                }
            };
            symbol += 1;
        }
        if kraft_sum == 1 << MAX_CODE_BITS {
            Ok(Self { lengths })
        } else {
            Err(Error::IncompleteCode { kraft_sum })
        }
    }

    /// Each symbol's codeword length in bits, or 0 if it is absent.
    pub const fn lengths(&self) -> &[u8; 256] {
        &self.lengths
    }

    /// Each symbol's codeword, bit-reversed, as streams are read from the lowest bit.
    pub(crate) const fn assign_codewords(&self) -> [u16; 256] {
        // Count each length one slot up, then turn the counts into each length's first codeword.
        let mut next_codeword = [0u16; MAX_CODE_BITS + 2];
        let mut symbol = 0;
        while symbol < 256 {
            next_codeword[self.lengths[symbol] as usize + 1] += 1;
            symbol += 1;
        }
        next_codeword[1] = 0;
        let mut length = 2;
        while length <= MAX_CODE_BITS {
            next_codeword[length] = (next_codeword[length - 1] + next_codeword[length]) << 1;
            length += 1;
        }

        let mut codewords = [0; 256];
        let mut symbol = 0;
        while symbol < 256 {
            let length = self.lengths[symbol] as usize;
            if length > 0 {
                codewords[symbol] = next_codeword[length].reverse_bits() >> (16 - length);
                next_codeword[length] += 1;
            }
            symbol += 1;
        }
        codewords
    }
}
