//! `mipwave encode`: an image in and a `.mwt` file out, or a model or directory in and a directory out.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use mipwave::FileKind;
use mipwave_assets::{Build, Config, Options, Source, Summary, has_model_extension};
use serde::Serialize;

use crate::console;
use crate::files::Force;
use crate::threads::Threads;

/// Compress an image with all its mips, a glTF model, or a directory of both
#[derive(clap::Args)]
#[command(after_help = "\
Flags win over the nearest mipwave.toml, which wins over a glTF model and over what is
detected from the file's name and texels.

Examples:
  mipwave encode bricks_albedo.png -o bricks.mwt
  mipwave encode leaves.png -o leaves.mwt --alpha-cutoff 0.5 --quality 85
  mipwave encode scan.tif -o scan.mwt --kind data --wrap --psnr 45
  mipwave encode panel.png -o panel.mwt --lossless
  mipwave encode photo.jpg -o photo.mwt --max-size 2048 --round-size
  mipwave encode ship.glb -o assets
  mipwave encode art -o assets")]
pub struct Args {
    /// A PNG, JPEG, TGA, BMP, WebP or TIFF image, a .glb or .gltf model, or a directory
    input: PathBuf,
    /// The .mwt file to write, or the directory for a model or directory
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    directory: super::directory::DirectoryArgs,
    #[command(flatten)]
    force: Force,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Settings")]
    options: Options,
}

#[derive(Serialize)]
struct Report {
    source: String,
    output: String,
    #[serde(flatten)]
    summary: Summary,
}

pub fn run(args: &Args) -> Result<()> {
    args.options.validate()?;
    if args.input.is_dir() || has_model_extension(&args.input) {
        super::directory::run(&configure_build(args), args.json)
    } else {
        encode_file(args)
    }
}

fn configure_build(args: &Args) -> Build {
    let mut build = Build::new(&args.input, &args.output);
    build.options = args.options;
    build.overwrite = args.force.overwrite();
    build.threads = args.threads.count();
    args.directory.apply(&mut build);
    build
}

fn encode_file(args: &Args) -> Result<()> {
    args.threads.start()?;
    let options = args.options.over(Config::load_options(&args.input)?);
    let output = args.force.output_of_kind(FileKind::Texture, &args.output, &[&args.input])?;
    let (bytes, summary) = Source::read(&args.input)?.encode(&options)?;
    output.write_bytes(&bytes)?;
    let [source, output] = [&args.input, &args.output].map(|path| path.display().to_string());
    console::report(&Report { source, output, summary }, args.json)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:#}", self.output, self.summary)
    }
}
