//! Flies over a generated island, or over any world. Its tiles and its texture layers stream through
//! one cache. `scene.rs` has the calls to mipwave that each frame makes.

mod camera;
mod gpu;
mod headless;
mod island;
mod layers;
mod renderer;
mod scene;
#[cfg(feature = "window")]
mod window;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

/// Flies over streamed terrain with streamed textures
#[derive(Parser)]
struct Args {
    /// A .mwh file with wavelet storage to fly over, in place of the island
    #[arg(long, value_name = "FILE")]
    world: Option<PathBuf>,
    /// Write PNG frames to this directory, in place of opening a window
    #[arg(long, value_name = "DIR", required = cfg!(not(feature = "window")))]
    headless: Option<PathBuf>,
    /// The moments of the flight to write. A lap takes 60 seconds
    #[arg(long, value_name = "SECONDS", value_delimiter = ',', default_value = "15,30,45,60")]
    at: Vec<u16>,
    /// The texels along each texture layer's side: 128, 256, 512 or 1024
    #[arg(long, default_value_t = 512)]
    tile_side: usize,
    /// The cache's memory budget
    #[arg(long, default_value_t = 32)]
    memory_mb: u16,
    /// Tint the terrain by its level of detail: none for mip 0, then red, yellow and blue
    #[arg(long)]
    tint: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let island = island::Island::generate(args.world.as_deref(), args.tile_side)?;
    if let Some(output_directory) = &args.headless {
        return headless::run(island, &args, output_directory);
    }
    #[cfg(feature = "window")]
    window::run(island, args)?;
    Ok(())
}
