//! What can be wrong with a container.

use crate::{Extent, FileKind, MipLevel};

/// Why a file could not be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// The bytes so far are fine, but the request needs more of the file.
    #[error("the file is cut short: need {missing} more bytes")]
    NeedMoreBytes { missing: u64 },
    #[error("not a mipwave file")]
    NotMipwave,
    #[error("this is a {found} file, not a {expected} file")]
    WrongKind { expected: FileKind, found: FileKind },
    #[error(
        "the file has format version {found}, but this mipwave reads up to {}; upgrade it",
        kind.latest_version()
    )]
    NewerVersion { kind: FileKind, found: u8 },
    #[error("the file requires metadata tag {id}, which this mipwave does not know; upgrade it")]
    UnsupportedTag { id: u32 },
    #[error("the file is damaged: its header {0}")]
    InvalidHeader(&'static str),
    #[error("the file is damaged: the checksum of {level} fails at byte {offset}")]
    CorruptChunk { level: MipLevel, offset: u64 },
    #[error("{extent} is empty; each side must be at least 1")]
    Empty { extent: Extent },
    #[error("{extent} is too large; the limit for a {kind} is {limit} a side")]
    TooLarge { kind: FileKind, extent: Extent, limit: u32 },
    #[error("there is no {level}; the smallest is {coarsest}")]
    NoSuchLevel { level: MipLevel, coarsest: MipLevel },
    #[error("the container cannot hold {0}")]
    LimitExceeded(&'static str),
}
