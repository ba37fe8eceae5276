//! `mipwave decode`: one mip as PNG, or the chain as KTX2 or DDS.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use mipwave::MipLevel;
use mipwave::io::{GpuFile, write_png};
use mipwave::texture::{Decoder, ExecutionOptions, Format};
use mipwave_assets::GpuChain;

use crate::files::{Force, InFile, has_extension};
use crate::threads::Threads;

/// Write one mip of a texture as PNG, or its chain as KTX2 or DDS
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mipwave decode bricks.mwt -o bricks.png
  mipwave decode bricks.mwt -o thumbnail.png --mip 3
  mipwave decode bricks.mwt -o bricks.ktx2
  mipwave decode bricks.mwt -o bricks.dds --format bc1")]
pub struct Args {
    /// A .mwt file, which may be truncated after the requested mip
    input: PathBuf,
    /// The .png, .ktx2 or .dds file to write
    #[arg(short, long)]
    output: PathBuf,
    /// The mip to write, or to start the chain at. 0 is the largest
    #[arg(long, value_name = "N", default_value_t = 0)]
    mip: u8,
    /// The format inside a KTX2 or DDS file. The default preserves what the file records, and is
    /// uncompressed for a lossless file or a size that is not a multiple of 4
    #[arg(long, value_parser = super::format_parser(), ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Result<()> {
    let container = select_container(args).in_file(&args.output)?;
    let output = args.force.output(&args.output, &[&args.input])?;
    let level = MipLevel(args.mip);
    let file = super::read_prefix(&args.input, level)?;
    args.threads.start()?;
    if let Some(container) = container {
        let chain = GpuChain::decode(&file, level, args.format).in_file(&args.input)?;
        return Ok(output.write(|out| chain.write(out, container))?);
    }
    let mut decoder = Decoder::new(&file)
        .in_file(&args.input)?
        .with_execution(ExecutionOptions::multi_threaded());
    let image = decoder.decode_image(&file, level).in_file(&args.input)?;
    Ok(output
        .write(|out| write_png(out, image.extent(), image.channels() as u8, image.texels()))?)
}

/// The GPU container that the output's extension names, or `None` for PNG.
fn select_container(args: &Args) -> Result<Option<GpuFile>> {
    if let Ok(container) = GpuFile::from_path(&args.output) {
        return Ok(Some(container));
    }
    if !has_extension(&args.output, "png") {
        bail!("textures are written as .png, .ktx2 or .dds; end the name in one of those");
    }
    ensure!(
        args.format.is_none(),
        "--format is for .ktx2 and .dds; a PNG has the source's channels"
    );
    Ok(None)
}
