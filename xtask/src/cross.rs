//! Checks that Arm and WebAssembly produce the same bytes as the host.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::cargo::{self, Workspace};
use crate::web;

const ARM: &str = "aarch64-unknown-linux-gnu";
const WASM: &str = "wasm32-unknown-unknown";

/// Debian's tools, unless the environment names others.
const ARM_TOOLS: [(&str, &str); 2] = [
    ("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc"),
    ("QEMU_LD_PREFIX", "/usr/aarch64-linux-gnu"),
];
const QEMU: &str = "qemu-aarch64";

/// Each Arm command names the same package, so that they share one build of the codecs.
const ARM_PACKAGE: &str = "-p mipwave-workspace";

/// The tests that compare SIMD levels with each other, the reference decoders and the snapshots.
const ARM_TESTS: &str =
    "--test texture --test frozen_heightmaps -- conformance:: snapshots:: frozen";

#[derive(clap::Args)]
#[command(after_help = "\
Set CROSS_RUSTC to the path of a rustc that has these targets, if the default one does not.
It may be older than the `rust-version` of the workspace.")]
pub struct Args {
    /// Check only this target
    target: Option<Target>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// wasm32-unknown-unknown; needs node and npm
    Wasm,
    /// aarch64-unknown-linux-gnu; needs qemu-aarch64 and aarch64-linux-gnu-gcc
    Arm,
}

pub fn run(args: &Args) -> Result<()> {
    let target_directory = find_target_directory()?;
    let native = tempfile::tempdir()?;
    let mut samples = cargo::command("run --example samples --");
    cargo::run(samples.arg("fixtures").arg(native.path()))?;

    let targets = args.target.as_ref().map_or(Target::value_variants(), std::slice::from_ref);
    targets.iter().try_for_each(|target| match target {
        Target::Wasm => web::check_decoder(native.path()),
        Target::Arm => check_arm(&target_directory, native.path()),
    })
}

/// Compiles `mipwave-wasm` with one `feature`, and returns the path of its module.
pub fn build_wasm(feature: &str) -> Result<PathBuf> {
    let target_directory = find_target_directory()?;
    let mut build =
        create_command("build --package mipwave-wasm --profile wasm", WASM, &target_directory);
    build.args(["--no-default-features", "--features", feature]);
    // `web-bindings` needs the function names, and then removes them.
    build.env("CARGO_PROFILE_WASM_STRIP", "false");
    cargo::run(&mut build).context("docs/web.md lists the tools that wasm needs")?;
    Ok(target_directory.join(WASM).join("wasm/mipwave_wasm.wasm"))
}

/// Other targets build apart from the host, as they may use another compiler.
fn find_target_directory() -> Result<PathBuf> {
    Ok(Workspace::read("Cargo.toml")?.target_directory.join("cross"))
}

fn check_arm(target_directory: &Path, native: &Path) -> Result<()> {
    let tools = ARM_TOOLS.into_iter().filter(|(name, _)| env::var_os(name).is_none());
    let mut build =
        create_command(&format!("build {ARM_PACKAGE} --example samples"), ARM, target_directory);
    cargo::run(build.envs(tools.clone()))
        .context("docs/engines.md lists the tools that Arm needs")?;

    let program = target_directory.join(ARM).join("debug/examples/samples");
    let arm = tempfile::tempdir()?;
    let arguments: [PathBuf; 3] = [program, cargo::root().join("fixtures"), arm.path().into()];
    cargo::run(Command::new(QEMU).args(arguments).envs(tools.clone()))?;
    let expected = read_directory(native)?;
    let actual = read_directory(arm.path())?;
    for name in expected.keys().chain(actual.keys()) {
        ensure!(expected.get(name) == actual.get(name), "{} differs on Arm", name.display());
    }
    println!("Arm gives the native bytes for {} encoded files and decoded mips.", actual.len());

    let mut test = create_command(&format!("test {ARM_PACKAGE}"), ARM, target_directory);
    test.args(ARM_TESTS.split(' '));
    test.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", QEMU).envs(tools);
    cargo::run(test.env("INSTA_UPDATE", "no").env("INSTA_WORKSPACE_ROOT", cargo::root()))
}

/// A cargo command for another target.
fn create_command(arguments: &str, target: &str, target_directory: &Path) -> Command {
    let mut command = cargo::command(arguments);
    command.env("CARGO_BUILD_TARGET", target).env("CARGO_TARGET_DIR", target_directory);
    if let Some(rustc) = env::var_os("CROSS_RUSTC") {
        command.env("RUSTC", rustc).arg("--ignore-rust-version");
    }
    command
}

fn read_directory(directory: &Path) -> Result<BTreeMap<OsString, Vec<u8>>> {
    let read = |entry: fs::DirEntry| Ok((entry.file_name(), fs::read(entry.path())?));
    fs::read_dir(directory)?.map(|entry| read(entry?)).collect()
}
