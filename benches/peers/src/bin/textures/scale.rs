//! Time and memory per texel, across sizes, aspect ratios and extremes of content.

use anyhow::{Context, Result};
use mipwave_texture::{Decoder, Goal};
use mipwave_types::{Channels, Extent, Format, Image};
use peers::{Figures, MipChain, Texture, measure_peak_heap, measure_seconds};

const BASE_EXTENT: Extent = Extent::new(1024, 1024);
const SIZES: [(u32, u32); 9] = [
    (16, 16),
    (64, 64),
    (256, 256),
    (1024, 1024),
    (1023, 1025),
    (3240, 3240),
    (16384, 16384),
    (32768, 8),
    (8, 32768),
];

pub fn report(textures: &[Texture]) -> Result<()> {
    let columns = [
        ("encode Mtexel/s", 1),
        ("B/texel", 1),
        ("decode Mtexel/s", 0),
        ("B/texel", 2),
        ("bits a texel", 2),
    ];
    let mut figures = Figures::new("Scaling", columns);
    let base = textures.iter().find(|texture| texture.extent() == BASE_EXTENT);
    let base = base.or(textures.first()).context("the corpus has no textures")?;
    for (width, height) in SIZES {
        let extent = Extent::new(width, height);
        let row = measure_costs(&base.tile_to(extent)?, Goal::default())?;
        figures.add_row(&format!("{} at {extent}", base.name), row);
    }

    let len = Format::Rgba8.image_bytes(BASE_EXTENT);
    let hash = |index: u32| {
        (index.wrapping_mul(0x9e37_79b9).rotate_left(15).wrapping_mul(0x85eb_ca6b) >> 24) as u8
    };
    let noise = (0..len as u32).map(hash).collect();
    for (name, texels) in [("RGBA noise", noise), ("flat RGBA", vec![90; len])] {
        let texture = base.with_image(Image::new(BASE_EXTENT, Channels::Rgba, texels)?);
        figures.add_row(name, measure_costs(&texture, Goal::default())?);
        figures.add_row(&format!("{name}, lossless"), measure_costs(&texture, Goal::Lossless)?);
    }
    figures.print();
    Ok(())
}

fn measure_costs(texture: &Texture, goal: Goal) -> Result<[f64; 5]> {
    let round_count = (2e7 / texture.texel_count()).clamp(1.0, 8.0) as usize;
    let mut encoded = None;
    let mut encode = || encoded = Some(measure_peak_heap(|| texture.encode(goal)));
    let [encode_seconds] = measure_seconds(round_count, [&mut encode]);
    let (file, encoder_bytes) = encoded.expect("`round_count` is at least 1");
    let file = file?;

    let mut chain = MipChain::new(texture.extent(), Format::Rgba8);
    let mut decoder = Decoder::new(&file)?;
    let mut decode = || chain.decode(&mut decoder, &file);
    let ((), decoder_bytes) = measure_peak_heap(&mut decode);
    let [decode_seconds] = measure_seconds(2 * round_count, [&mut decode]);
    let per_texel = |total: usize| total as f64 / texture.texel_count();
    Ok([
        texture.to_throughput(encode_seconds),
        per_texel(encoder_bytes),
        texture.to_throughput(decode_seconds),
        per_texel(decoder_bytes),
        per_texel(8 * file.len()),
    ])
}
