//! Builds, tests and benchmarks the npm package in `web/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use crate::cargo::{self, Workspace};
use crate::cross;

/// Each WebAssembly module's name, its feature of `mipwave-wasm`, and the block encoders that it
/// lacks. A device downloads one streamer, and the cache never selects BC1 or BC3.
const MODULES: [(&str, &str, &[&str]); 4] = [
    ("decoder", "decoder", &[]),
    ("streamer-bc", "streamer", &["astc", "bc1", "bc3", "eac", "etc2"]),
    ("streamer-astc", "streamer", &["bc1", "bc3", "bc4", "bc7", "etc2"]),
    ("streamer-etc2", "streamer", &["astc", "bc1", "bc3", "bc4", "bc7"]),
];

#[derive(clap::Args)]
#[command(after_help = "CROSS_RUSTC applies as for `cargo xtask cross`.")]
pub struct Args {
    #[arg(default_value = "test")]
    step: Step,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Step {
    /// Write web/dist, after which `npm pack` in web/ makes the tarball
    Build,
    /// Build, lint, and run the tests in Chromium
    Test,
}

pub fn run(args: &Args) -> Result<()> {
    build_package()?;
    if args.step == Step::Test {
        let mipwave = cargo::build_mipwave("debug")?;
        cargo::run(create_command("npm").arg("test").env("MIPWAVE", mipwave))?;
    }
    Ok(())
}

/// Compares the package's output with the native `samples`, and prints its size and speed.
pub fn check_decoder(samples: &Path) -> Result<()> {
    build_package()?;
    cargo::run(create_command("node").arg("test/conformance.ts").arg(samples))
}

/// Prints the `reports`, by default all, on the `.glb` files in the corpus's `models/`.
pub fn run_benchmark(corpus: &Path, reports: &[String]) -> Result<()> {
    const PEERS: &str = "benches/peers/Cargo.toml";
    build_package()?;
    let mipwave = cargo::build_mipwave("release")?;
    cargo::run(&mut cargo::command(&format!(
        "build --release --manifest-path {PEERS} --bin ktx2"
    )))?;
    let ktx2_encoder = Workspace::read(PEERS)?.target_directory.join("release/ktx2");
    let work_directory = Workspace::read("Cargo.toml")?.target_directory.join("web-bench");
    let mut command = create_command("node");
    command.arg("bench/main.ts").arg(corpus.join("models")).arg(work_directory).args(reports);
    cargo::run(command.env("MIPWAVE", mipwave).env("KTX2_ENCODER", ktx2_encoder))
}

fn build_package() -> Result<()> {
    let generated_directory = locate_package().join("generated");
    fs::create_dir_all(&generated_directory)?;
    for (name, feature, removed_encoders) in MODULES {
        let module = cross::build_wasm(feature)?;
        generate_bindings(&module, &generated_directory.join(name), removed_encoders)?;
    }
    // A lock file would record the host of the local npm registry. Standard output stays free for
    // the tables of benchmarks.
    for arguments in ["install --no-fund --no-audit --no-package-lock", "run build"] {
        cargo::run(create_command("npm").args(arguments.split(' ')).stdout(std::io::stderr()))?;
    }
    Ok(())
}

fn generate_bindings(module: &Path, output_stem: &Path, removed_encoders: &[&str]) -> Result<()> {
    let mut command = cargo::command("run --package web-bindings --");
    // The tool runs for a second, so optimizing it would only take time.
    let target_directory = Workspace::read("Cargo.toml")?.target_directory.join("web-bindings");
    command.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_TARGET_DIR", target_directory);
    cargo::run(command.arg(module).arg(output_stem).args(removed_encoders))
}

fn locate_package() -> PathBuf {
    cargo::root().join("web")
}

fn create_command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(locate_package());
    command
}
