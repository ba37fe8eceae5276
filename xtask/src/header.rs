//! Generates `mipwave.h`, and checks that the committed copy is current.

use std::fs;
use std::process::Stdio;

use anyhow::{Result, ensure};

use crate::cargo;

const CRATE: &str = "crates/mipwave-capi";
const HEADER: &str = "crates/mipwave-capi/include/mipwave.h";

pub fn regenerate() -> Result<()> {
    fs::write(cargo::root().join(HEADER), generate()?)?;
    println!("Wrote {HEADER}.");
    Ok(())
}

pub fn check() -> Result<()> {
    let is_current = fs::read(cargo::root().join(HEADER))? == generate()?;
    ensure!(is_current, "{HEADER} is out of date; run `cargo xtask header`");
    Ok(())
}

fn generate() -> Result<Vec<u8>> {
    let output = cargo::command("run --package xtask-header --config profile.dev.opt-level=0")
        .current_dir(cargo::root().join(CRATE))
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "cbindgen cannot read {CRATE}");
    Ok(output.stdout)
}
