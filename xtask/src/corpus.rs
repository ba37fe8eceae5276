//! Runs the checks of `tests/corpus.rs`, which need real files.

use std::path::PathBuf;

use anyhow::Result;

use crate::cargo;

#[derive(clap::Args)]
pub struct Args {
    /// The directory that contains files/, or files/ itself
    corpus: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let corpus = cargo::resolve_path(&args.corpus)?;
    cargo::run(
        cargo::command("test --package mipwave-workspace --test corpus")
            .env("MIPWAVE_CORPUS", corpus),
    )
}
