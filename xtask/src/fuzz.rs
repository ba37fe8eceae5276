//! Runs and lints the targets of `fuzz/`.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::cargo::{self, Workspace};

const MANIFEST: &str = "fuzz/Cargo.toml";

/// The file extensions of each target's seeds. Other targets start with an empty corpus.
const SEEDS: [(&str, &[&str]); 5] = [
    ("asc", &["asc"]),
    ("container", &["mwh", "mwt"]),
    ("heightmap", &["mwh"]),
    ("raw", &["r16", "r32"]),
    ("texture", &["mwt"]),
];

#[derive(clap::Args)]
pub struct Args {
    /// Run only this target
    target: Option<String>,
    /// How long each target runs
    #[arg(long, value_name = "N", default_value_t = 10)]
    minutes: u32,
    /// Options for libFuzzer, such as -max_len=4096
    #[arg(last = true)]
    libfuzzer_arguments: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let mut targets = list_targets()?;
    if let Some(name) = &args.target {
        ensure!(targets.contains(name), "unknown target `{name}`; expected one of {targets:?}");
        targets = vec![name.clone()];
    }
    for target in targets {
        copy_seeds(&target)?;
        // The code under test is safe Rust, so a sanitizer would only slow it down.
        cargo::run(
            cargo::command("fuzz run --sanitizer none --release")
                .args([&target, "--features", &target, "--"])
                .args(["-timeout=10", "-print_final_stats=1"])
                .arg(format!("-max_total_time={}", 60 * args.minutes))
                .args(&args.libfuzzer_arguments),
        )
        .context("see fuzz/artifacts for any input that failed")?;
    }
    Ok(())
}

/// Checks the targets without building libFuzzer itself.
pub fn lint() -> Result<()> {
    let features = list_targets()?;
    cargo::run(cargo::command("fmt --check --manifest-path").arg(MANIFEST))?;
    cargo::run(
        cargo::command("clippy --no-default-features --manifest-path")
            .args([MANIFEST, "--features", &features.join(",")])
            .args(["--", "-D", "warnings"]),
    )
}

/// Each target has a feature of the same name.
fn list_targets() -> Result<Vec<String>> {
    let packages = Workspace::read(MANIFEST)?.packages;
    let targets = packages.into_iter().flat_map(|package| package.targets);
    Ok(targets.filter(|target| target.is_bin()).map(|target| target.name).collect())
}

/// Copies the fixtures of its file type to a target's corpus.
fn copy_seeds(target: &str) -> Result<()> {
    let Some((_, extensions)) = SEEDS.iter().find(|(name, _)| *name == target) else {
        return Ok(());
    };
    let corpus = cargo::root().join("fuzz/corpus").join(target);
    fs::create_dir_all(&corpus)?;
    for directory in ["fixtures", "fixtures/v1/heightmaps", "fixtures/v1/textures"] {
        for entry in fs::read_dir(cargo::root().join(directory)).context(directory)? {
            let entry = entry?;
            if extensions
                .iter()
                .any(|extension| entry.path().extension() == Some(extension.as_ref()))
            {
                fs::copy(entry.path(), corpus.join(entry.file_name()))?;
            }
        }
    }
    Ok(())
}
