//! The project's development commands, run as `cargo xtask COMMAND`.

mod bench;
mod browser;
mod cargo;
mod ci;
mod corpus;
mod cross;
mod engines;
mod fit;
mod fixtures;
mod fuzz;
mod gpu;
mod header;
mod layers;
mod snapshots;
mod web;

use clap::Parser;

/// The project's development commands
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Run benchmark suites, and regenerate docs/benchmarks.md
    Bench(bench::Args),
    /// Test the pages of `mipwave tune` and `mipwave view` in Chromium; needs npm
    Browser,
    /// Run the tests, the formatter, the linter and the consistency checks
    Ci,
    /// Check the readers against a corpus of real files
    Corpus(corpus::Args),
    /// Check that Arm, under qemu, and wasm, under node, produce the same bytes as the host
    Cross(cross::Args),
    /// Build and run each engine's example
    Engines(engines::Args),
    /// Fit the built-in Huffman codes or height profiles to a corpus
    Fit(fit::Args),
    /// Regenerate the procedural textures and terrain in fixtures/
    Fixtures(fixtures::Args),
    /// Fuzz the parsers and decoders; needs cargo-fuzz
    Fuzz(fuzz::Args),
    /// Build the Godot extension, and write it into a project as an addon
    GodotAddon(engines::godot_addon::Args),
    /// Test the shaders on a GPU, or on Mesa's software device
    Gpu,
    /// Regenerate mipwave.h from the C ABI's source
    Header,
    /// Check that each crate depends only on lower layers
    Layers,
    /// Check or update the snapshots
    Snapshots(snapshots::Args),
    /// Build the npm package in web/, and test it in Chromium; needs npm and the wasm target
    Web(web::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Bench(args) => bench::run(&args),
        Command::Browser => browser::run(),
        Command::Ci => ci::run(),
        Command::Corpus(args) => corpus::run(&args),
        Command::Cross(args) => cross::run(&args),
        Command::Engines(args) => engines::run(&args),
        Command::Fit(args) => fit::run(&args),
        Command::Fixtures(args) => fixtures::run(&args),
        Command::Fuzz(args) => fuzz::run(&args),
        Command::GodotAddon(args) => engines::godot_addon::run(&args),
        Command::Gpu => gpu::run(),
        Command::Header => header::regenerate(),
        Command::Layers => layers::run(),
        Command::Snapshots(args) => snapshots::run(&args),
        Command::Web(args) => web::run(&args),
    }
}
