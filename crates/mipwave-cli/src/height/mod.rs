//! `mipwave height`: the commands for heightmaps.

pub mod bench;
mod compare;
mod decode;
mod encode;
mod format;
pub mod meters;
mod picture;
mod regions;
mod report;
mod shader;
mod source;
pub mod wavelet;

use anyhow::Result;

/// Encode, decode and compare heightmaps, and print their shaders
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mipwave height encode terrain.exr -o terrain.mwh --bits 4
  mipwave height compare terrain.exr terrain.mwh --picture error.png
  mipwave height shader wgsl > mipwave.wgsl")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Encode(encode::Args),
    Decode(decode::Args),
    Compare(compare::Args),
    Shader(shader::Args),
}

pub fn run(args: &Args) -> Result<()> {
    match &args.command {
        Command::Encode(args) => encode::run(args),
        Command::Decode(args) => decode::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Shader(args) => shader::run(args),
    }
}
