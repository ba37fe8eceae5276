//! The errors of decoding a section.

/// Why a section could not be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    #[error(transparent)]
    Huffman(#[from] mipwave_entropy::Error),
    #[error("the section's {field} is truncated or not a valid varint")]
    InvalidField { field: &'static str },
    #[error("the section's modes byte {modes:#04x} is not defined")]
    InvalidModes { modes: u8 },
    #[error("the section has {token_count} tokens for only {block_count} blocks")]
    TooManyTokens { token_count: usize, block_count: usize },
    #[error("{count} tokens lie past the section's last block")]
    TokensOutOfRange { count: usize },
    #[error("{len} bytes of the section's {field} are unused")]
    UnusedBytes { field: &'static str, len: usize },
    #[error("there is not enough memory for {bytes} more bytes")]
    OutOfMemory { bytes: usize },
}
