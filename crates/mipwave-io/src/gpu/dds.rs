//! Writes DDS: a fixed header, then the levels from the largest down.

use std::io::Write;

use super::texture::GpuTexture;
use crate::Error;

const HEADER_BYTES: u32 = 124;
const PIXEL_FORMAT_BYTES: u32 = 32;

/// `DDSD_CAPS`, `DDSD_HEIGHT`, `DDSD_WIDTH`, `DDSD_PIXELFORMAT` and `DDSD_MIPMAPCOUNT`.
const DDSD_REQUIRED: u32 = 0x1 | 0x2 | 0x4 | 0x1000 | 0x2_0000;
const DDSD_PITCH: u32 = 0x8;
const DDSD_LINEARSIZE: u32 = 0x8_0000;
const DDPF_FOURCC: u32 = 0x4;
const DDSCAPS_TEXTURE: u32 = 0x1000;
/// `DDSCAPS_COMPLEX` and `DDSCAPS_MIPMAP`.
const DDSCAPS_MIP_CHAIN: u32 = 0x8 | 0x40_0000;
const DIMENSION_TEXTURE2D: u32 = 3;

pub(super) fn write(writer: &mut impl Write, texture: &GpuTexture) -> Result<(), Error> {
    let GpuTexture { format, extent, levels, .. } = *texture;
    let dxgi_format = format.dxgi_format().ok_or(Error::UnsupportedDdsFormat(format))?;
    let (size_flag, size) = match (format.block_dimension(), u32::try_from(levels[0].len())) {
        (1, _) => (DDSD_PITCH, extent.width * format.block_bytes() as u32),
        (_, Ok(bytes)) => (DDSD_LINEARSIZE, bytes),
        // The size is optional, so it is left out when it does not fit.
        (_, Err(_)) => (0, 0),
    };
    let caps = DDSCAPS_TEXTURE | if levels.len() > 1 { DDSCAPS_MIP_CHAIN } else { 0 };
    let depth = 0;
    let array_size = 1;

    let header = [
        &[u32::from_le_bytes(*b"DDS "), HEADER_BYTES, DDSD_REQUIRED | size_flag][..],
        &[extent.height, extent.width, size, depth, levels.len() as u32],
        &[0; 11],
        &[PIXEL_FORMAT_BYTES, DDPF_FOURCC, u32::from_le_bytes(*b"DX10"), 0, 0, 0, 0, 0],
        &[caps, 0, 0, 0, 0],
        &[dxgi_format, DIMENSION_TEXTURE2D, 0, array_size, 0],
    ];
    let header: Vec<u8> = header.concat().into_iter().flat_map(u32::to_le_bytes).collect();
    writer.write_all(&header)?;
    Ok(levels.iter().try_for_each(|level| writer.write_all(level))?)
}
