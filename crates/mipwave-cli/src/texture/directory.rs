//! `mipwave encode` on a directory or model: a build with a progress bar, which stops cleanly when interrupted.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use mipwave_assets::{Build, BuildError, Error, FileReport, Progress};

use crate::console;
use crate::files::advice;
use crate::interrupt::{enable_graceful_shutdown, was_interrupted};

/// The flags that apply only to directories.
#[derive(clap::Args)]
pub struct DirectoryArgs {
    /// The memory limit for the images that a directory build encodes at once. A larger image runs alone
    #[arg(long, value_name = "MIB", default_value_t = (Build::DEFAULT_MEMORY_BYTES >> 20) as u32)]
    memory: u32,
    /// In a directory build, remove the unmodified outputs of sources that no longer exist
    #[arg(long)]
    prune: bool,
}

impl DirectoryArgs {
    pub fn apply(&self, build: &mut Build) {
        build.memory_bytes = u64::from(self.memory) << 20;
        build.prune = self.prune;
    }
}

pub fn run(build: &Build, json: bool) -> Result<()> {
    enable_graceful_shutdown();
    // indicatif draws on standard error, and only if that is a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {elapsed}")?;
    let progress_bar = ProgressBar::no_length().with_style(style);
    let report = build.run_with(|Progress { done, total }| {
        progress_bar.set_length(total as u64);
        progress_bar.set_position(done as u64);
        if was_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    progress_bar.finish_and_clear();

    let mut report = report?;
    report.files.iter_mut().for_each(append_advice);
    let print_result = console::report(&report, json);
    report.errors().for_each(|error| console::note(format_args!("error: {error}")));
    print_result?;
    ensure!(!was_interrupted(), "interrupted; run the command again to resume");
    let failed_count = report.errors().count();
    ensure!(failed_count == 0, "{failed_count} of {} files failed", report.files.len());
    Ok(())
}

/// Adds the flag that resolves a file's error to its message.
fn append_advice(file: &mut FileReport) {
    let advice = match file.cause.as_ref().map(|error| &error.cause) {
        Some(Error::Build(error)) if error.is_overwrite_conflict() => {
            Some("use --force to replace it")
        }
        Some(Error::Build(BuildError::UriOutsideSourceDirectory { .. })) => {
            Some("encode a directory that holds both, and use relative URIs")
        }
        Some(Error::Io(error)) => advice(error),
        _ => None,
    };
    if let (Some(message), Some(advice)) = (&mut file.error, advice) {
        *message = format!("{message}; {advice}");
    }
}
