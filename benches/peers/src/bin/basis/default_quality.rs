//! Speed against UASTC at our default quality, with the error that the blocks add to the file's.

use anyhow::Result;
use mipwave_texture::{Decoder, Goal, MipLevel};
use mipwave_types::Format;
use peers::{Column, Figures, MipChain, Texture, measure_seconds};

use crate::codec::{MAX_DIMENSION, Transcoder, UASTC};
use crate::loss::{measure_chain_psnr, measure_file_psnr};

const ROUND_COUNT: usize = 9;

const COLUMNS: [Column; 5] = [
    Column::new("Mtexel/s", 0),
    Column::new("peer's Mtexel/s", 0),
    Column::new("speed ratio", 2),
    Column::decibels("cost"),
    Column::decibels("astcenc's cost"),
];

pub fn report(textures: &[Texture]) -> Result<()> {
    for (title, format) in
        [("Default file to BC7", Format::Bc7), ("Default file to ASTC", Format::Astc)]
    {
        let mut figures = Figures::new(title, COLUMNS);
        for texture in textures {
            figures.add_row(&texture.name, compare(&texture.crop_center(MAX_DIMENSION)?, format)?);
        }
        figures.print();
    }
    Ok(())
}

/// A cost is the PSNR that blocks lose against the file's RGBA8, both measured against the source.
fn compare(texture: &Texture, format: Format) -> Result<[f64; COLUMNS.len()]> {
    let file = texture.encode(Goal::default())?;
    let peer_file = UASTC.encode(&texture.image)?;
    let mut chain = MipChain::new(texture.extent(), format);
    let mut peer_chain = MipChain::new(texture.extent(), format);
    let mut decoder = Decoder::new(&file)?;
    let mut transcoder = Transcoder::new();
    let mut decode = || chain.decode(&mut decoder, &file);
    let mut transcode = || transcoder.transcode(&peer_file, &mut peer_chain).unwrap();
    let [speed, peer_speed] = measure_seconds(ROUND_COUNT, [&mut decode, &mut transcode])
        .map(|seconds| texture.to_throughput(seconds));

    let rgba8_psnr = measure_file_psnr(texture, &file, Format::Rgba8)?;
    let cost = rgba8_psnr - measure_chain_psnr(texture, &chain)?;
    let mut astcenc_cost = f64::NAN;
    if format == Format::Astc {
        let decoded = Decoder::new(&file)?.decode_image(&file, MipLevel::FULL)?;
        let blocks = peers::encode_with_astcenc(&decoded)?;
        chain.bytes[..blocks.len()].copy_from_slice(&blocks);
        astcenc_cost = rgba8_psnr - measure_chain_psnr(texture, &chain)?;
    }
    Ok([speed, peer_speed, speed / peer_speed, cost, astcenc_cost])
}
