//! Fitting a code to symbol counts.

use huffman_compress::CodeBuilder;

use crate::code::{Code, MAX_CODE_BITS};

/// How often each symbol occurs.
pub type Histogram = [u32; 256];

/// Counts how often each value occurs in `symbols`.
pub fn histogram(symbols: &[u8]) -> Histogram {
    let mut counts = [0; 256];
    symbols.iter().for_each(|&symbol| counts[usize::from(symbol)] += 1);
    counts
}

impl Code {
    /// A near-optimal code for the symbols that occur in `counts`.
    pub fn fit(counts: &Histogram) -> Self {
        let mut weights = counts.map(u64::from);
        // A complete code has at least two codewords.
        for symbol in 0..2 {
            if weights.iter().filter(|&&weight| weight > 0).count() < 2 {
                weights[symbol] = weights[symbol].max(1);
            }
        }
        // Raising the smallest weights flattens the tree until it meets the length limit.
        let mut min_weight = (weights.iter().sum::<u64>() >> (MAX_CODE_BITS + 1)).max(1);
        loop {
            match Self::from_lengths(compute_huffman_lengths(&weights, min_weight)) {
                Ok(code) => return code,
                Err(_) => min_weight += min_weight.div_ceil(2),
            }
        }
    }
}

fn compute_huffman_lengths(weights: &[u64; 256], min_weight: u64) -> [u8; 256] {
    let used = (0..=u8::MAX).zip(weights).filter(|&(_, &weight)| weight > 0);
    let builder: CodeBuilder<u8, u64> =
        used.map(|(symbol, &weight)| (symbol, weight.max(min_weight))).collect();
    let mut lengths = [0; 256];
    for (&symbol, codeword) in builder.finish().0.iter() {
        lengths[usize::from(symbol)] = codeword.len() as u8;
    }
    lengths
}
