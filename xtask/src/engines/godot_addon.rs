//! Builds the Godot extension and packages it as an addon.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::cargo::{self, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// The Godot project in which to write addons/mipwave
    project: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let directory = install(&cargo::resolve_path(&args.project)?, &cargo::build_mipwave("debug")?)?;
    println!("Wrote {}.", directory.display());
    Ok(())
}

/// Writes the addon for this machine's platform into `project`, and returns its directory.
/// `mipwave` is the path of the command, which generates the shader includes.
pub fn install(project: &Path, mipwave: &Path) -> Result<PathBuf> {
    cargo::run(&mut cargo::command(
        "build --config xtask/engines.toml --profile godot --package mipwave-godot",
    ))?;
    let library_name = format!("{DLL_PREFIX}mipwave_godot{DLL_SUFFIX}");
    let library = Workspace::read("Cargo.toml")?.target_directory.join("godot").join(&library_name);

    let directory = project.join("addons/mipwave");
    let library_directory = directory.join(format!("bin/{OS}-{ARCH}"));
    fs::create_dir_all(&library_directory)?;
    fs::copy(library, library_directory.join(library_name))?;
    fs::copy(
        cargo::root().join("crates/mipwave-godot/mipwave.gdextension"),
        directory.join("mipwave.gdextension"),
    )?;
    for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(cargo::root().join(name), directory.join(name))?;
    }
    write_shader_include(mipwave, &[], &directory.join("mipwave.gdshaderinc"))?;
    Ok(directory)
}

/// Writes the output of `mipwave height shader godot` with `flags` to `path`.
pub fn write_shader_include(mipwave: &Path, flags: &[&str], path: &Path) -> Result<()> {
    cargo::run(
        Command::new(mipwave)
            .args(["height", "shader", "godot", "--force"])
            .args(flags)
            .arg("--output")
            .arg(path),
    )
}
