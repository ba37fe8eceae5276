//! Tokens, which give the position and class of each nonzero block.

/// The largest gap in a token. The next long-gap symbol is added to it.
pub const LONG_GAP: u8 = 7;

/// A class index in the high 5 bits, and in the low 3 the *gap*: the zero blocks that precede it.
#[derive(Clone, Copy, Debug)]
pub struct Token(pub u8);

impl Token {
    #[inline(always)]
    pub fn class_index(self) -> usize {
        usize::from(self.0 >> 3)
    }

    #[inline(always)]
    pub fn gap(self) -> u8 {
        self.0 & LONG_GAP
    }
}

/// The symbols that give the positions of a section's blocks.
#[derive(Clone, Debug, Default)]
pub struct TokenRuns {
    /// A token for each block, and for each 262 blocks of a longer gap.
    pub tokens: Vec<u8>,
    /// A symbol for each token whose gap is 7 or more.
    pub long_gaps: Vec<u8>,
}

impl TokenRuns {
    /// Appends a block of class `class_index` that follows `gap` zero blocks.
    #[inline]
    pub fn push(&mut self, class_index: usize, mut gap: usize) {
        const MAX_GAP: usize = LONG_GAP as usize + u8::MAX as usize;
        while gap > MAX_GAP {
            self.push_token(0, MAX_GAP);
            gap -= MAX_GAP;
        }
        self.push_token(class_index, gap);
    }

    #[inline]
    fn push_token(&mut self, class_index: usize, gap: usize) {
        self.tokens.push((class_index << 3 | gap.min(LONG_GAP.into())) as u8);
        self.long_gaps.extend(gap.checked_sub(LONG_GAP.into()).map(|remainder| remainder as u8));
    }
}
