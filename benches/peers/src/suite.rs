//! The command line of a suite: `SUITE CORPUS [REPORT]...`.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

/// A name for the command line, and a function that prints tables for the corpus.
pub type Report<T> = (&'static str, fn(&[T]) -> Result<()>);

/// Loads the corpus, and runs the named `reports` on one thread. With no names, it runs them all.
pub fn run_suite<T>(load: fn(&Path) -> Result<Vec<T>>, reports: &[Report<T>]) -> Result<()> {
    let mut arguments = env::args().skip(1);
    let corpus = arguments.next().context("usage: SUITE CORPUS [REPORT]...")?;
    let names: Vec<_> = reports.iter().map(|report| report.0).collect();
    let find_report = |name: String| {
        let report = reports.iter().find(|report| report.0 == name);
        report.with_context(|| format!("unknown report `{name}`; expected one of {names:?}"))
    };
    let mut selected = arguments.map(find_report).collect::<Result<Vec<_>>>()?;
    if selected.is_empty() {
        selected.extend(reports);
    }

    use_single_thread()?;
    let inputs = load(corpus.as_ref())?;
    selected.into_iter().try_for_each(|(_, report)| report(&inputs))
}

/// Makes the codecs run their parallel loops on the calling thread.
pub fn use_single_thread() -> Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?)
}
