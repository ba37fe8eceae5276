//! Failures, and how they reach Godot's log and its `Error` codes.

use std::fmt::Display;

use godot::global::Error as ErrorCode;
use godot::prelude::*;
use mipwave::Extent;
use mipwave::types::Format;

/// Why a file could not be loaded or saved, or a method call failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Output(#[from] mipwave_io::FileError),
    #[error(transparent)]
    Texture(#[from] mipwave::texture::Error),
    #[error(transparent)]
    Heightmap(#[from] mipwave::heightmap::Error),
    #[error("Godot cannot create a {extent} image in the format {format}")]
    ImageRejected { extent: Extent, format: Format },
    #[error("its GPU texture is {extent}, but the limit is {limit} a side; encode it with --tile")]
    TextureTooLarge { extent: Extent, limit: u32 },
    #[error("{rect} is not within the {extent} samples of mip {level}")]
    RectOutOfBounds { rect: Rect2i, extent: Extent, level: u8 },
    #[error("a collision shape needs at least 2x2 samples, not {size}")]
    ShapeTooSmall { size: Vector2i },
    #[error("it holds no heightmap; load one from a .mwh file")]
    NoHeightmap,
    #[error(transparent)]
    World(#[from] mipwave::world::Error),
    #[error(transparent)]
    Stream(#[from] mipwave::stream::Error),
    #[error("no world is open, or `memory_mb` cannot hold its header")]
    NoWorld,
    #[error("the world still reads its tiles from that file; save it under another name")]
    WorldFileInUse,
}

impl Error {
    /// Logs the error after `subject`, such as a file's path, and returns its code.
    pub fn report(&self, subject: impl Display) -> ErrorCode {
        godot_error!("{subject}: {self}");
        match self {
            Self::Io(_) => ErrorCode::ERR_FILE_CANT_OPEN,
            Self::Output(_) => ErrorCode::ERR_FILE_CANT_WRITE,
            Self::Texture(_) | Self::Heightmap(_) => ErrorCode::ERR_INVALID_DATA,
            Self::ImageRejected { .. } | Self::TextureTooLarge { .. } => ErrorCode::ERR_UNAVAILABLE,
            Self::RectOutOfBounds { .. } | Self::ShapeTooSmall { .. } => {
                ErrorCode::ERR_INVALID_PARAMETER
            }
            Self::Stream(mipwave::stream::Error::Read { .. }) => ErrorCode::ERR_FILE_CANT_OPEN,
            Self::World(_) | Self::Stream(_) => ErrorCode::ERR_INVALID_DATA,
            Self::NoHeightmap | Self::NoWorld => ErrorCode::ERR_UNCONFIGURED,
            Self::WorldFileInUse => ErrorCode::ERR_ALREADY_IN_USE,
        }
    }
}
