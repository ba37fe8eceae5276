//! Running each engine's example as its users would.

mod bevy;
mod c;
mod checkerboard;
mod godot;
pub mod godot_addon;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

#[derive(clap::Args)]
pub struct Args {
    /// Check only this engine
    engine: Option<Engine>,
    /// For Godot, also time the loading of this corpus's textures
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    /// The header, and the example as C99 and C++17; needs CMake
    C,
    /// The same example for aarch64, under qemu; needs what `cross arm` does, and its g++
    CArm,
    /// The examples and hard cases, drawn without a window; needs a GPU or lavapipe
    Bevy,
    /// The demo and the tests on two renderers; needs Godot 4.6, as `godot` or in GODOT
    Godot,
}

pub fn run(args: &Args) -> Result<()> {
    let engines = args.engine.as_ref().map_or(Engine::value_variants(), std::slice::from_ref);
    engines.iter().try_for_each(|engine| match engine {
        Engine::C => c::run(),
        Engine::CArm => c::run_on_arm(),
        Engine::Bevy => bevy::run(),
        Engine::Godot => godot::run(args.corpus.as_deref()),
    })
}
