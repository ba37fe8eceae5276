//! Fits the 36 built-in Huffman codes to the textures of a corpus, and compares them with the
//! built-in ones. `docs/format.md` describes the method.

mod code_set;
mod fit;
mod training_set;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;

use crate::code_set::CodeSet;
use crate::training_set::TrainingSet;

#[derive(Parser)]
#[command(about)]
struct Args {
    /// The directory that contains textures/
    corpus: PathBuf,
    /// The file to write, in the format of codes.txt
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let training_set = TrainingSet::from_directory(&args.corpus.join("textures"))?;
    let fitted = fit::fit_codes(&training_set);
    fs::write(&args.output, fitted.to_text()).with_context(|| args.output.display().to_string())?;

    let built_in_bytes = CodeSet::built_in().count_bits(&training_set).div_ceil(8);
    let fitted_bytes = fitted.count_bits(&training_set).div_ceil(8);
    println!("{} blocks in {} sections", training_set.blocks.len(), training_set.sections.len());
    println!("built-in codes: {built_in_bytes} bytes");
    println!(
        "fitted codes:   {fitted_bytes} bytes ({:.4} of built-in)",
        fitted_bytes as f64 / built_in_bytes as f64
    );
    println!("Both sizes are on the training blocks, which were quantized for the built-in codes.");
    Ok(())
}
