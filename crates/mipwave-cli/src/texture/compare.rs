//! `mipwave compare`: the error of each mip of a texture.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use mipwave::MipLevel;
use mipwave::io::write_png;
use mipwave::texture::Format;
use mipwave_assets::{Comparison, Source};

use crate::console;
use crate::files::{Force, InFile, has_extension};
use crate::threads::Threads;

/// Score each mip of a texture against the reference mip of its source
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mipwave compare bricks_albedo.png bricks.mwt
  mipwave compare bricks_albedo.png bricks.mwt --picture sheet.png
  mipwave compare bricks_albedo.png bricks.mwt --format bc7 --json")]
pub struct Args {
    /// The image that was encoded
    source: PathBuf,
    /// Its .mwt file
    file: PathBuf,
    /// Score the texture as a GPU samples it in this format
    #[arg(long, value_parser = super::format_parser(), ignore_case = true, default_value = "rgba8")]
    format: Format,
    /// Write a sheet of the source, the result and 8 times their difference
    #[arg(long, value_name = "OUT.png")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    force: Force,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let open_picture = |path: &PathBuf| {
        ensure!(has_extension(path, "png"), "{}: end the picture's name in .png", path.display());
        args.force.output(path, &[&args.source, &args.file])
    };
    let picture = args.picture.as_ref().map(open_picture).transpose()?;
    args.threads.start()?;
    let source = Source::read(&args.source)?;
    let file = super::read_prefix(&args.file, MipLevel::FULL)?;
    let reference = source.reference_image(&file).in_file(&args.file)?;
    let comparison = Comparison::new(&reference, &file, args.format).in_file(&args.file)?;
    if let Some(picture) = picture {
        let (extent, texels) = comparison.sheet();
        picture.write(|out| write_png(out, extent, 3, &texels))?;
    }
    console::report(&comparison.scores(), args.json)
}
