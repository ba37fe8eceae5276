//! Checks or updates the insta snapshots.

use anyhow::{Context, Result};

use crate::cargo::{self, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Replace the snapshots with the current output
    #[arg(long)]
    accept: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let mut test = cargo::command("test --tests --no-fail-fast");
    for package in Workspace::read("Cargo.toml")?.packages {
        if package.dependencies.iter().any(|dependency| dependency.name == "insta") {
            test.args(["--package", &package.name]);
        }
    }
    if args.accept {
        cargo::run(test.env("INSTA_UPDATE", "always"))
    } else {
        cargo::run(test.env("INSTA_UPDATE", "no"))
            .context("if a snapshot changed on purpose, run `cargo xtask snapshots --accept`")
    }
}
