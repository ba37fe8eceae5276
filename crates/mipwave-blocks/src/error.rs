//! Errors in a caller's arguments.

/// Why texels could not be encoded, or blocks decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    #[error("a pitch of {pitch} bytes is less than a row of {row_bytes}")]
    PitchTooSmall { pitch: usize, row_bytes: usize },
    #[error("the buffer has {found} bytes, but its rows need {required}")]
    BufferTooSmall { found: usize, required: usize },
    #[error("{format} is not supported by this function")]
    UnsupportedFormat { format: crate::Format },
}

/// Checks that `len` bytes hold `rows` rows. The last row needs no padding.
pub(crate) fn check_rows(
    len: usize,
    rows: usize,
    row_bytes: usize,
    pitch: usize,
) -> Result<(), Error> {
    if pitch < row_bytes {
        return Err(Error::PitchTooSmall { pitch, row_bytes });
    }
    let required = match rows {
        0 => 0,
        _ => pitch.saturating_mul(rows - 1).saturating_add(row_bytes),
    };
    if len < required {
        return Err(Error::BufferTooSmall { found: len, required });
    }
    Ok(())
}
