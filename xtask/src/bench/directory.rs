//! Times `mipwave encode` on a directory: on one thread, on two, and with nothing changed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::cargo;

const TEXTURE_COUNT: usize = 1000;
const TEXTURES_PER_DIRECTORY: usize = 50;
const ROUND_COUNT: usize = 5;
const FIXTURES: [&str; 5] =
    ["bricks_albedo", "bricks_normal", "bricks_roughness", "foliage_cutout", "ui_panel"];

/// Each row's name, its output directory and its thread count. The last reuses an output.
const BUILDS: [(&str, &str, &str); 3] =
    [("One thread", "one", "1"), ("Two threads", "two", "2"), ("Unchanged", "two", "2")];

/// Without a `source_directory`, it encodes copies of the fixtures.
pub fn run(source_directory: Option<&Path>) -> Result<()> {
    let mipwave = cargo::build_mipwave("release")?;
    let temporary = tempfile::tempdir()?;
    let source_directory = match source_directory {
        Some(directory) => directory.to_owned(),
        None => copy_fixtures(temporary.path())?,
    };

    let mut minimums = [f64::INFINITY; BUILDS.len()];
    for round in 0..ROUND_COUNT {
        for ((_, output_name, thread_count), minimum) in BUILDS.iter().zip(&mut minimums) {
            let output_directory = temporary.path().join(format!("{output_name}-{round}"));
            let mut command = Command::new(&mipwave);
            command.arg("encode").arg(&source_directory).arg("-o").arg(output_directory);
            command.args(["--threads", thread_count]).stdout(Stdio::null());
            let start = Instant::now();
            ensure!(command.status()?.success(), "{command:?} failed");
            *minimum = minimum.min(start.elapsed().as_secs_f64());
        }
    }
    println!("| Build | Seconds | Speed over one thread's |\n|---|--:|--:|");
    for ((name, ..), seconds) in BUILDS.iter().zip(minimums) {
        println!("| {name} | {seconds:.3} | {:.2} |", minimums[0] / seconds);
    }
    Ok(())
}

fn copy_fixtures(parent: &Path) -> Result<PathBuf> {
    let source_directory = parent.join("source");
    for (index, name) in FIXTURES.iter().cycle().take(TEXTURE_COUNT).enumerate() {
        let directory = source_directory.join((index / TEXTURES_PER_DIRECTORY).to_string());
        fs::create_dir_all(&directory)?;
        let fixture = cargo::root().join(format!("fixtures/{name}.png"));
        fs::copy(fixture, directory.join(format!("{index}_{name}.png")))?;
    }
    Ok(source_directory)
}
