//! Runs a binary of `benches/peers`.

use std::path::Path;

use anyhow::Result;

use crate::cargo;

/// C++ peers get no assertions, and every instruction set that mipwave can select at run time.
const CXXFLAGS: &str = "-DNDEBUG -march=native";

/// `input` is the binary's first argument.
pub fn run(binary: &str, input: &Path, arguments: &[String]) -> Result<()> {
    cargo::run(
        cargo::command("run --release --manifest-path benches/peers/Cargo.toml --bin")
            .args([binary, "--"])
            .arg(input)
            .args(arguments)
            .env("CXXFLAGS", CXXFLAGS),
    )
}
