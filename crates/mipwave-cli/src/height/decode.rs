//! `mipwave height decode`: from a `.mwh` file to plain heights, or to its blocks in a GPU file.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use mipwave::heightmap::{Carrier, Format, Heightmap};
use mipwave::io::{
    GpuFile, GpuFormat, GpuTexture, HeightFormat, HeightRange, Heights, write_gpu_texture,
    write_heights_in_range,
};
use mipwave::world::WorldInfo;
use mipwave::{FileKind, Limits, MipLevel};

use super::format::CarrierName;
use super::source::{check_working_memory, read_mip};
use crate::console;
use crate::files::{Force, InFile, MipwaveFile};

/// Decode one mip to 32-bit floats or 16-bit integers, or write the blocks as they are to KTX2 or DDS
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mipwave height decode terrain.mwh -o terrain.exr
  mipwave height decode terrain.mwh -o far.r32 --mip 3
  mipwave height decode terrain.mwh -o terrain.png --range -50:1200
  mipwave height decode terrain.mwh -o terrain.ktx2 --carrier float")]
pub struct Args {
    /// A .mwh file. It need only reach the end of the mip
    input: PathBuf,
    /// The .r32, .exr, .tif, .png, .r16, .ktx2 or .dds file to write
    #[arg(short, long)]
    output: PathBuf,
    /// The mip to decode; 0 is the largest
    #[arg(long, value_name = "N", default_value_t = 0)]
    mip: u8,
    /// The meters that 0 and 65535 stand for in a PNG or R16 file. The default fits the heights
    #[arg(long, value_name = "LO:HI", allow_hyphen_values = true)]
    range: Option<HeightRange>,
    /// The type of a KTX2 or DDS texture's channels. The default is integer; Godot needs float
    #[arg(long, ignore_case = true)]
    carrier: Option<CarrierName>,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Result<()> {
    match (HeightFormat::from_path(&args.output), GpuFile::from_path(&args.output)) {
        (Ok(format), _) => write_mip(args, format),
        (_, Ok(container)) => write_blocks(args, container),
        _ => bail!(
            "{}: end the name in .r32, .exr, .tif, .png, .r16, .ktx2 or .dds",
            args.output.display()
        ),
    }
}

fn write_mip(args: &Args, format: HeightFormat) -> Result<()> {
    let name = args.output.display();
    ensure!(args.carrier.is_none(), "{name}: --carrier is for KTX2 and DDS");
    let output = args.force.output(&args.output, &[&args.input])?;
    let Heights { extent, samples, .. } = read_mip(&args.input, MipLevel(args.mip))?;
    let range = args.range.or_else(|| format.fit_range(&samples));
    output.write(|file| write_heights_in_range(file, format, extent, &samples, range))?;

    let Some(range) = range else { return console::print(format_args!("{name}: {extent}")) };
    let mut flags = format!("--range {range}");
    if format == HeightFormat::R16 && extent.width != extent.height {
        flags += &format!(" --size {extent}");
    }
    if format == HeightFormat::R16 && samples.iter().any(|sample| sample.is_nan()) {
        flags += " --nodata 0";
    }
    console::print(format_args!("{name}: {extent}; read it with {flags}"))
}

fn write_blocks(args: &Args, container: GpuFile) -> Result<()> {
    let name = args.output.display();
    ensure!(args.mip == 0, "{name}: a GPU file holds every mip, so leave out --mip");
    ensure!(args.range.is_none(), "{name}: --range is for PNG and R16");
    let output = args.force.output(&args.output, &[&args.input])?;
    let input = MipwaveFile::open_as(FileKind::Heightmap, &args.input)?;
    let map_extent = input.header().extent();
    // Wavelet storage passes through `f32` mips on its way to blocks.
    let decoded_bytes =
        if WorldInfo::is_wavelet(input.header()) { 7 * map_extent.area() } else { 0 };
    let file = input.read_through(MipLevel::FULL)?;
    // The blocks, and the texture, whose padding can double them.
    check_working_memory(map_extent, decoded_bytes + 3 * file.len() as u64).in_file(&args.input)?;
    let map = Heightmap::from_bytes(&file, &Limits::default()).in_file(&args.input)?;

    let carrier = args.carrier.map_or(Carrier::Integer, Carrier::from);
    let format = match (map.layout().format(), carrier) {
        (Format::Classic, Carrier::Integer) => GpuFormat::R32Uint,
        (Format::Classic, Carrier::Float) => GpuFormat::R32Float,
        (_, Carrier::Integer) => GpuFormat::Rgba32Uint,
        (_, Carrier::Float) => GpuFormat::Rgba32Float,
    };
    let extent = map.layout().texture_extent();
    let constants = format!("{:?}", map.layout().shader_constants());
    let metadata = &[("mipwave.shader_constants", constants.as_str())];
    let texture = GpuTexture { format, extent, levels: &[&map.texture()], metadata };
    output.write(|file| write_gpu_texture(file, container, &texture))?;
    console::print(format_args!("{name}: {extent} {format:?}; shader constants: {constants}"))
}
