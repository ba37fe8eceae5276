//! The output buffer for a whole mip chain, allocated outside the timed code.

use mipwave_texture::{Decoder, Limits, Texture};
use mipwave_types::{Extent, Format, MipLevel};

/// Tightly packed mips, from mip 0.
pub struct MipChain {
    extent: Extent,
    pub format: Format,
    pub bytes: Vec<u8>,
}

impl MipChain {
    /// Writes to every page, so that no decoder is timed on page faults.
    pub fn new(extent: Extent, format: Format) -> Self {
        Self { extent, format, bytes: vec![1; format.chain_bytes(extent)] }
    }

    /// The bytes of mip 0.
    pub fn first_mip(&self) -> &[u8] {
        &self.bytes[..self.format.image_bytes(self.extent)]
    }

    /// The bytes of each mip, from mip 0.
    pub fn mips_mut(&mut self) -> impl Iterator<Item = &mut [u8]> {
        let Self { extent, format, bytes } = self;
        let mut remaining = bytes.as_mut_slice();
        extent.mip_levels().map_while(move |level| {
            remaining.split_off_mut(..format.image_bytes(extent.mip(level)))
        })
    }

    /// Parses `file` and decodes every mip, reusing the allocations of `decoder`.
    ///
    /// # Panics
    /// If `file` is not a valid texture of this chain's size.
    pub fn decode(&mut self, decoder: &mut Decoder, file: &[u8]) {
        decoder.reset(Texture::parse(file, &Limits::default()).unwrap());
        decoder.decode_mip_chain_into(file, MipLevel::FULL, self.format, &mut self.bytes).unwrap();
    }
}
