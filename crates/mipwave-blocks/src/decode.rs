//! Decodes GPU formats with `bcdec_rs` and `texture2ddecoder`, which share no code with this crate's encoders.

use mipwave_types::{Extent, SampleType};
use texture2ddecoder::{
    decode_astc_block, decode_etc2_a8_block, decode_etc2_rgb_block, decode_etc2_rgba8_block,
};

use crate::Format;
use crate::error::{Error, check_rows};

type Rgba = [u8; 4];

/// What a GPU samples in the channels that a format lacks.
const DEFAULT_TEXEL: Rgba = [0, 0, 0, 255];

/// The RGBA texels that a GPU samples from the tightly packed image `bytes`, row by row.
///
/// `format` may be uncompressed. A missing G or B is 0, and a missing alpha is 255. sRGB values are
/// returned as stored.
///
/// # Errors
/// If `format` does not have 8-bit samples, or `bytes` is too short for `extent`.
pub fn decode(format: Format, extent: Extent, bytes: &[u8]) -> Result<Vec<Rgba>, Error> {
    if format.sample_type() != SampleType::Unorm8 {
        return Err(Error::UnsupportedFormat { format });
    }
    let width = extent.width as usize;
    let height = extent.height as usize;
    let row_bytes = format.row_bytes(width);
    check_rows(bytes.len(), format.row_count(height), row_bytes, row_bytes)?;

    let dimension = format.block_dimension() as usize;
    let blocks_per_row = width.div_ceil(dimension);
    let blocks = bytes[..format.image_bytes(extent)].chunks_exact(format.block_bytes());
    let mut texels = vec![DEFAULT_TEXEL; width * height];
    for (index, block) in blocks.enumerate() {
        let left = index % blocks_per_row * dimension;
        let top = index / blocks_per_row * dimension;
        let visible_width = dimension.min(width - left);
        let decoded = decode_block(format.to_linear(), block);
        for (y, row) in (top..height).zip(decoded.chunks(dimension).take(dimension)) {
            texels[y * width + left..][..visible_width].copy_from_slice(&row[..visible_width]);
        }
    }
    Ok(texels)
}

/// The texels of one block, row by row. An uncompressed format fills only the first.
fn decode_block(format: Format, block: &[u8]) -> [Rgba; 16] {
    let mut texels = [DEFAULT_TEXEL; 16];
    match format {
        Format::Bc1 | Format::Bc1Opaque => bcdec_rs::bc1(block, texels.as_flattened_mut(), 16),
        Format::Bc3 => bcdec_rs::bc3(block, texels.as_flattened_mut(), 16),
        Format::Astc => texels = decode_bgra(|bgra| decode_astc_block(block, 4, 4, bgra)),
        Format::Etc2 => texels = decode_bgra(|bgra| decode_etc2_rgb_block(block, bgra)),
        Format::Etc2Rgba => texels = decode_bgra(|bgra| decode_etc2_rgba8_block(block, bgra)),
        // Rounded to 8 bits, these equal ETC2's alpha. `texture2ddecoder` has functions for them,
        // but those read the indices in the wrong byte order.
        Format::EacR11 | Format::EacRg11 => {
            for (channel, half) in block.chunks(8).enumerate() {
                let values = decode_bgra(|bgra| decode_etc2_a8_block(half, bgra));
                texels.iter_mut().zip(values).for_each(|(texel, value)| texel[channel] = value[3]);
            }
        }
        Format::Bc4 | Format::Bc5 => {
            for (channel, half) in block.chunks(8).enumerate() {
                let mut values = [0; 16];
                bcdec_rs::bc4(half, &mut values, 4, false);
                texels.iter_mut().zip(values).for_each(|(texel, value)| texel[channel] = value);
            }
        }
        Format::Bc7 => bcdec_rs::bc7(block, texels.as_flattened_mut(), 16),
        _ => {
            assert!(
                !format.is_compressed(),
                "{format} has a row in the format table, but no decoder"
            );
            texels[0][..block.len()].copy_from_slice(block);
        }
    }
    texels
}

/// Runs a function of `texture2ddecoder`, which writes little-endian BGRA.
fn decode_bgra(decode: impl FnOnce(&mut [u32])) -> [Rgba; 16] {
    let mut texels = [0; 16];
    decode(&mut texels);
    texels.map(u32::to_le_bytes).map(|[b, g, r, a]| [r, g, b, a])
}
