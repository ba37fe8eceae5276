//! The errors of parsing a header and of decoding a tile.

use crate::{Extent, TileId};

/// Why a file with wavelet storage could not be read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// A container error, a size limit or a mip that does not exist.
    #[error(transparent)]
    Container(#[from] mipwave_container::Error),
    #[error("the file has block storage, not wavelet storage")]
    NotWavelet,
    #[error("the file is damaged: its metadata has an invalid {field}")]
    InvalidMetadata { field: &'static str },
    #[error("the file is damaged: in {tile}, {cause}")]
    CorruptTile { tile: TileId, cause: TileError },
    #[error("{tile} lies outside the {extent} world")]
    NoSuchTile { tile: TileId, extent: Extent },
    #[error("the output has {found} samples, but the {extent} mip needs {}", extent.area())]
    WrongOutputLength { extent: Extent, found: usize },
    #[error("there is not enough memory for {0} heights")]
    OutOfMemory(Extent),
}

/// What is wrong with a tile's chunk, behind a valid checksum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TileError {
    /// The named field is truncated or out of range.
    #[error("the {0} is truncated or out of range")]
    InvalidField(&'static str),
    /// An entropy-coded section is invalid.
    #[error(transparent)]
    Section(#[from] mipwave_coefficients::Error),
}
