//! A mip as a shader samples it, through a block decoder that shares no code with the encoders.

use mipwave::Extent;
use mipwave::texture::{Format, Kind, Texture};

use super::mip_pair::Rgba;
use crate::Error;

/// Unpacks a GPU format, and fills in the channels that a shader derives from the stored ones.
pub struct Sampler {
    format: Format,
    expansion: Expansion,
}

enum Expansion {
    None,
    /// R is repeated in G and B.
    Gray,
    /// B is the Z that completes a unit vector.
    RebuildZ,
    /// B is padding in the source, so its loss is no error.
    ConstantBlue(u8),
}

impl Sampler {
    /// `constant_blue` is the source's blue, if that is the same everywhere.
    pub fn new(texture: &Texture, format: Format, constant_blue: Option<u8>) -> Self {
        let is_gray = !texture.channels_in_use().has_color();
        let is_normal = texture.description().kind == Kind::Normal;
        let expansion = match format.channel_count() {
            1 | 2 if is_gray => Expansion::Gray,
            2 if is_normal => constant_blue.map_or(Expansion::RebuildZ, Expansion::ConstantBlue),
            _ => Expansion::None,
        };
        Self { format, expansion }
    }

    /// The texels of the image `bytes`.
    pub fn sample(&self, extent: Extent, bytes: &[u8]) -> Result<Vec<Rgba>, Error> {
        let mut texels = mipwave_blocks::decode(self.format, extent, bytes)?;
        for [r, g, b, _] in &mut texels {
            match self.expansion {
                Expansion::None => {}
                Expansion::Gray => (*g, *b) = (*r, *r),
                Expansion::RebuildZ => *b = (rebuild_z(*r, *g) * 127.5 + 128.0) as u8,
                Expansion::ConstantBlue(blue) => *b = blue,
            }
        }
        Ok(texels)
    }
}

/// Maps an 8-bit value to a vector component from -1 to 1.
pub fn to_component(value: u8) -> f64 {
    f64::from(value) / 127.5 - 1.0
}

/// The Z that completes a unit vector, or 0 if X and Y are too long.
pub fn rebuild_z(red: u8, green: u8) -> f64 {
    (1.0 - to_component(red).powi(2) - to_component(green).powi(2)).max(0.0).sqrt()
}
