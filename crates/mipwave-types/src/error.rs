//! The errors of this crate's constructors and parsers.

use crate::Extent;

/// A buffer that does not describe an image or a height grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum BufferError {
    #[error("{extent} is empty; each side must be at least 1")]
    EmptyExtent { extent: Extent },
    #[error("the buffer holds {found} values, but {extent} needs {expected}")]
    WrongLength { extent: Extent, expected: u64, found: usize },
}

impl BufferError {
    /// Checks that `len` values fill a nonempty `extent` at `channel_count` values a texel.
    pub(crate) fn check(extent: Extent, channel_count: usize, len: usize) -> Result<(), Self> {
        let expected = extent.area().saturating_mul(channel_count as u64);
        if expected == 0 {
            Err(Self::EmptyExtent { extent })
        } else if len as u64 != expected {
            Err(Self::WrongLength { extent, expected, found: len })
        } else {
            Ok(())
        }
    }
}

/// A name that no [`Format`](crate::Format) has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown GPU format {name:?}")]
pub struct UnknownFormat {
    /// The name that was parsed.
    pub name: String,
}
