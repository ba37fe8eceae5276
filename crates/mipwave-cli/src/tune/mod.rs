//! `mipwave tune`: a local web page that previews encoder settings and saves them.

mod cache;
mod catalog;
mod protocol;
mod server;
mod service;

use std::path::PathBuf;

use anyhow::Result;

use self::service::TuningService;
use crate::loopback;
use crate::threads::Threads;

/// Try settings on an image or a folder in the browser, and save them to mipwave.toml
#[derive(clap::Args)]
#[command(after_help = "\
The page is served on loopback only, at an address with a secret that is new for each run.

Examples:
  mipwave tune bricks_albedo.png
  mipwave tune art --port 8080")]
pub struct Args {
    /// An image, or a folder of them
    input: PathBuf,
    /// The port to serve on. The default is any free one
    #[arg(long)]
    port: Option<u16>,
}

pub fn run(args: &Args) -> Result<()> {
    Threads::default().start_in_background()?;
    let service = TuningService::open(&args.input)?;
    loopback::serve(server::build_router(service), args.port)
}
