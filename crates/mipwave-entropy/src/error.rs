//! The errors of decoding.

/// Why a code or a set of streams could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    #[error("the Huffman code gives symbol {symbol} length {length}; the limit is 11")]
    CodewordTooLong { symbol: u8, length: u8 },
    #[error("the Huffman code is not complete: its Kraft sum is {kraft_sum}/2048")]
    IncompleteCode { kraft_sum: u32 },
    #[error("the data ends inside {field}")]
    Truncated { field: &'static str },
    #[error("there are {count} Huffman streams; expected 1 or 8")]
    InvalidStreamCount { count: usize },
    #[error("the Huffman stream lengths add up to {total} bytes, but the data has {len}")]
    StreamLengthMismatch { total: usize, len: usize },
    #[error("Huffman stream {stream} does not end with its last symbol")]
    StreamEndMismatch { stream: usize },
    #[error("{len} bytes follow the end of the compressed data")]
    TrailingBytes { len: usize },
}
