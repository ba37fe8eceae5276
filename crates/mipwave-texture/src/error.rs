//! The errors of encoding and decoding a texture.

use std::ops::RangeInclusive;

use mipwave_types::{Channels, Extent, Format, MipLevel};

/// Why a texture could not be encoded or decoded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// A foreign, corrupt, oversized or incomplete file. See [`Error::missing_bytes`].
    #[error(transparent)]
    Container(#[from] mipwave_container::Error),
    #[error(transparent)]
    Buffer(#[from] mipwave_types::BufferError),
    #[error("an 8-bit texture cannot be decoded to {format}")]
    UnsupportedFormat { format: Format },
    #[error("the file is damaged: invalid metadata: {cause}")]
    InvalidMetadata { cause: MetadataError },
    #[error("the file is damaged: strip {strip} of {level}: {cause}")]
    CorruptStrip { level: MipLevel, strip: usize, cause: StripError },
    #[error("the buffer holds {len} bytes, but {needed} are needed")]
    WrongBufferSize { len: usize, needed: usize },
    #[error("a pitch of {pitch} bytes is less than a row's {row_bytes}")]
    PitchTooSmall { pitch: usize, row_bytes: usize },
    #[error("every mip has been decoded already")]
    Finished,
    #[error("there is not enough memory for {bytes} more bytes")]
    OutOfMemory { bytes: usize },
    #[error("{setting} must be {allowed}, not {value}")]
    InvalidSetting { setting: &'static str, allowed: &'static str, value: f32 },
    #[error("{0} cannot be combined with {1}")]
    ConflictingSettings(&'static str, &'static str),
    #[error("the chain has {found} mips; expected {expected}, from mip 0 down to 1x1")]
    WrongMipCount { expected: usize, found: usize },
    #[error("{level} of the chain must be {expected_extent} with channels {expected_channels:?}")]
    MismatchedMip { level: MipLevel, expected_extent: Extent, expected_channels: Channels },
    #[error("{target} dB is out of reach with these settings; the best is {best:.2} dB")]
    UnreachablePsnr { target: f32, best: f32 },
    #[error("{target} bits a texel is out of reach; the smallest file takes {best:.4}")]
    UnreachableSize { target: f32, best: f32 },
}

impl Error {
    /// How many more bytes of the file are needed, if the file is valid but incomplete.
    pub fn missing_bytes(&self) -> Option<u64> {
        match self {
            Self::Container(mipwave_container::Error::NeedMoreBytes { missing }) => Some(*missing),
            _ => None,
        }
    }
}

/// What is invalid in a header whose checksum is correct.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum MetadataError {
    #[error("{field}{} is truncated or not a valid varint", describe_level(*level))]
    InvalidField { field: &'static str, level: Option<MipLevel> },
    #[error("{field} {value}{} is outside {range:?}", describe_level(*level))]
    OutOfRange {
        field: &'static str,
        level: Option<MipLevel>,
        value: i64,
        range: RangeInclusive<i16>,
    },
    #[error("the coded planes {planes:?} are not a subset of the channels {channels:?}")]
    ExcessPlanes { planes: Channels, channels: Channels },
    #[error("{len} bytes follow the last field")]
    TrailingBytes { len: usize },
    #[error("the file has {found} levels, but {extent} has {} mips", extent.mip_count())]
    WrongLevelCount { extent: Extent, found: u8 },
    #[error("{level} has {found} strips; expected {expected}")]
    WrongStripCount { level: MipLevel, expected: usize, found: usize },
}

fn describe_level(level: Option<MipLevel>) -> String {
    level.map_or_else(String::new, |level| format!(" of {level}"))
}

/// What is invalid in a strip whose checksum is correct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum StripError {
    #[error(transparent)]
    Section(#[from] mipwave_coefficients::Error),
    #[error("the length of a section exceeds the strip's {strip_len} bytes")]
    InvalidSectionLength { strip_len: usize },
    #[error("the length of the {list} list is invalid, or exceeds {max_len}")]
    InvalidListLength { list: &'static str, max_len: usize },
    #[error("fill {index} lies outside the strip, or the fills exceed the strip's area")]
    InvalidFill { index: usize },
    #[error("the 1x1 level has {found} bytes; expected {expected}")]
    WrongRootLength { expected: usize, found: usize },
    /// [`Error`] reports this as [`Error::OutOfMemory`].
    #[error("there is not enough memory for {bytes} more bytes")]
    OutOfMemory { bytes: usize },
}

impl StripError {
    /// Adds the location of the strip.
    pub(crate) fn locate(self, level: MipLevel, strip: usize) -> Error {
        match self {
            Self::OutOfMemory { bytes }
            | Self::Section(mipwave_coefficients::Error::OutOfMemory { bytes }) => {
                Error::OutOfMemory { bytes }
            }
            cause => Error::CorruptStrip { level, strip, cause },
        }
    }
}

/// A failed allocation of `bytes`.
pub(crate) struct AllocationError {
    pub bytes: usize,
}

impl From<AllocationError> for Error {
    fn from(AllocationError { bytes }: AllocationError) -> Self {
        Self::OutOfMemory { bytes }
    }
}

impl From<AllocationError> for StripError {
    fn from(AllocationError { bytes }: AllocationError) -> Self {
        Self::OutOfMemory { bytes }
    }
}
