//! Lossless coding against the `png` crate at its highest compression level.

use std::io::Cursor;

use anyhow::{Result, ensure};
use mipwave_texture::{Decoder, Goal};
use mipwave_types::{Format, Image, MipLevel};
use peers::{Figures, MipChain, Texture, measure_seconds};
use png::ColorType::{Grayscale, GrayscaleAlpha, Rgb, Rgba};

const ROUND_COUNT: usize = 6;

pub fn report(textures: &[Texture]) -> Result<()> {
    let (flat, grainy): (Vec<_>, Vec<_>) =
        textures.iter().partition(|texture| is_flat_color(&texture.image));
    print_table("Lossless, photographic and grainy", &grainy)?;
    print_table("Lossless, flat-color", &flat)
}

/// Whether over a third of the texels equal their predecessor.
fn is_flat_color(image: &Image) -> bool {
    let texels = image.to_rgba();
    3 * texels.array_windows().filter(|[left, right]| left == right).count() > texels.len()
}

fn print_table(title: &str, textures: &[&Texture]) -> Result<()> {
    let mut figures =
        Figures::new(title, [("bytes / PNG", 2), ("Mtexel/s", 0), ("PNG", 0), ("ratio", 2)]);
    for texture in textures {
        let file = texture.encode(Goal::Lossless)?;
        let decoded = mipwave_texture::decode(&file, MipLevel::FULL)?;
        ensure!(decoded == texture.image, "{} does not round-trip exactly", texture.name);
        let png = encode_png(&texture.image)?;

        let mut decoder = Decoder::new(&file)?;
        let mut chain = MipChain::new(texture.extent(), Format::Rgba8);
        let mut png_output = decoded.into_texels();
        let mut decode = || chain.decode(&mut decoder, &file);
        let mut decode_png = || {
            let mut reader = png::Decoder::new(Cursor::new(&png)).read_info().unwrap();
            reader.next_frame(&mut png_output).unwrap();
        };
        let [speed, png_speed] = measure_seconds(ROUND_COUNT, [&mut decode, &mut decode_png])
            .map(|seconds| texture.to_throughput(seconds));
        let size_ratio = file.len() as f64 / png.len() as f64;
        figures.add_row(&texture.name, [size_ratio, speed, png_speed, speed / png_speed]);
    }
    figures.print();
    Ok(())
}

fn encode_png(image: &Image) -> Result<Vec<u8>> {
    peers::get_or_compute("png 0.18 high", &[image], || {
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, image.extent().width, image.extent().height);
        encoder.set_color([Grayscale, GrayscaleAlpha, Rgb, Rgba][image.channels().count() - 1]);
        encoder.set_compression(png::Compression::High);
        encoder.write_header()?.write_image_data(image.texels())?;
        Ok(png)
    })
}
