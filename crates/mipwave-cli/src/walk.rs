//! `mipwave walk`: measures how a directory of textures streams within given budgets.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use mipwave::stream::Budget;
use mipwave_walk::{Error, Settings, Walk};

use crate::console;
use crate::files::Force;

/// Size streaming budgets on a simulated walk among your textures
#[derive(clap::Args)]
#[command(after_help = "\
A seeded camera moves among the textures for 3600 frames, with about a dozen in view and sudden
turns. Times are the calling thread's CPU time, and a megabyte is 2^20 bytes.

Examples:
  mipwave walk assets
  mipwave walk assets --budget-ms 1 --memory-mb 32 --plot walk.svg")]
pub struct Args {
    /// A directory with .mwt files, at any depth
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// How many textures to place, repeating files as needed
    #[arg(long, value_name = "N", default_value_t = 200)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    textures: u32,
    /// The time budget of each update
    #[arg(long, value_name = "T", default_value_t = 2.0, value_parser = parse_budget)]
    budget_ms: f64,
    /// The memory budget
    #[arg(long, value_name = "M", default_value_t = 64.0, value_parser = parse_budget)]
    memory_mb: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also draw each frame's time and memory
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

fn parse_budget(text: &str) -> Result<f64> {
    let budget = text.parse()?;
    ensure!((0.001..=1e6).contains(&budget), "the budget must be from 0.001 to 1000000");
    Ok(budget)
}

pub fn run(args: &Args) -> Result<()> {
    let settings = Settings {
        textures: args.textures as usize,
        budget: Budget { time: Duration::from_secs_f64(args.budget_ms / 1e3), ..Budget::default() },
        memory_bytes: (args.memory_mb * f64::from(1 << 20)) as usize,
    };
    let walk = Walk::new(&args.directory, settings)?;
    let inputs: Vec<_> = walk.files().collect();
    let plot = args.plot.as_ref().map(|path| args.force.output(path, &inputs)).transpose()?;
    let report = walk.run().map_err(|error| match error {
        Error::InsufficientMemory { .. } => {
            anyhow!("{error}; raise --memory-mb or lower --textures")
        }
        error => error.into(),
    })?;
    if let Some(plot) = plot {
        plot.write_bytes(report.plot().to_string().as_bytes())?;
    }
    console::report(&report, args.json)
}
