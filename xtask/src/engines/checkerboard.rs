//! A test image of any size.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::Result;

/// Writes checkerboards of every size from 1 to 64 texels over a color ramp, so each mip adds detail.
pub fn write_png(path: &Path, width: u32, height: u32) -> Result<()> {
    let texel = |x: u32, y: u32| {
        let shade = 20 * ((x ^ y) & 127).count_ones();
        [x * 80 / width, y * 80 / height, 40].map(|ramp| (20 + ramp + shade) as u8)
    };
    let rows = (0..height).flat_map(|y| (0..width).flat_map(move |x| texel(x, y)));
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rows.collect::<Vec<_>>())?;
    Ok(writer.finish()?)
}
