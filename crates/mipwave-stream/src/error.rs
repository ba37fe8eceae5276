//! The errors of requests and of loading.

use crate::{MipLevel, TextureId};

/// The reason why a request was rejected, or why a texture stopped loading.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    #[error("{0} is not in this cache")]
    UnknownTexture(TextureId),
    #[error("the texture has no {level}: its coarsest level is {coarsest}")]
    NoSuchLevel { level: MipLevel, coarsest: MipLevel },
    #[error("cannot read from byte {offset}: {cause}")]
    Read { offset: u64, cause: std::io::Error },
    #[error("the file is truncated at byte {offset}")]
    Truncated { offset: u64 },
    /// The file is not a texture, is corrupt, or exceeds the limits.
    #[error(transparent)]
    Decode(#[from] mipwave_texture::Error),
    #[cfg(feature = "world")]
    #[error("{0} is not in this cache, or its header is not loaded")]
    UnknownWorld(crate::WorldId),
    /// A world's file is invalid, or an edit or a request of it was refused.
    #[cfg(feature = "world")]
    #[error(transparent)]
    World(#[from] mipwave_world::Error),
    /// The texture keeps waiting, and loads once memory is available.
    #[error("the memory budget of {budget} bytes cannot hold the texture's mips up to 16x16")]
    NoRoom { budget: usize },
}
