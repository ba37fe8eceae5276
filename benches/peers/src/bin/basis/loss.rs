//! The error that block encoding adds to a file of default quality.

use anyhow::Result;
use mipwave_texture::{Decoder, Goal};
use mipwave_types::Format;
use peers::{Column, Figures, MipChain, Texture};

pub fn report(textures: &[Texture]) -> Result<()> {
    let mut figures = Figures::new("PSNR", ["RGBA8", "BC1"].map(Column::decibels));
    for texture in textures {
        let file = texture.encode(Goal::default())?;
        let rgba8 = measure_file_psnr(texture, &file, Format::Rgba8)?;
        let opaque = texture.to_opaque()?;
        let bc1 = measure_file_psnr(&opaque, &opaque.encode(Goal::default())?, Format::Bc1)?;
        figures.add_row(&texture.name, [rgba8, bc1]);
    }
    figures.print();
    Ok(())
}

/// The PSNR of a `.mwt` file when it is decoded to `format`.
pub fn measure_file_psnr(texture: &Texture, file: &[u8], format: Format) -> Result<f64> {
    let mut chain = MipChain::new(texture.extent(), format);
    chain.decode(&mut Decoder::new(file)?, file);
    measure_chain_psnr(texture, &chain)
}

/// The PSNR of mip 0. Alpha counts unless `texture` is opaque everywhere.
pub fn measure_chain_psnr(texture: &Texture, chain: &MipChain) -> Result<f64> {
    let is_opaque = texture.image.to_rgba().iter().all(|texel| texel[3] == u8::MAX);
    let channel_count = if is_opaque { 3 } else { 4 };
    peers::measure_psnr(&texture.image, chain.format, chain.first_mip(), channel_count)
}
