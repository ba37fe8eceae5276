//! The commands for textures.

pub mod bench;
pub mod compare;
pub mod decode;
mod directory;
pub mod encode;

use std::path::Path;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mipwave::texture::Format;
use mipwave::{FileKind, MipLevel};

use crate::files::MipwaveFile;

/// Parses `--format`, and lists the formats in its help.
fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::texture_formats().map(Format::name))
        .try_map(|name| name.parse::<Format>())
}

/// Reads the prefix of a `.mwt` file that holds `level`, or the whole file if it is shorter.
fn read_prefix(path: &Path, level: MipLevel) -> Result<Vec<u8>> {
    MipwaveFile::open_as(FileKind::Texture, path)?.read_through(level)
}
