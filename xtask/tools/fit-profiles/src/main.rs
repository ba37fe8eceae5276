//! Fits the bit-allocation profiles of the dense height formats to a corpus.
//!
//! Half of each map's sampled blocks train the table. The other half measure it and the built-in
//! table, with the same model of the encoder.

mod fit;
mod model;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use mipwave_heightmap::Format;
use mipwave_io::{HeightOptions, Output, Overwrite, read_heights};
use mipwave_test_support::reference_heightmap::DenseFormat;
use mipwave_types::Heights;

use crate::fit::fit_profiles;
use crate::model::{BlockModel, Profile, compute_rms_error, sample_blocks};

#[derive(Parser)]
#[command(about)]
struct Args {
    /// The directory that contains heights/
    corpus: PathBuf,
    /// The Rust source file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The most samples to take from each map. Each takes about 900 bytes of memory
    #[arg(long, default_value_t = 1 << 18)]
    samples: usize,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let maps = read_corpus(&args.corpus.join("heights"))?;
    let inputs: Vec<_> = maps.iter().map(|(path, _)| path.as_path()).collect();
    let output = Output::new(&args.output, Overwrite::AnyFile, &inputs)?;
    let mut source = String::new();
    println!(
        "{:<8}{:<36}{:>14}{:>14}{:>8}",
        "format", "map", "built-in RMS", "fitted RMS", "ratio"
    );
    for format in [Format::Dense8, Format::Dense4, Format::Dense2] {
        let specification = DenseFormat::new(format as u8);
        let mut training_sets = Vec::new();
        let mut test_sets = Vec::new();
        for (path, heights) in &maps {
            let mut blocks = sample_blocks(heights, format, &specification, args.samples)?;
            ensure!(
                blocks.len() >= 2,
                "{}: fewer than 2 {format} blocks have relief",
                path.display()
            );
            let mut is_test = true;
            let alternate = |_: &mut BlockModel| {
                is_test = !is_test;
                is_test
            };
            test_sets.push(blocks.extract_if(.., alternate).collect::<Vec<_>>());
            training_sets.push(blocks);
        }
        let profiles = fit_profiles(&training_sets, &specification);
        for ((path, _), blocks) in maps.iter().zip(&test_sets) {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let built_in = compute_rms_error(blocks, &specification.profiles);
            let fitted = compute_rms_error(blocks, &profiles);
            println!(
                "{format:<8}{name:<36}{built_in:>14.6}{fitted:>14.6}{:>8.3}",
                fitted / built_in
            );
        }
        write_table(&mut source, format, &profiles)?;
    }
    Ok(output.write_bytes(source.as_bytes())?)
}

/// Reads every file in `directory`, in the order of their names.
fn read_corpus(directory: &Path) -> Result<Vec<(PathBuf, Heights)>> {
    let entries =
        fs::read_dir(directory).with_context(|| format!("cannot list {}", directory.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    ensure!(!paths.is_empty(), "{} is empty", directory.display());
    paths.sort();
    paths
        .into_iter()
        .map(|path| Ok((path.clone(), read_heights(&path, &HeightOptions::default())?)))
        .collect()
}

/// Appends `profiles` in the syntax of `mipwave-heightmap`'s `dense/profiles.rs`.
fn write_table(source: &mut String, format: Format, profiles: &[Profile]) -> std::fmt::Result {
    writeln!(source, "#[rustfmt::skip]")?;
    writeln!(
        source,
        "pub(super) const DENSE_{}: [&str; PROFILE_COUNT] = [",
        format.bits_per_sample()
    )?;
    for profile in profiles {
        let digits: String = profile.iter().map(|width| format!("{width:x}")).collect();
        writeln!(source, "    \"{digits}\",")?;
    }
    writeln!(source, "];\n")
}
