//! `cargo xtask bench`. Suites print Markdown tables, `benches/results` stores them, and a template
//! turns those into docs/benchmarks.md.

mod directory;
mod page;
mod peers;
mod plot;
mod results;
mod simd;
mod suite;

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use self::suite::Suite;
use crate::cargo;

#[derive(clap::Args)]
pub struct Args {
    /// The suites to run; by default, all of them
    #[arg(value_name = "SUITE")]
    suites: Vec<Suite>,
    /// The directory that contains textures/ and heights/
    #[arg(long, value_name = "DIRECTORY")]
    corpus: Option<PathBuf>,
    /// Store the tables in benches/results, and regenerate docs/benchmarks.md
    #[arg(long)]
    save: bool,
    /// Run nothing, and regenerate docs/benchmarks.md from benches/results
    #[arg(long, exclusive = true)]
    render: bool,
    /// Arguments for the suite, such as the names of its reports
    #[arg(last = true, requires = "suites", conflicts_with = "save")]
    suite_arguments: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    if args.render {
        return write_page();
    }
    let suites = if args.suites.is_empty() { Suite::value_variants() } else { &args.suites };
    let corpus = args.corpus.as_deref().map(cargo::resolve_path).transpose()?;
    for suite in suites {
        ensure!(corpus.is_some() || !suite.needs_corpus(), "the suite `{suite}` needs --corpus");
    }

    // A suite that fails keeps its stored results, and does not stop the others.
    let mut failed_names = Vec::new();
    for &suite in suites {
        let start = Instant::now();
        let result = if args.save {
            results::record(suite, corpus.as_deref())
        } else {
            suite.run(corpus.as_deref(), &args.suite_arguments)
        };
        match result {
            Ok(()) => eprintln!("The suite `{suite}` took {:.0?}.", start.elapsed()),
            Err(error) => {
                eprintln!("The suite `{suite}` failed: {error:#}");
                failed_names.push(suite.to_string());
            }
        }
    }
    let page_result = if args.save { write_page() } else { Ok(()) };
    ensure!(failed_names.is_empty(), "failed suites: {}", failed_names.join(" "));
    page_result
}

/// Fails if docs/benchmarks.md or one of its plots differs from the stored results.
pub fn check_page() -> Result<()> {
    for (path, expected) in page::render()? {
        let actual = fs::read_to_string(cargo::root().join(&path)).unwrap_or_default();
        ensure!(actual == expected, "{path} is out of date; run `cargo xtask bench --render`");
    }
    Ok(())
}

fn write_page() -> Result<()> {
    for (path, text) in page::render()? {
        fs::write(cargo::root().join(&path), text).with_context(|| path.clone())?;
        println!("Wrote {path}");
    }
    Ok(())
}
