//! The list of benchmark suites, and how each one runs.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::{directory, peers, simd};
use crate::{browser, cargo, web};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Suite {
    /// The texture codec against JPEG, WebP, AVIF and PNG
    Textures,
    /// From file to GPU blocks, against Basis Universal
    Basis,
    /// The block encoders against etcpak, bc7f and cluster fit
    Blocks,
    /// The streaming cache against libjpeg-turbo, and on the path of `mipwave walk`
    Streaming,
    /// The height formats against zfp, 16-bit heights, BC4, SZ3 and LERC; rays and a large world
    Heights,
    /// The Rust library, the C functions and the command, on the same images
    Interfaces,
    /// A build of 1,000 small textures, or of the directory named after `--`
    Directory,
    /// The sliders of `mipwave tune` in Chromium; needs npm
    Slider,
    /// The size and speed of the WebAssembly module; needs node
    Wasm,
    /// The npm package against KTX2, PNG and JPEG in Chromium, on the corpus's models/*.glb
    Web,
    /// The Bevy plugin's time on the render thread
    Bevy,
    /// The height shaders on a GPU
    Gpu,
    /// Frames of `TerrainRenderer` on a GPU, with tiles as blocks and as R32F
    Terrain,
    /// Each kernel at each SIMD level, or those that match a regular expression after `--`
    Simd,
}

impl Suite {
    pub fn needs_corpus(self) -> bool {
        use Suite::{Basis, Blocks, Heights, Slider, Streaming, Textures, Web};
        matches!(self, Textures | Basis | Blocks | Streaming | Heights | Slider | Web)
    }

    /// Whether docs/benchmarks.md quotes its results.
    pub fn is_on_page(self) -> bool {
        !matches!(self, Self::Gpu | Self::Terrain | Self::Simd)
    }

    /// Runs the suite, which prints Markdown tables to standard output.
    pub fn run(self, corpus: Option<&Path>, arguments: &[String]) -> Result<()> {
        let corpus = corpus.context("--corpus is missing");
        let run_cargo = |command_line| cargo::run(cargo::command(command_line).args(arguments));
        match self {
            Self::Textures | Self::Basis | Self::Blocks | Self::Streaming | Self::Heights => {
                peers::run(&self.to_string(), corpus?, arguments)
            }
            Self::Interfaces => {
                peers::run(&self.to_string(), &cargo::build_mipwave("release")?, arguments)
            }
            Self::Directory => directory::run(arguments.first().map(Path::new)),
            Self::Slider => browser::time_sliders(corpus?),
            Self::Wasm => run_cargo("xtask cross wasm"),
            Self::Web => web::run_benchmark(corpus?, arguments),
            Self::Bevy => run_cargo("xtask engines bevy"),
            Self::Gpu => run_cargo("run --release --package mipwave-gpu-tests --bin gpu-bench --"),
            Self::Terrain => {
                run_cargo("run --release --package mipwave-gpu-tests --bin terrain-bench --")
            }
            Self::Simd => simd::run(arguments),
        }
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no variant is skipped").get_name())
    }
}
