//! Decodes a texture's mips for the page, from only the prefix that a browser would download.

use std::path::Path;

use anyhow::Result;
use mipwave::texture::{Capabilities, Decoder};
use mipwave::{FileKind, MipLevel};
use serde::Serialize;

use crate::files::{InFile, MipwaveFile};

/// What the page needs to upload a chain of mips.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChainDescription {
    /// The size of mip 0.
    width: u32,
    height: u32,
    /// The first level of the chain.
    level: u8,
    prefix_bytes: usize,
    file_bytes: u64,
    gl_format: u32,
    is_compressed: bool,
    channel_count: usize,
    mip_bytes: Vec<usize>,
}

/// The mips from `level`, or from the coarsest if that is finer, down to 1x1.
pub fn decode_chain(
    path: &Path,
    level: MipLevel,
    capabilities: Capabilities,
) -> Result<(ChainDescription, Vec<u8>)> {
    let file = MipwaveFile::open_as(FileKind::Texture, path)?;
    let level = level.min(file.header().coarsest());
    let prefix = file.read_through(level)?;
    let mut decoder = Decoder::new(&prefix).in_file(path)?;
    let format = decoder.texture().select_format(level, capabilities);
    let mips = decoder.decode_mip_chain(&prefix, level, format).in_file(path)?;
    let header = decoder.texture().header();
    let description = ChainDescription {
        width: header.extent().width,
        height: header.extent().height,
        level: level.0,
        prefix_bytes: prefix.len(),
        file_bytes: header.file_len(),
        gl_format: format.gl_internal_format(),
        is_compressed: format.is_compressed(),
        channel_count: format.channel_count(),
        mip_bytes: mips.iter().map(Vec::len).collect(),
    };
    Ok((description, mips.concat()))
}
