//! A suite's file in `benches/results`: its command, the machine, and the tables that it printed.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::suite::Suite;
use crate::cargo;

const COMMAND_LABEL: &str = "- Command: ";
const MACHINE_LABEL: &str = "- Machine: ";

pub struct Results {
    pub command: String,
    pub machine: String,
    pub tables: Vec<Table>,
}

pub struct Table {
    pub markdown: String,
    /// The first is the table's title. A heading that repeats gets a number: `ratio`, `ratio 2`.
    pub headings: Vec<String>,
    /// Each starts with its name.
    pub rows: Vec<Vec<String>>,
}

/// Runs `suite` in a child process, and replaces its file with the tables that it prints.
pub fn record(suite: Suite, corpus: Option<&Path>) -> Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["bench", &suite.to_string()]).stdout(Stdio::piped());
    if let Some(corpus) = corpus {
        command.arg("--corpus").arg(corpus);
    }
    let mut child = command.spawn()?;
    let stdout = BufReader::new(child.stdout.take().expect("stdout is piped"));
    let lines: Vec<_> =
        stdout.lines().map_while(Result::ok).inspect(|line| println!("{line}")).collect();
    let status = child.wait()?;
    ensure!(status.success(), "{status}");

    let tables = parse_tables(&lines.join("\n"));
    ensure!(!tables.is_empty(), "it printed no table");
    let tables: Vec<_> = tables.into_iter().map(|table| table.markdown).collect();
    let corpus_option = if suite.needs_corpus() { " --corpus CORPUS" } else { "" };
    let text = format!(
        "# {suite}\n\n{COMMAND_LABEL}`cargo xtask bench {suite}{corpus_option}`\n\
         {MACHINE_LABEL}{}\n\n{}\n",
        describe_machine()?,
        tables.join("\n\n")
    );
    Ok(fs::write(get_path(suite), text)?)
}

/// Reads the results that docs/benchmarks.md quotes, keyed by suite name.
pub fn read_for_page() -> Result<BTreeMap<String, Results>> {
    let read = |&suite: &Suite| {
        let path = get_path(suite);
        let context = || path.display().to_string();
        let text = fs::read_to_string(&path).with_context(context)?;
        Ok((suite.to_string(), Results::parse(&text).with_context(context)?))
    };
    Suite::value_variants().iter().filter(|suite| suite.is_on_page()).map(read).collect()
}

fn get_path(suite: Suite) -> PathBuf {
    cargo::root().join(format!("benches/results/{suite}.md"))
}

impl Results {
    pub fn parse(text: &str) -> Result<Self> {
        let find_field = |label: &str| {
            let value = text.lines().find_map(|line| line.strip_prefix(label));
            value.map(str::to_owned).with_context(|| format!("no line starts with `{label}`"))
        };
        Ok(Self {
            command: find_field(COMMAND_LABEL)?,
            machine: find_field(MACHINE_LABEL)?,
            tables: parse_tables(text),
        })
    }
}

fn parse_tables(text: &str) -> Vec<Table> {
    let lines: Vec<_> = text.lines().collect();
    let parse_table = |lines: &[&str]| {
        let [headings, _separator, rows @ ..] = lines else { return None };
        Some(Table {
            markdown: lines.join("\n"),
            headings: number_duplicates(&split_cells(headings)),
            rows: rows.iter().map(|row| split_cells(row)).collect(),
        })
    };
    lines.split(|line| !line.starts_with('|')).filter_map(parse_table).collect()
}

fn split_cells(row: &str) -> Vec<String> {
    row[1..].split_terminator('|').map(|cell| cell.trim_matches([' ', '*']).to_owned()).collect()
}

fn number_duplicates(headings: &[String]) -> Vec<String> {
    let to_unique = |(index, heading): (usize, &String)| match headings[..=index]
        .iter()
        .filter(|&other| other == heading)
        .count()
    {
        1 => heading.clone(),
        occurrence => format!("{heading} {occurrence}"),
    };
    headings.iter().enumerate().map(to_unique).collect()
}

fn describe_machine() -> Result<String> {
    let cpus_only = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
    let system = System::new_with_specifics(cpus_only)?;
    let cpu = system.cpus().first().context("the system reports no CPU")?.brand().trim();
    let core_count = std::thread::available_parallelism()?;
    let os = System::long_os_version().unwrap_or_default();
    let rustc = String::from_utf8(Command::new("rustc").arg("--version").output()?.stdout)?;
    let rust_version = rustc.split(' ').nth(1).context("rustc printed no version")?;
    Ok(format!("{cpu}{}, {core_count} cores, {os}, Rust {rust_version}", describe_simd_level()))
}

/// A virtual machine's CPU brand string rarely identifies the instruction set.
fn describe_simd_level() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512bw") {
        return " with AVX-512";
    } else if is_x86_feature_detected!("avx2") {
        return " with AVX2";
    }
    ""
}
