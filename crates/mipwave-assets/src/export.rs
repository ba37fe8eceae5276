//! Export of a texture as KTX2 or DDS, for engines that have no mipwave loader.

use std::io::Write;

use memmap2::MmapMut;
use mipwave::io::{GpuFile, GpuTexture, write_gpu_texture};
use mipwave::texture::{Capabilities, Decoder, ExecutionOptions, Format};
use mipwave::{Extent, MipLevel};

use crate::Error;

/// A texture's mip chain in a GPU format.
#[derive(Debug)]
pub struct GpuChain {
    format: Format,
    extent: Extent,
    /// The mips end to end, largest first.
    bytes: MmapMut,
}

impl GpuChain {
    /// Decodes the mips from `top_level` down to 1x1. `file` may end after `top_level`.
    ///
    /// Without a `format`, it uses the one that `Texture::select_format` gives a desktop GPU.
    ///
    /// # Errors
    /// If `file` is truncated or corrupt, it has no `top_level`, or memory is short.
    pub fn decode(file: &[u8], top_level: MipLevel, format: Option<Format>) -> Result<Self, Error> {
        let mut decoder = Decoder::new(file)?.with_execution(ExecutionOptions::multi_threaded());
        let texture = decoder.texture();
        let format = match format {
            Some(format) => format.with_srgb(texture.is_srgb()),
            None => texture.select_format(top_level, Capabilities::BC),
        };
        let extent = texture.extent().mip(top_level);
        let mut bytes = allocate_chain(format, extent)?;
        decoder.decode_mip_chain_into(file, top_level, format, &mut bytes)?;
        Ok(Self { format, extent, bytes })
    }

    /// Writes the chain as a KTX2 or DDS file.
    ///
    /// # Errors
    /// If `container` cannot hold the format or the extent, or `out` fails.
    pub fn write(&self, out: impl Write, container: GpuFile) -> Result<(), mipwave::io::Error> {
        let Self { format, extent, .. } = *self;
        let mut remaining = &self.bytes[..];
        let mip_lens = extent.mip_levels().map(|level| format.image_bytes(extent.mip(level)));
        let levels: Vec<&[u8]> = mip_lens.map_while(|len| remaining.split_off(..len)).collect();
        let texture = GpuTexture { format, extent, levels: &levels, metadata: &[] };
        write_gpu_texture(out, container, &texture)
    }
}

/// Maps zeroed memory in huge pages. Faulting in small pages takes longer than decoding does.
fn allocate_chain(format: Format, extent: Extent) -> Result<MmapMut, mipwave::io::Error> {
    let pages = MmapMut::map_anon(format.chain_bytes(extent));
    let pages = pages.or(Err(mipwave::io::Error::OutOfMemory(extent)))?;
    #[cfg(target_os = "linux")]
    {
        // This is only a hint, which a kernel without huge pages rejects.
        _ = pages.advise(memmap2::Advice::HugePage);
    }
    Ok(pages)
}
