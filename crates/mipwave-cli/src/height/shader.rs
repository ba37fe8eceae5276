//! `mipwave height shader`: the functions that read a heightmap on the GPU.

use std::path::PathBuf;

use anyhow::Result;
use mipwave::heightmap::{Carrier, Language, Shader};

use super::format::{CarrierName, FormatFlags};
use crate::console;
use crate::files::Force;

/// Print shader functions that read a heightmap's texture
#[derive(clap::Args)]
#[command(after_help = "\
They read every format. --bits or --classic narrows them to one, which gives faster code.

Examples:
  mipwave height shader wgsl -o mipwave.wgsl
  mipwave height shader hlsl --bits 4 -o mipwave.hlsli
  mipwave height shader godot --array -o mipwave.gdshaderinc")]
pub struct Args {
    /// The shading language
    #[arg(ignore_case = true)]
    language: LanguageName,
    #[command(flatten)]
    format: FormatFlags,
    /// Read a texture array. The functions then take a layer
    #[arg(long)]
    array: bool,
    /// The type of the texture's channels. The default is integer, or float for Godot
    #[arg(long, ignore_case = true)]
    carrier: Option<CarrierName>,
    /// The file to write. The default is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LanguageName {
    Wgsl,
    Glsl,
    Hlsl,
    Godot,
}

pub fn run(args: &Args) -> Result<()> {
    let defaults = Shader::new(match args.language {
        LanguageName::Wgsl => Language::Wgsl,
        LanguageName::Glsl => Language::Glsl,
        LanguageName::Hlsl => Language::Hlsl,
        LanguageName::Godot => Language::Godot,
    });
    let carrier = args.carrier.map_or(defaults.carrier, Carrier::from);
    let shader = Shader { format: args.format.format(), array: args.array, carrier, ..defaults };
    let source = shader.to_string();
    match &args.output {
        Some(path) => Ok(args.force.output(path, &[])?.write_bytes(source.as_bytes())?),
        None => console::print(source.trim_end()),
    }
}
