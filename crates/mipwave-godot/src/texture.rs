//! Decodes a `.mwt` file into a texture with all its mips.

use godot::classes::{ImageTexture, RenderingServer};
use godot::prelude::*;
use mipwave::texture::{self, Capabilities, Compression, Decoder, ExecutionOptions};

use crate::error::Error;
use crate::image::{create_texture, fits_texture};

/// Decodes `file` in the best format for the device, without the mips that are too large for it.
pub fn load_texture(file: &[u8]) -> Result<Gd<ImageTexture>, Error> {
    let mut decoder = Decoder::new(file)?.with_execution(ExecutionOptions::multi_threaded());
    let texture = decoder.texture();
    let is_uploadable = |&level: &_| fits_texture(texture.extent().mip(level));
    let top_level = texture.extent().mip_levels().find(is_uploadable).unwrap_or_default();
    let extent = texture.extent().mip(top_level);
    let format = texture.select_format(top_level, query_capabilities());

    let byte_count = format.chain_bytes(extent);
    let mut bytes = PackedByteArray::new();
    bytes.resize(byte_count);
    if bytes.len() != byte_count {
        return Err(texture::Error::OutOfMemory { bytes: byte_count }.into());
    }
    decoder.decode_mip_chain_into(file, top_level, format, bytes.as_mut_slice())?;
    create_texture(extent, format, true, &bytes)
}

fn query_capabilities() -> Capabilities {
    let server = RenderingServer::singleton();
    Capabilities::UNCOMPRESSED
        .with(Compression::Bc, server.has_os_feature("bptc"))
        .with(Compression::Etc2, server.has_os_feature("etc2"))
        .with(Compression::Astc, server.has_os_feature("astc"))
}
