//! `mipwave bench`: how fast a file decodes on this machine.

use std::hint::black_box;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use mipwave::texture::{Decoder, Error, Format, Texture};
use mipwave::{FileKind, Limits, MipLevel};

use crate::files::{InFile, MipwaveFile};
use crate::timing::Report;
use crate::{console, height};

/// Time the decoding of a texture's whole chain or a heightmap's mip 0, on one thread
#[derive(clap::Args)]
#[command(after_help = "\
The rate is mip 0's texels over the best time from the file's bytes in memory to every mip,
with parsing, table set-up and checksums included. Runs reuse their memory, as a loader would.
A heightmap decodes only mip 0, to f32.

Examples:
  mipwave bench bricks.mwt
  mipwave bench bricks.mwt --format bc7 --json")]
pub struct Args {
    /// A .mwt or .mwh file
    file: PathBuf,
    /// The format to decode a texture to
    #[arg(long, value_parser = super::format_parser(), ignore_case = true, default_value = "rgba8")]
    format: Format,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if MipwaveFile::open(&args.file)?.header().kind() == FileKind::Heightmap {
        ensure!(args.format == Format::Rgba8, "{}: --format is for textures", args.file.display());
        return height::bench::run(&args.file, args.json);
    }
    let file = super::read_prefix(&args.file, MipLevel::FULL)?;
    console::report(&time_decoding(&file, args.format).in_file(&args.file)?, args.json)
}

fn time_decoding(file: &[u8], format: Format) -> Result<Report, Error> {
    let mut decoder = Decoder::new(file)?;
    let extent = decoder.texture().extent();
    let mut chain = vec![0; format.chain_bytes(extent)];
    Report::measure(FileKind::Texture, extent, file.len(), format.name(), || {
        let file = black_box(file);
        decoder.reset(Texture::parse(file, &Limits::default())?);
        decoder.decode_mip_chain_into(file, MipLevel::FULL, format, black_box(&mut chain))
    })
}
