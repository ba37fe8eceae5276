//! The checks that need only the Rust toolchain. `.ci/run` adds those that need other programs.

use anyhow::Result;

use crate::{bench, cargo, fixtures, fuzz, layers};

pub fn run() -> Result<()> {
    cargo::run(cargo::command("test --no-fail-fast").env("INSTA_UPDATE", "no"))?;
    for arguments in [
        "test --package xtask --package xtask-fit-huffman --package fit-profiles",
        "fmt --all --check",
        "fmt --check --manifest-path benches/peers/Cargo.toml",
        // The workspace includes `doc-snippets`, which compiles the Rust examples in docs/.
        "clippy --workspace --features bevy_mipwave/processor --all-targets -- -D warnings",
        // `--all-targets` omits tests with `test = false`, such as Bevy's.
        "clippy --workspace --features bevy_mipwave/processor --test * -- -D warnings",
        "check --package mipwave --no-default-features",
    ] {
        cargo::run(&mut cargo::command(arguments))?;
    }
    cargo::run(cargo::command("doc --no-deps").env("RUSTDOCFLAGS", "-D warnings"))?;
    fuzz::lint()?;
    fixtures::check()?;
    bench::check_page()?;
    layers::run()
}
