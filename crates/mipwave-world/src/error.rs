//! The crate's error type.

use std::io;

use crate::{Extent, Placement, Rect, TileId};

/// Why a world could not be encoded, loaded, edited or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// The file is invalid, or exceeds a size limit.
    #[error(transparent)]
    File(#[from] mipwave_wavelet::Error),
    /// The sea level or the source's buffer is invalid.
    #[error(transparent)]
    Heightmap(#[from] mipwave_heightmap::Error),
    #[error("cannot read the source: {0}")]
    Read(io::Error),
    #[error("cannot write the output: {0}")]
    Write(io::Error),
    #[error("invalid maximum error {0}: expected 0 or a positive, finite length")]
    InvalidMaxError(f64),
    #[error(
        "invalid origin {:?} or spacing {:?}: expected a finite origin and a spacing from 1e-6 to 1e9",
        .0.origin,
        .0.spacing
    )]
    InvalidPlacement(Placement),
    #[error("wavelet storage loads as a dense format, not as classic")]
    ClassicFormat,
    #[error("{rect} does not lie within {extent}")]
    OutOfBounds { rect: Rect, extent: Extent },
    #[error("{rect} has {} samples, but {found} heights were given", rect.extent().area())]
    WrongLength { rect: Rect, found: usize },
    #[error("{0} is not loaded; request the area at full detail first")]
    NotResident(TileId),
    #[error("the height {0} is outside the range that this file can store")]
    HeightOutOfRange(f32),
}

impl From<mipwave_container::Error> for Error {
    fn from(error: mipwave_container::Error) -> Self {
        Self::File(error.into())
    }
}
