//! The `mipwave` command: a module for each subcommand, over the libraries that do the work.

// The printing macros panic on a closed pipe; `console` has ones that do not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod console;
pub mod files;
mod height;
mod info;
mod interrupt;
mod limits;
#[cfg(any(feature = "tune", feature = "view"))]
mod loopback;
mod texture;
mod threads;
mod timing;
#[cfg(feature = "tune")]
mod tune;
#[cfg(feature = "view")]
mod view;
mod walk;

use std::process::ExitCode;

use clap::Parser;

/// Compresses textures and heightmaps for games
#[derive(Parser)]
#[command(name = "mipwave", version, after_help = EXAMPLES)]
enum Command {
    Encode(texture::encode::Args),
    Decode(texture::decode::Args),
    Info(info::Args),
    Compare(texture::compare::Args),
    #[cfg(feature = "tune")]
    Tune(tune::Args),
    #[cfg(feature = "view")]
    View(view::Args),
    Bench(texture::bench::Args),
    Height(height::Args),
    Walk(walk::Args),
}

const EXAMPLES: &str = "\
Examples:
  mipwave encode bricks_albedo.png -o bricks.mwt
  mipwave decode bricks.mwt -o bricks.png --mip 2
  mipwave encode art -o assets
  mipwave height encode terrain.exr -o terrain.mwh
  mipwave info bricks.mwt";

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    limits::ignore_file_size_signal();
    interrupt::install_handler()?;
    match command {
        Command::Encode(args) => texture::encode::run(&args),
        Command::Decode(args) => texture::decode::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Compare(args) => texture::compare::run(&args),
        #[cfg(feature = "tune")]
        Command::Tune(args) => tune::run(&args),
        #[cfg(feature = "view")]
        Command::View(args) => view::run(&args),
        Command::Bench(args) => texture::bench::run(&args),
        Command::Height(args) => height::run(&args),
        Command::Walk(args) => walk::run(&args),
    }
}
