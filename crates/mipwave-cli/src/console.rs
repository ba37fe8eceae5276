//! Printing that never panics.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Context, Result};
use serde::Serialize;

/// Prints a result and a newline on standard output.
pub fn print(text: impl Display) -> Result<()> {
    // A single write completes before a reader such as `head` closes the pipe.
    io::stdout().write_all(format!("{text}\n").as_bytes()).context("standard output")
}

/// Prints a report as JSON if `json` is set, and otherwise as text.
pub fn report(report: &(impl Display + Serialize), json: bool) -> Result<()> {
    if json { print(serde_json::to_string_pretty(report)?) } else { print(report) }
}

/// Prints one line on standard error. Control characters, which a file name may hold, are replaced.
pub fn note(text: impl Display) {
    let line = text.to_string().replace(char::is_control, "\u{fffd}");
    // A failure to write to standard error cannot be reported.
    _ = writeln!(io::stderr(), "{line}");
}
