//! This crate's errors.

use std::io;
use std::path::Path;

use mipwave::Extent;

/// An [`Error`] together with the file that it concerns.
pub type FileError = mipwave::io::FileError<Error>;

pub(crate) type IoError = mipwave::io::FileError;

/// Why an asset could not be built or compared. Every message is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] mipwave::io::Error),
    #[error(transparent)]
    Texture(#[from] mipwave::texture::Error),
    #[error("{0} cannot be combined with {1}; choose one")]
    ConflictingOptions(&'static str, &'static str),
    #[error("`{text}` is not {expected}")]
    InvalidValue { text: String, expected: String },
    #[error("it is not UTF-8 text; save it as UTF-8")]
    NotUtf8,
    #[error("line {line}: {reason}")]
    InvalidConfig { line: usize, reason: String },
    #[error("max-size must be at least {minimum}, not {max_size}")]
    MaxSizeTooSmall { max_size: u32, minimum: u32 },
    #[cfg(feature = "compare")]
    #[error(transparent)]
    Blocks(#[from] mipwave_blocks::Error),
    #[error("the texture is {texture}, but the source is {image}")]
    ExtentMismatch { image: Extent, texture: Extent },
    #[error(transparent)]
    Build(#[from] crate::BuildError),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error.into())
    }
}

/// Attaches the path of the file that an error concerns.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, FileError>;
}

impl<T, E: Into<Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, FileError> {
        self.map_err(|cause| FileError { path: path.to_owned(), cause: cause.into() })
    }
}
