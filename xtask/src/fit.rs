//! Runs the programs that fit the formats' built-in tables to a corpus.

use std::path::{self, PathBuf};

use anyhow::Result;
use clap::ValueEnum;

use crate::cargo;

#[derive(clap::Args)]
#[command(after_help = "\
The built-in tables are part of the file formats, so replacing one needs a new format version.")]
pub struct Args {
    /// The table to fit
    table: Table,
    /// The directory that contains textures/ and heights/
    corpus: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// The texture codec's Huffman codes
    Huffman,
    /// The bit allocations of the dense height formats
    Profiles,
}

pub fn run(args: &Args) -> Result<()> {
    let manifest = match args.table {
        Table::Huffman => "xtask/tools/fit-huffman/Cargo.toml",
        Table::Profiles => "xtask/tools/fit-profiles/Cargo.toml",
    };
    cargo::run(
        cargo::command("run --release --manifest-path")
            .args([manifest, "--"])
            .arg(cargo::resolve_path(&args.corpus)?)
            .arg("-o")
            .arg(path::absolute(&args.output)?),
    )
}
