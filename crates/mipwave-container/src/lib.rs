#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod checksum;
mod chunk;
mod error;
mod header;
mod kind;
mod limits;
mod tag;
mod wire;
mod writer;

pub use chunk::Chunk;
pub use error::Error;
pub use header::Header;
pub use kind::FileKind;
pub use limits::Limits;
pub use mipwave_types::{Extent, MipLevel};
pub use tag::{Tag, TagId};
pub use wire::{Reader, put_varint};
pub use writer::{IndexEntry, write, write_header, write_with_tags};
