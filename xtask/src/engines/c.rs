//! Builds the C example with CMake and runs it, as C99 and as C++17.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::cargo::{self, Workspace};
use crate::header;

const EXAMPLE: &str = "crates/mipwave-capi/examples/c";

pub fn run() -> Result<()> {
    header::check()?;
    let script = cargo::root().join("crates/mipwave-capi/tests/rust_target.cmake");
    cargo::run(Command::new("cmake").arg("-P").arg(script))?;
    let target_directory = Workspace::read("Cargo.toml")?.target_directory;
    run_example(&target_directory, Command::new("cmake"), Command::new("cmake"))
}

/// Cross-compiles for aarch64, and runs under qemu.
pub fn run_on_arm() -> Result<()> {
    let mut configure = Command::new("cmake");
    configure.arg("--toolchain").arg(cargo::root().join(EXAMPLE).join("aarch64-linux.cmake"));
    let mut build = Command::new("cmake");
    if let Some(rustc) = env::var_os("CROSS_RUSTC") {
        configure.arg("-DMIPWAVE_CARGO_FLAGS=--ignore-rust-version");
        build.env("RUSTC", rustc);
    }
    run_example(&Workspace::read("Cargo.toml")?.target_directory.join("cross"), configure, build)
}

/// `configure` and `build` are `cmake` commands. Cargo shares `target_directory` with other builds.
fn run_example(target_directory: &Path, mut configure: Command, mut build: Command) -> Result<()> {
    let build_directory = target_directory.join("c-example");
    configure.arg("-S").arg(cargo::root().join(EXAMPLE)).arg("-B").arg(&build_directory);
    cargo::run(configure.arg(format!("-DMIPWAVE_TARGET_DIR={}", target_directory.display())))?;
    cargo::run(build.arg("--build").arg(&build_directory))?;
    let flags = ["--build-config", "Debug", "--output-on-failure", "--no-tests=error"];
    cargo::run(Command::new("ctest").current_dir(build_directory).args(flags))
}
