//! Lints and type-checks the pages of `mipwave tune` and `view`, and tests them in Chromium.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::cargo;

/// Runs the `test` script of `package.json`: oxlint, `tsc`, then the browser tests.
pub fn run() -> Result<()> {
    let mipwave = cargo::build_mipwave("debug")?;
    install_packages(&mipwave)?;
    cargo::run(create_command("npm", &mipwave).arg("test"))
}

/// Prints the latency of each slider on the corpus's textures.
pub fn time_sliders(corpus: &Path) -> Result<()> {
    let mipwave = cargo::build_mipwave("release")?;
    install_packages(&mipwave)?;
    cargo::run(
        create_command("node", &mipwave).arg("slider.bench.mjs").arg(corpus.join("textures")),
    )
}

/// Writes no lock file, which would record the host of the local npm registry.
fn install_packages(mipwave: &Path) -> Result<()> {
    let arguments = ["install", "--no-fund", "--no-audit", "--no-package-lock"];
    cargo::run(create_command("npm", mipwave).args(arguments))
}

/// A command in the browser tests' directory, with `MIPWAVE` set to the binary under test.
fn create_command(program: &str, mipwave: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(cargo::root().join("crates/mipwave-cli/tests/browser"));
    command.env("MIPWAVE", mipwave);
    command
}
