//! The errors of a walk.

use std::path::{Path, PathBuf};

/// The reason why a walk could not be created or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    #[error("{}: the directory contains no .mwt files", directory.display())]
    NoFiles { directory: PathBuf },
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
    #[error(
        "the memory budget of {budget_bytes} bytes cannot hold the mips up to 16x16 of \
         {texture_count} textures"
    )]
    InsufficientMemory { budget_bytes: usize, texture_count: usize },
    #[error("the setting `{name}` must be greater than zero")]
    ZeroSetting { name: &'static str },
}

impl Error {
    pub(crate) fn in_file(
        path: &Path,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self::File { path: path.to_owned(), cause: cause.into() }
    }
}
