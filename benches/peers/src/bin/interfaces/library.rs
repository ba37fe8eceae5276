//! Encoding and decoding through the Rust library.

use mipwave_texture::{Decoder, Format, Goal, Image, MipLevel, Settings, Target};

pub fn encode(image: &Image, is_lossless: bool) -> Vec<u8> {
    let goal = if is_lossless { Goal::Lossless } else { Goal::default() };
    mipwave_texture::encode(image, &Settings { goal, ..Settings::default() }).unwrap().bytes
}

/// Decodes each mip to the start of `output`, which ends up holding mip 0.
pub fn decode_chain(file: &[u8], format: Format, output: &mut [u8]) {
    let mut decoder = Decoder::new(file).unwrap();
    while let Some(level) = decoder.next_level() {
        decoder.decode_mip(file, level, Target::new(output, format)).unwrap();
    }
}

pub fn decode_image(file: &[u8]) -> Image<'static> {
    mipwave_texture::decode(file, MipLevel::FULL).unwrap()
}
