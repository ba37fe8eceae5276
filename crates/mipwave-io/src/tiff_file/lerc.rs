//! Esri's LERC compression as libtiff stores it, which the `tiff` crate lacks.

use std::io::Read;

use lerc::SampleData;
use mipwave_types::Extent;
use tiff::tags::{CompressionMethod, Tag};

use crate::Error;
use crate::memory::check_available_memory;

pub(super) const COMPRESSION: CompressionMethod = CompressionMethod::Unknown(34887);
/// `LercParameters`: the LERC version, and the compression that is applied on top of it.
pub(super) const PARAMETERS_TAG: Tag = Tag::Unknown(50674);

/// The shape that a chunk's blob must have.
pub(super) struct ChunkLayout {
    pub extent: Extent,
    pub band_count: usize,
    pub sample_len: usize,
    /// libtiff swaps samples to the file's byte order before it compresses them.
    pub is_byte_swapped: bool,
}

/// Decodes the chunk in `source` to interleaved samples in native byte order.
pub(super) fn decode_chunk(
    source: impl Read,
    parameters: &[u16],
    layout: &ChunkLayout,
) -> Result<Vec<u8>, Error> {
    let texel_len = layout.band_count * layout.sample_len;
    let chunk_len = layout.extent.area().saturating_mul(texel_len as u64);
    // A blob is at most its samples stored raw, with a mask and a header.
    let max_blob_len = chunk_len.saturating_mul(2).saturating_add(4096);
    check_available_memory(layout.extent, max_blob_len.saturating_mul(2))?;
    let mut blob = Vec::new();
    open_blob(source, parameters)?.take(max_blob_len).read_to_end(&mut blob)?;

    let convert_error = |error| Error::invalid_data("LERC", error);
    let info = lerc::decode_info(&blob).map_err(convert_error)?;
    let found = Extent::new(info.width, info.height);
    let depth = info.depth as usize;
    // libtiff stores 8-bit alpha that is only 0 or 255 as the blob's validity mask.
    let is_mask_alpha = layout.sample_len == 1 && depth > 0 && depth + 1 == layout.band_count;
    if found != layout.extent || info.bands != 1 || (depth != layout.band_count && !is_mask_alpha) {
        let expected = format!("{} x {}", layout.extent, layout.band_count);
        let reason = format_args!("a chunk is {found} x {depth} x {}, not {expected}", info.bands);
        return Err(Error::invalid_data("LERC", reason));
    }

    let image = lerc::decode(&blob).map_err(convert_error)?;
    let (samples, invalid_sample): (&[u8], &[u8]) = match &image.data {
        SampleData::I8(samples) => (bytemuck::cast_slice(samples), &[0]),
        SampleData::U8(samples) => (samples, &[0]),
        SampleData::I16(samples) => (bytemuck::cast_slice(samples), &[0; 2]),
        SampleData::U16(samples) => (bytemuck::cast_slice(samples), &[0; 2]),
        SampleData::I32(samples) => (bytemuck::cast_slice(samples), &[0; 4]),
        SampleData::U32(samples) => (bytemuck::cast_slice(samples), &[0; 4]),
        SampleData::F32(samples) => (bytemuck::cast_slice(samples), &f32::NAN.to_ne_bytes()),
        SampleData::F64(samples) => (bytemuck::cast_slice(samples), &f64::NAN.to_ne_bytes()),
    };
    if invalid_sample.len() != layout.sample_len {
        let reason = format_args!("its {:?} samples contradict the TIFF tags", info.data_type);
        return Err(Error::invalid_data("LERC", reason));
    }
    let invalid_texel = invalid_sample.repeat(depth);
    let mut chunk = Vec::with_capacity(chunk_len as usize);
    for (index, texel) in samples.chunks_exact(invalid_texel.len()).enumerate() {
        let is_valid = image.mask().is_none_or(|mask| mask.is_valid(index));
        let start = chunk.len();
        chunk.extend_from_slice(if is_valid { texel } else { &invalid_texel });
        if is_valid && layout.is_byte_swapped {
            chunk[start..].chunks_exact_mut(layout.sample_len).for_each(<[u8]>::reverse);
        }
        if is_mask_alpha {
            chunk.push(if is_valid { u8::MAX } else { 0 });
        }
    }
    Ok(chunk)
}

/// Undoes the compression that `parameters` says is applied on top of LERC.
fn open_blob<'a>(source: impl Read + 'a, parameters: &[u16]) -> Result<Box<dyn Read + 'a>, Error> {
    match parameters.get(1) {
        None | Some(0) => Ok(Box::new(source)),
        Some(1) => Ok(Box::new(flate2::read::ZlibDecoder::new(source))),
        #[cfg(feature = "zstd")]
        Some(2) => Ok(Box::new(zstd::Decoder::new(source)?)),
        Some(method) => {
            let reason = format_args!("additional compression {method} is not supported");
            Err(Error::invalid_data("LERC", reason))
        }
    }
}
