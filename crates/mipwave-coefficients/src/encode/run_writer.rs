//! Huffman coding of runs, each with a built-in code or a custom one.

use std::ops::Range;

use mipwave_entropy::{Code, EncodeTable, Histogram, StreamWriter, histogram};

use crate::built_in::{BUILT_IN_CODE_COUNT, built_in_tables};

static TABLES: [EncodeTable; BUILT_IN_CODE_COUNT] = built_in_tables!(EncodeTable);

/// When a section stores a custom Huffman code in place of a built-in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TablePolicy {
    /// Only if it saves 600 bits, as the decoder must build a table for it.
    FastDecoding,
    /// Whenever it saves more than its header fields take.
    MinimumSize,
}

pub struct RunWriter {
    pub streams: StreamWriter,
    /// The packed custom codes, in the order of their use.
    pub custom_codes: Vec<u8>,
    min_saving_bits: u64,
}

impl RunWriter {
    pub fn new(symbol_count: usize, policy: TablePolicy) -> Self {
        let min_saving_bits = match policy {
            TablePolicy::FastDecoding => 600,
            TablePolicy::MinimumSize => 24,
        };
        Self {
            streams: StreamWriter::for_symbols(symbol_count),
            custom_codes: Vec::new(),
            min_saving_bits,
        }
    }

    pub fn write_built_in(&mut self, run: &[u8], code_index: usize) {
        self.streams.write(&TABLES[code_index], run);
    }

    /// Writes `run` with the best built-in code in `candidates` and returns its index, or with a
    /// custom code and returns `None`.
    pub fn write_best(&mut self, run: &[u8], candidates: Range<usize>) -> Option<usize> {
        let counts = histogram(run);
        let best =
            candidates.filter_map(|index| Some((TABLES[index].count_bits(&counts)?, index))).min();
        let bit_limit =
            best.map_or(u64::MAX, |(bits, _)| bits.saturating_sub(self.min_saving_bits));
        if estimate_min_bits(&counts, run.len()) < bit_limit {
            let code = Code::fit(&counts);
            let table = EncodeTable::new(&code);
            let packed = code.pack();
            if table
                .count_bits(&counts)
                .is_some_and(|bits| bits + 8 * (packed.len() as u64) < bit_limit)
            {
                self.custom_codes.extend(packed);
                self.streams.write(&table, run);
                return None;
            }
        }
        best.map(|(_, index)| index).inspect(|&index| self.write_built_in(run, index))
    }
}

/// A run's entropy plus 4 bits for each stored length. This is much faster than fitting a code.
fn estimate_min_bits(counts: &Histogram, total: usize) -> u64 {
    let get_bits =
        |&count: &u32| count as f32 * libm::log2f(total as f32 / count as f32).max(1.0) + 4.0;
    counts.iter().filter(|&&count| count > 0).map(get_bits).sum::<f32>() as u64
}
