//! The size of files with a bound on their error, relative to lossless ones.

use anyhow::{Result, ensure};
use mipwave_texture::{Goal, decode};
use mipwave_types::MipLevel;
use peers::{Figures, Texture};

const MAX_ERROR: u8 = 2;

pub fn report(textures: &[Texture]) -> Result<()> {
    let mut figures = Figures::new("Maximum error of 2", [("bytes / lossless", 3)]);
    for texture in textures {
        let file = texture.encode(Goal::MaxError(MAX_ERROR))?;
        let decoded = decode(&file, MipLevel::FULL)?;
        let mut pairs = texture.image.texels().iter().zip(decoded.texels());
        ensure!(
            pairs.all(|(&a, &b)| a.abs_diff(b) <= MAX_ERROR),
            "{} exceeds the bound",
            texture.name
        );
        let lossless_len = texture.encode(Goal::Lossless)?.len();
        figures.add_row(&texture.name, [file.len() as f64 / lossless_len as f64]);
    }
    figures.print();
    Ok(())
}
