//! Encodes the fixtures into a directory, and decodes every mip to every format beside them.
//!
//! `cargo xtask cross` compares other targets with these files. Usage: `samples FIXTURES DIRECTORY`

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use mipwave::heightmap::{self, Heights};
use mipwave::texture::{
    self, Channels, Cutoff, Decoder, Description, Format, Goal, Image, Kind, Settings,
};
use mipwave::{Extent, MipLevel};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [fixtures, directory] = &arguments[..] else { bail!("usage: samples FIXTURES DIRECTORY") };
    fs::create_dir_all(directory)?;

    let color = Description::default();
    let lossy = Goal::default();
    let cutout = Description { cutoff: Some(Cutoff::new(0.5)?), ..color };
    for (name, fixture, [width, height], description, goal) in [
        ("large", "bricks_albedo", [1024, 1024], Description { wrap: true, ..color }, lossy),
        ("odd", "bricks_albedo", [301, 187], color, lossy),
        ("normal", "bricks_normal", [256, 256], Description { kind: Kind::Normal, ..color }, lossy),
        ("gray", "bricks_roughness", [256, 256], Description { kind: Kind::Data, ..color }, lossy),
        ("cutout", "foliage_cutout", [256, 256], cutout, lossy),
        ("lossless", "ui_panel", [200, 90], color, Goal::Lossless),
    ] {
        let image =
            read_tiled(&fixtures.join(format!("{fixture}.png")), Extent::new(width, height))?;
        let settings = Settings { description, goal, ..Settings::default() };
        write_texture(directory, name, &texture::encode(&image, &settings)?.bytes)?;
    }

    for (name, fixture, extent, formats) in [
        ("terrain", "terrain_129x129", Extent::new(129, 129), &heightmap::Format::ALL[..]),
        ("lake", "lake_holes_150x91", Extent::new(150, 91), &heightmap::Format::ALL[1..]),
    ] {
        let bytes = fs::read(fixtures.join(format!("{fixture}.r32")))?;
        let samples: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        for &format in formats {
            let map = heightmap::encode(Heights::new(extent, &samples)?, &format.into())?;
            write_heightmap(directory, &format!("{name}_{format}"), &map)?;
        }
    }
    Ok(())
}

/// Reads a PNG, and crops or repeats it to `extent`.
fn read_tiled(path: &Path, extent: Extent) -> Result<Image<'static>> {
    let mut reader = png::Decoder::new(Cursor::new(fs::read(path)?)).read_info()?;
    let mut texels = vec![0; reader.output_buffer_size().context("the PNG is too large")?];
    let frame = reader.next_frame(&mut texels)?;
    let channels = Channels::from_count(frame.color_type.samples() as u8).context("no channels")?;
    let rows = texels.chunks(frame.line_size).cycle().take(extent.height as usize);
    let row_len = extent.width as usize * channels.count();
    let texels: Vec<u8> = rows.flat_map(|row| row.iter().cycle().take(row_len)).copied().collect();
    Ok(Image::new(extent, channels, texels)?)
}

fn write_texture(directory: &Path, name: &str, file: &[u8]) -> Result<()> {
    for format in Format::texture_formats() {
        let mips = Decoder::new(file)?.decode_mip_chain(file, MipLevel::FULL, format)?;
        for (level, texels) in mips.iter().enumerate() {
            fs::write(directory.join(format!("{name}.mwt.{level}.{format}")), texels)?;
        }
    }
    Ok(fs::write(directory.join(format!("{name}.mwt")), file)?)
}

fn write_heightmap(directory: &Path, name: &str, map: &heightmap::Heightmap) -> Result<()> {
    for mip in 0..map.layout().level_count() {
        let heights = map.decode(MipLevel(mip))?.into_iter().flat_map(f32::to_le_bytes);
        fs::write(directory.join(format!("{name}.mwh.{mip}.r32")), heights.collect::<Vec<_>>())?;
    }
    Ok(fs::write(directory.join(format!("{name}.mwh")), map.to_bytes())?)
}
