//! Encoding into interleaved streams.

use crate::code::Code;
use crate::fit::Histogram;
use crate::reader::{GROUP_LEN, STREAM_COUNT};

/// A [`Code`] prepared for encoding.
#[derive(Clone, Debug)]
pub struct EncodeTable {
    codewords: [u16; 256],
    lengths: [u8; 256],
}

impl EncodeTable {
    /// Builds the table.
    pub const fn new(code: &Code) -> Self {
        Self { codewords: code.assign_codewords(), lengths: *code.lengths() }
    }

    /// The bits that symbols with these `counts` take, or `None` if the code lacks one.
    pub fn count_bits(&self, counts: &Histogram) -> Option<u64> {
        let used = counts.iter().zip(&self.lengths).filter(|&(&count, _)| count > 0);
        used.map(|(&count, &length)| (length > 0).then(|| u64::from(count) * u64::from(length)))
            .sum()
    }
}

/// Writes runs of symbols to a set of streams: round-robin in groups of four, from stream 0.
#[derive(Clone, Debug)]
pub struct StreamWriter {
    streams: Vec<BitWriter>,
}

impl StreamWriter {
    /// A writer for about `total` symbols. Under 128 get one stream, to save per-stream overhead.
    pub fn for_symbols(total: usize) -> Self {
        let count = if total < 128 { 1 } else { STREAM_COUNT };
        Self { streams: vec![BitWriter::default(); count] }
    }

    /// Appends a run, which must be read back by one call of the same length.
    ///
    /// # Panics
    /// If the table's code lacks one of the symbols.
    pub fn write(&mut self, table: &EncodeTable, symbols: &[u8]) {
        let stream_mask = self.streams.len() - 1;
        for (index, group) in symbols.chunks(GROUP_LEN).enumerate() {
            self.streams[index & stream_mask].write(table, group);
        }
    }

    /// The streams, each padded with zeros to a whole byte.
    pub fn finish(self) -> Vec<Vec<u8>> {
        self.streams.into_iter().map(BitWriter::finish).collect()
    }
}

#[derive(Clone, Debug, Default)]
struct BitWriter {
    bytes: Vec<u8>,
    bit_buffer: u64,
    bit_count: u32,
}

impl BitWriter {
    fn write(&mut self, table: &EncodeTable, group: &[u8]) {
        for &symbol in group {
            let length = table.lengths[usize::from(symbol)];
            assert!(length > 0, "the code has no codeword for symbol {symbol}");
            self.bit_buffer |= u64::from(table.codewords[usize::from(symbol)]) << self.bit_count;
            self.bit_count += u32::from(length);
        }
        // Appending all eight bytes and truncating is faster than a variable-length copy.
        let len = self.bytes.len();
        let full_byte_count = self.bit_count / 8;
        self.bytes.extend_from_slice(&self.bit_buffer.to_le_bytes());
        self.bytes.truncate(len + full_byte_count as usize);
        self.bit_buffer >>= full_byte_count * 8;
        self.bit_count %= 8;
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes.extend((self.bit_count > 0).then_some(self.bit_buffer as u8));
        self.bytes
    }
}
