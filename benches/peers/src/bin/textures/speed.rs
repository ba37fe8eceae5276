//! Decoding speed against libjpeg-turbo, and encoding speed against libwebp.

use std::cell::RefCell;

use anyhow::Result;
use mipwave_texture::{Decoder, Goal, Limits, Target};
use mipwave_types::{Format, MipLevel};
use peers::jpeg::{self, EqualPsnrFiles};
use peers::{Figures, MipChain, Texture, measure_peak_heap, measure_seconds};

use crate::webp;

const PEER_QUALITY: u8 = 90;

pub fn report_decoding(textures: &[Texture]) -> Result<()> {
    let columns = [
        ("bytes / JPEG", 2),
        ("Mtexel/s", 0),
        ("JPEG", 0),
        ("ratio", 2),
        ("with a new decoder", 2),
        ("mip 2: time", 3),
        ("bytes", 3),
    ];
    let mut figures = Figures::new("Decoding at JPEG 90's PSNR", columns);
    for texture in textures {
        figures.add_row(&texture.name, measure_decoding(&texture.to_opaque()?)?);
    }
    figures.print();
    Ok(())
}

fn measure_decoding(texture: &Texture) -> Result<[f64; 7]> {
    let EqualPsnrFiles { jpeg, mwt } = EqualPsnrFiles::encode(texture, PEER_QUALITY)?;
    let mut jpeg_decoder = turbojpeg::Decompressor::new()?;
    let mut decoder = Decoder::new(&mwt)?;
    let mut prefix_decoder = decoder.clone();
    let header = decoder.texture().header();
    let prefix_level = MipLevel(2).min(header.coarsest());
    let prefix = &mwt[..header.prefix_len(prefix_level)? as usize];

    // All decoders write to the same memory, so that it is equally warm for each.
    let chain = RefCell::new(MipChain::new(texture.extent(), Format::Rgba8));
    let mut decode_jpeg = || {
        let output = &mut chain.borrow_mut().bytes;
        jpeg::decode_rgba(&mut jpeg_decoder, &jpeg, MipLevel::FULL, output);
    };
    let mut decode_reused = || chain.borrow_mut().decode(&mut decoder, &mwt);
    let mut decode_new = || chain.borrow_mut().decode(&mut Decoder::new(&mwt).unwrap(), &mwt);
    let mut decode_prefix = || {
        prefix_decoder.reset(mipwave_texture::Texture::parse(prefix, &Limits::default()).unwrap());
        let output = &mut chain.borrow_mut().bytes;
        prefix_decoder
            .decode_mip(prefix, prefix_level, Target::new(output, Format::Rgba8))
            .unwrap();
    };
    let round_count = (2e7 / texture.texel_count()).clamp(12.0, 200.0) as usize;
    let [jpeg_seconds, seconds, new_seconds, prefix_seconds] = measure_seconds(
        round_count,
        [&mut decode_jpeg, &mut decode_reused, &mut decode_new, &mut decode_prefix],
    );
    Ok([
        mwt.len() as f64 / jpeg.len() as f64,
        texture.to_throughput(seconds),
        texture.to_throughput(jpeg_seconds),
        jpeg_seconds / seconds,
        jpeg_seconds / new_seconds,
        prefix_seconds / seconds,
        prefix.len() as f64 / mwt.len() as f64,
    ])
}

/// At default settings, with the peak heap use of encoding and of decoding.
pub fn report_encoding(textures: &[Texture]) -> Result<()> {
    let columns =
        [("Mtexel/s", 1), ("libwebp", 1), ("ratio", 2), ("B/texel", 1), ("decoding: B/texel", 2)];
    let mut figures = Figures::new("Encoding", columns);
    for texture in textures {
        let rgba = texture.image.to_rgba();
        let encode = || texture.encode(Goal::default()).unwrap();
        let mut encode_webp = || drop(webp::encode(&rgba, texture.extent(), PEER_QUALITY).unwrap());
        let [speed, webp_speed] = measure_seconds(3, [&mut || drop(encode()), &mut encode_webp])
            .map(|seconds| texture.to_throughput(seconds));

        let mut chain = MipChain::new(texture.extent(), Format::Rgba8);
        let (file, encoder_bytes) = measure_peak_heap(encode);
        let ((), decoder_bytes) =
            measure_peak_heap(|| chain.decode(&mut Decoder::new(&file).unwrap(), &file));
        let [encoder_heap, decoder_heap] =
            [encoder_bytes, decoder_bytes].map(|bytes| bytes as f64 / texture.texel_count());
        let row = [speed, webp_speed, speed / webp_speed, encoder_heap, decoder_heap];
        figures.add_row(&texture.name, row);
    }
    figures.print();
    Ok(())
}
