//! Writes KTX2: header, level index, format descriptor, metadata, then the levels smallest first.

use std::collections::BTreeMap;
use std::io::Write;

use ktx2::{Header, Index, LevelIndex, dfd};
use mipwave_types::{Format, SampleType};

use super::texture::GpuTexture;
use crate::Error;

const WRITER: (&str, &str) = ("KTXwriter", concat!("mipwave ", env!("CARGO_PKG_VERSION")));
/// Makes G and B repeat R. Without it, they are sampled as 0.
const GRAY_SWIZZLE: (&str, &str) = ("KTXswizzle", "rrr1");
/// Far above any real use, and far below what the header's 32-bit offsets can reach.
const MAX_METADATA_BYTES: usize = 1 << 24;

pub(super) fn write(writer: &mut impl Write, texture: &GpuTexture) -> Result<(), Error> {
    let GpuTexture { format, extent, levels, metadata } = *texture;
    let (descriptor, type_size) = build_descriptor(format);
    let metadata = encode_metadata(format, metadata)?;
    let descriptor_offset = Header::LENGTH + levels.len() * LevelIndex::LENGTH;
    let metadata_offset = descriptor_offset + descriptor.len();
    let header = Header {
        format: ktx2::Format::new(format.vk_format()),
        type_size,
        pixel_width: extent.width,
        pixel_height: extent.height,
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: levels.len() as u32,
        supercompression_scheme: None,
        index: Index {
            dfd_byte_offset: descriptor_offset as u32,
            dfd_byte_length: descriptor.len() as u32,
            kvd_byte_offset: metadata_offset as u32,
            kvd_byte_length: metadata.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };

    // Block sizes are powers of two, so this is their least common multiple with 4.
    let alignment = format.block_bytes().max(4) as u64;
    let mut end = (metadata_offset + metadata.len()) as u64;
    let mut index = Vec::new();
    let mut data = Vec::new();
    for &level in levels.iter().rev() {
        let byte_offset = end.next_multiple_of(alignment);
        let byte_length = level.len() as u64;
        let entry = LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length };
        index.insert(0, entry.as_bytes());
        data.extend([&[0; 16][..(byte_offset - end) as usize], level]);
        end = byte_offset + byte_length;
    }

    writer
        .write_all(&[&header.as_bytes(), index.as_flattened(), &descriptor, &metadata].concat())?;
    Ok(data.into_iter().try_for_each(|bytes| writer.write_all(bytes))?)
}

/// The data format descriptor with its length in front, and the header's `typeSize`.
fn build_descriptor(format: Format) -> (Vec<u8>, u32) {
    let (mut basic, type_size) = ktx2::Format::new(format.vk_format())
        .and_then(|format| dfd::Basic::from_format(format).ok())
        .expect("every Format is a standard Vulkan format");
    if format.sample_type() == SampleType::Uint32 {
        // Integers are not colors.
        basic.color_primaries = None;
        basic.transfer_function = None;
    }
    let block = dfd::Block::Basic(basic).to_vec();
    ([&(4 + block.len() as u32).to_le_bytes()[..], &block].concat(), type_size)
}

/// The pairs in the order of their keys, each as two C strings, padded to 4 bytes.
fn encode_metadata(format: Format, pairs: &[(&str, &str)]) -> Result<Vec<u8>, Error> {
    // The 32-bit formats carry data, such as height blocks, that a swizzle would not suit.
    let is_gray = format.channel_count() == 1 && format.sample_type() == SampleType::Unorm8;
    let defaults: &[_] = if is_gray { &[WRITER, GRAY_SWIZZLE] } else { &[WRITER] };
    let sorted: BTreeMap<_, _> = defaults.iter().chain(pairs).copied().collect();
    let mut bytes = Vec::new();
    for (key, value) in sorted {
        let entry = format!("{key}\0{value}\0");
        let is_valid = !key.is_empty() && entry.matches('\0').count() == 2;
        if !is_valid || bytes.len() + entry.len() > MAX_METADATA_BYTES {
            return Err(Error::InvalidMetadata { key: key.to_owned() });
        }
        bytes.extend((entry.len() as u32).to_le_bytes());
        bytes.extend(entry.as_bytes());
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    Ok(bytes)
}
