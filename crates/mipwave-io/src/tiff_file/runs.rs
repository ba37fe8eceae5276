//! Strips, tiles and planes, decoded one chunk at a time into horizontal runs of texels.

use std::io::Read;

use mipwave_types::Extent;
use tiff::decoder::{ChunkType, DecodingResult, Limits};
use tiff::tags::{ByteOrder, CompressionMethod, Tag};

use super::file::TiffFile;
use super::lerc;
use crate::Error;
use crate::memory::check_available_memory;
use crate::source::Source;

/// A tile may be larger than a small image, but not by more than this many bytes.
const MAX_TILE_EXCESS_BYTES: usize = 64 << 20;
/// The value of `FillOrder` for least significant bit first.
const LSB_FIRST: u16 = 2;

/// `len` texels of row `y`, from column `x`.
pub(crate) struct Run<'a> {
    pub x: usize,
    pub y: usize,
    pub len: usize,
    /// Interleaved samples of at least one byte each, in native byte order. `None` where a sparse
    /// file omits the chunk.
    pub bytes: Option<&'a [u8]>,
}

/// The location and shape of an image's strips or tiles.
struct Chunks {
    offsets: Vec<u64>,
    byte_counts: Vec<u64>,
    /// The size of a chunk that the image's edge does not clip.
    extent: Extent,
    /// The bytes from one decoded row of a plane to the next.
    row_stride: usize,
    lerc_parameters: Vec<u16>,
}

impl<S: Source> TiffFile<S> {
    /// Visits every texel once. The caller has checked the extent against its limits.
    pub fn for_each_run(
        mut self,
        mut visit: impl FnMut(Run) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut limits = Limits::default();
        let image_len = self.decoder.image_buffer_layout()?.complete_len;
        limits.decoding_buffer_size = image_len.saturating_add(MAX_TILE_EXCESS_BYTES);
        limits.intermediate_buffer_size = limits.decoding_buffer_size.saturating_mul(2);
        self.decoder = self.decoder.with_limits(limits);

        let chunks = self.locate_chunks()?;
        let is_streamable = self.is_streamable();
        if !is_streamable {
            let row_count =
                chunks.extent.height.min(self.extent.height) as usize * self.plane_count;
            check_available_memory(
                self.extent,
                row_count.saturating_mul(chunks.row_stride) as u64,
            )?;
        }
        // As in libtiff, the bit order applies to the compressed bytes of every codec but JPEG.
        // No tag can be read after this.
        self.decoder.inner().reverse_bits = self.get_shorts(Tag::FillOrder) == [LSB_FIRST]
            && self.compression != CompressionMethod::ModernJPEG;

        let [width, height] = [self.extent.width, self.extent.height].map(|side| side as usize);
        let chunk_width = chunks.extent.width as usize;
        let chunk_height = chunks.extent.height as usize;
        let origins = (0..height)
            .step_by(chunk_height)
            .flat_map(|top| (0..width).step_by(chunk_width).map(move |left| (left, top)));
        let chunks_per_plane = chunks.offsets.len() / self.plane_count;
        let mut planes: Vec<_> =
            (0..self.plane_count).map(|_| DecodingResult::U8(Vec::new())).collect();
        let mut row = Vec::new();

        for (index, (left, top)) in origins.enumerate().take(chunks_per_plane) {
            let len = chunk_width.min(width - left);
            row.resize(len * self.band_count * self.sample_len(), 0);
            let is_stored = chunks.byte_counts[index] > 0;
            if is_streamable {
                self.decoder.goto_offset_u64(chunks.offsets[index])?;
            } else if is_stored {
                for (plane_index, plane) in planes.iter_mut().enumerate() {
                    self.read_chunk(&chunks, index + plane_index * chunks_per_plane, plane)?;
                }
            }
            for row_index in 0..chunk_height.min(height - top) {
                if is_stored && is_streamable {
                    self.read_uncompressed_row(&mut row)?;
                } else if is_stored {
                    self.interleave_row(&mut planes, row_index * chunks.row_stride, &mut row);
                }
                visit(Run { x: left, y: top + row_index, len, bytes: is_stored.then_some(&row) })?;
            }
        }
        Ok(())
    }

    /// The decoder has checked that there is one offset and one byte count for every chunk.
    fn locate_chunks(&mut self) -> Result<Chunks, Error> {
        let (offsets_tag, byte_counts_tag) = match self.decoder.get_chunk_type() {
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
            ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
        };
        let (width, height) = self.decoder.chunk_dimensions();
        let samples_per_row = width as usize * self.band_count / self.plane_count;
        Ok(Chunks {
            offsets: self.decoder.get_tag_u64_vec(offsets_tag)?,
            byte_counts: self.decoder.get_tag_u64_vec(byte_counts_tag)?,
            extent: Extent::new(width, height),
            row_stride: (samples_per_row * usize::from(self.bits_per_sample)).div_ceil(8),
            lerc_parameters: self.get_shorts(lerc::PARAMETERS_TAG),
        })
    }

    fn sample_len(&self) -> usize {
        self.bits_per_sample.div_ceil(8).into()
    }

    /// Whether the file's byte order differs from the machine's.
    fn is_byte_swapped(&self) -> bool {
        (self.decoder.byte_order() == ByteOrder::BigEndian) != cfg!(target_endian = "big")
    }

    /// Whether rows can be read straight from the file. Such a file is often a single strip, which
    /// would be a second copy of the image if it were decoded as a chunk.
    fn is_streamable(&mut self) -> bool {
        self.compression == CompressionMethod::None
            && matches!(self.get_shorts(Tag::Predictor)[..], [] | [1])
            && self.decoder.get_chunk_type() == ChunkType::Strip
            && self.plane_count == 1
            && self.bits_per_sample >= 8
    }

    fn read_chunk(
        &mut self,
        chunks: &Chunks,
        index: usize,
        plane: &mut DecodingResult,
    ) -> Result<(), Error> {
        if self.compression != lerc::COMPRESSION {
            // At the tile's full width, because `tiff` 0.11 can fail on valid LZW read row by row.
            return Ok(self.decoder.read_chunk_to_buffer(
                plane,
                index as u32,
                chunks.row_stride,
            )?);
        }
        // Tiles are padded to their full size, and the last strip is not.
        let mut extent = chunks.extent;
        if self.decoder.get_chunk_type() == ChunkType::Strip {
            extent.height = self.decoder.chunk_data_dimensions(index as u32).1;
        }
        let band_count = self.band_count / self.plane_count;
        let layout = lerc::ChunkLayout {
            extent,
            band_count,
            sample_len: self.sample_len(),
            is_byte_swapped: self.is_byte_swapped(),
        };
        self.decoder.goto_offset_u64(chunks.offsets[index])?;
        let source = self.decoder.inner().take(chunks.byte_counts[index]);
        *plane = DecodingResult::U8(lerc::decode_chunk(source, &chunks.lerc_parameters, &layout)?);
        Ok(())
    }

    fn read_uncompressed_row(&mut self, row: &mut [u8]) -> Result<(), Error> {
        self.decoder.inner().read_exact(row)?;
        if self.is_byte_swapped() {
            row.chunks_exact_mut(self.sample_len()).for_each(<[u8]>::reverse);
        }
        Ok(())
    }

    /// Fills `row` from byte `start` of each plane, unpacking samples of less than 8 bits.
    fn interleave_row(&self, planes: &mut [DecodingResult], start: usize, row: &mut [u8]) {
        let bits = usize::from(self.bits_per_sample);
        let sample_len = self.sample_len();
        for (plane_index, plane) in planes.iter_mut().enumerate() {
            let plane = plane.as_buffer(0);
            let stored = &plane.as_bytes()[start..];
            if bits < 8 {
                for (index, sample) in row.iter_mut().enumerate() {
                    *sample = stored[index * bits / 8] << (index * bits % 8) >> (8 - bits);
                }
            } else if self.plane_count == 1 {
                row.copy_from_slice(&stored[..row.len()]);
            } else {
                let band = row.chunks_exact_mut(sample_len).skip(plane_index);
                let samples = stored.chunks_exact(sample_len);
                for (target, sample) in band.step_by(self.plane_count).zip(samples) {
                    target.copy_from_slice(sample);
                }
            }
        }
    }
}
