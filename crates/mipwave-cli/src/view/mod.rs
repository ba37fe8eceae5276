//! `mipwave view`: a local web page that orbits a model and shows what its textures cost.
//!
//! The command decodes the mips itself and the page has its own small renderer, so that it needs
//! neither the WebAssembly module nor three.js.

mod directory;
mod mips;
mod server;

use std::path::PathBuf;

use anyhow::Result;

use self::directory::ModelDirectory;
use crate::loopback;

/// Orbit a converted model in the browser, and see its bytes loaded and video memory
#[derive(clap::Args)]
#[command(after_help = "\
The page is served on loopback only, at an address with a secret that is new for each run.

Examples:
  mipwave encode ship.glb -o assets
  mipwave view assets/ship.glb
  mipwave view assets --port 8080")]
pub struct Args {
    /// A .glb or .gltf file, or a directory with such files at any depth
    #[arg(value_name = "MODEL|DIR")]
    input: PathBuf,
    /// The port to serve on. The default is any free one
    #[arg(long)]
    port: Option<u16>,
}

pub fn run(args: &Args) -> Result<()> {
    loopback::serve(server::build_router(ModelDirectory::open(&args.input)?), args.port)
}
