//! The two versions of a mip that are compared.

use mipwave::Extent;

pub type Rgba = [u8; 4];

#[derive(Clone, Debug)]
pub struct MipPair {
    pub extent: Extent,
    /// Filtered from the source.
    pub reference: Vec<Rgba>,
    /// Decoded from the file, as a shader samples it.
    pub decoded: Vec<Rgba>,
}

impl MipPair {
    /// Each reference texel with its decoded texel.
    pub fn texels(&self) -> impl Iterator<Item = (Rgba, Rgba)> {
        self.reference.iter().copied().zip(self.decoded.iter().copied())
    }

    /// Each reference value of `channels` with its decoded value.
    pub fn values(&self, channels: &[usize]) -> impl Iterator<Item = (u8, u8)> {
        self.texels().flat_map(|(reference, decoded)| {
            channels.iter().map(move |&channel| (reference[channel], decoded[channel]))
        })
    }
}
