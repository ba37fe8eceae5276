//! Prints each kernel's speed at each SIMD level, from the criterion bench `simd`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cargo::{self, Workspace};

const FALLBACK: &str = "fallback";

/// Millions of items a second, by kernel and then by level.
type Speeds = BTreeMap<String, BTreeMap<String, f64>>;

pub fn run(criterion_arguments: &[String]) -> Result<()> {
    let results = Workspace::read("Cargo.toml")?.target_directory.join("bench-simd");
    if results.exists() {
        fs::remove_dir_all(&results)?;
    }
    fs::create_dir_all(&results)?;
    let mut bench = cargo::command("bench --package mipwave-workspace --bench simd --");
    cargo::run(bench.args(criterion_arguments).env("CRITERION_HOME", &results))?;

    let speeds = read_speeds(&results)?;
    ensure!(!speeds.is_empty(), "no kernel was timed");
    print_table(&speeds);
    Ok(())
}

fn read_speeds(results: &Path) -> Result<Speeds> {
    let mut speeds = Speeds::new();
    for kernel in fs::read_dir(results)? {
        for level in fs::read_dir(kernel?.path())? {
            let run = level?.path().join("new");
            let read =
                |name| -> Result<Value> { Ok(serde_json::from_slice(&fs::read(run.join(name))?)?) };
            let (kernel, level, speed) =
                parse_speed(&read("benchmark.json")?, &read("estimates.json")?)
                    .with_context(|| format!("{} is not a kernel at a level", run.display()))?;
            speeds.entry(kernel).or_default().insert(level, speed);
        }
    }
    Ok(speeds)
}

fn parse_speed(benchmark: &Value, estimates: &Value) -> Option<(String, String, f64)> {
    let items = benchmark["throughput"]["Elements"].as_f64()?;
    let nanoseconds = estimates["median"]["point_estimate"].as_f64()?;
    let name = |key| benchmark[key].as_str().map(str::to_owned);
    Some((name("group_id")?, name("function_id")?, items / nanoseconds * 1e3))
}

fn print_table(speeds: &Speeds) {
    let levels: BTreeSet<_> = speeds.values().flat_map(BTreeMap::keys).collect();
    let mut levels: Vec<_> = levels.into_iter().map(String::as_str).collect();
    levels.sort_by_key(|level| (*level != FALLBACK, level.starts_with("avx")));

    println!("\n| Kernel | {} |\n|---|{}", levels.join(" | "), "--:|".repeat(levels.len()));
    for (kernel, speeds) in speeds {
        let cell = |&level: &&str| match (speeds.get(level), speeds.get(FALLBACK)) {
            (Some(speed), Some(base)) if level != FALLBACK => {
                format!("{speed:.0} ({:.1}x)", speed / base)
            }
            (Some(speed), _) => format!("{speed:.0}"),
            (None, _) => String::new(),
        };
        println!("| {kernel} | {} |", levels.iter().map(cell).collect::<Vec<_>>().join(" | "));
    }
    println!(
        "\nMillions of items a second on one thread, and the gain over the fallback level. The \
         fallback is scalar source code, but the compiler auto-vectorizes it."
    );
}
