//! The crate's error type, and the argument checks that several modules share.

use mipwave_types::BufferError;

use crate::{Extent, Format, MipLevel, Rect};

/// Why a heightmap could not be read, encoded, queried or edited.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// A container error, a size limit or a mip that does not exist.
    #[error(transparent)]
    Container(#[from] mipwave_container::Error),
    /// An empty extent, or a buffer whose length does not match its extent.
    #[error(transparent)]
    Buffer(#[from] BufferError),
    #[error("the file is damaged: its metadata has an invalid {field}, {value}")]
    InvalidMetadata { field: &'static str, value: i64 },
    #[error("the file is damaged: the chunks of {level} do not hold its {block_count} blocks")]
    ChunkSizeMismatch { level: MipLevel, block_count: u64 },
    #[error("the file is damaged: block {index} of {level} is not a {format} block")]
    CorruptBlock { format: Format, level: MipLevel, index: usize },
    #[error(
        "the file has wavelet storage; read it with mipwave-world, or with Heightmap::from_bytes \
         and the feature `encoder`"
    )]
    WaveletStorage,
    /// A file with wavelet storage is invalid.
    #[cfg(feature = "encoder")]
    #[error(transparent)]
    Wavelet(mipwave_wavelet::Error),
    #[error("the maps differ in size: {0} and {1}")]
    SizeMismatch(Extent, Extent),
    #[error("{rect} does not lie within {extent}")]
    OutOfBounds { rect: Rect, extent: Extent },
    #[error("the classic format has no holes, but ({x}, {y}) is one; use a dense format")]
    HoleInClassic { x: u32, y: u32 },
    #[error("invalid height range {low} to {high}: expected -1e36 < low <= high < 1e36")]
    InvalidHeightRange { low: f32, high: f32 },
    #[error("invalid sea level {0:e}: expected 0 or a normal f32 of magnitude below 1e36")]
    InvalidSeaLevel(f32),
    #[error("no format keeps the error within {bound}; the best possible is {best}")]
    BoundNotMet { bound: f64, best: f64 },
    #[error("a region's side is a power of two from 8 up, or one more (512, 513), not {0}")]
    InvalidRegionSize(u32),
    #[error("cannot stitch {extent} maps: a shared edge needs a square of side 2^n + 1, from 9 up")]
    NoSharedEdge { extent: Extent },
    #[error("the maps are not regions of one world: they differ in {field}")]
    RegionMismatch { field: &'static str },
    #[error("the world needs {expected} regions, but {found} were given")]
    RegionCountMismatch { expected: u64, found: usize },
}

#[cfg(feature = "encoder")]
impl From<mipwave_wavelet::Error> for Error {
    fn from(error: mipwave_wavelet::Error) -> Self {
        match error {
            mipwave_wavelet::Error::Container(error) => Self::Container(error),
            error => Self::Wavelet(error),
        }
    }
}

/// Checks that `samples` holds exactly `extent.area()` values.
pub(crate) fn check_length(extent: Extent, samples: &[f32]) -> Result<(), Error> {
    let expected = extent.area();
    let found = samples.len();
    if found as u64 != expected {
        return Err(BufferError::WrongLength { extent, expected, found }.into());
    }
    Ok(())
}

impl Rect {
    /// Checks that the rectangle lies within `extent`.
    pub(crate) fn check_within(self, extent: Extent) -> Result<(), Error> {
        let fits =
            |start: u32, length, limit| start.checked_add(length).is_some_and(|end| end <= limit);
        if fits(self.x, self.width, extent.width) && fits(self.y, self.height, extent.height) {
            Ok(())
        } else {
            Err(Error::OutOfBounds { rect: self, extent })
        }
    }
}
