//! Decodes the strips of one GPU image, and divides their rows into uploads.

use std::sync::Arc;

use mipwave_texture::{Decoder, Scratch, Strip, Target};

use crate::scheduler::{Chunk, ChunkDecoder};
use crate::{Error, Extent, MipLevel, Residency, Texture, Upload};

/// The size limit of one upload. It equals a strip of RGBA8, and exceeds any row.
const MAX_UPLOAD_BYTES: usize = 256 << 10;

/// The parameters of an [`ImageDecoder`].
#[derive(Debug)]
pub struct ImageSettings {
    pub texture: Arc<Texture>,
    pub image: Residency,
    /// The finest level that the GPU copies from the shown image, so that it needs no upload.
    pub kept_level: Option<MipLevel>,
    /// At least the decoded size of the largest strip.
    pub staging_bytes: usize,
    /// Whether to keep a copy of all uploads.
    pub copies_texels: bool,
}

/// The coarsest level of `image` to upload. Coarser ones are decoded only to predict it.
pub fn first_upload_level(image: Residency, kept_level: Option<MipLevel>) -> MipLevel {
    kept_level.and_then(MipLevel::finer).unwrap_or(image.last_level())
}

#[derive(Debug)]
pub struct ImageDecoder {
    decoder: Decoder,
    pub image: Residency,
    pub kept_level: Option<MipLevel>,
    /// Decoded rows, which may span several levels. It never grows beyond its initial capacity.
    staging_buffer: Vec<u8>,
    /// The index in `staging_buffer`, the level and the texel row at which the next upload starts.
    upload_index: usize,
    upload_level: MipLevel,
    upload_row: u32,
    /// All uploads so far, if the settings have `copies_texels`.
    texel_copy: Option<Vec<u8>>,
}

impl ImageDecoder {
    pub fn new(settings: ImageSettings, previous: Option<Self>) -> Self {
        let ImageSettings { texture, image, kept_level, staging_bytes, copies_texels } = settings;
        Self {
            decoder: previous
                .map_or_else(|| Decoder::for_texture(texture), |previous| previous.decoder),
            image,
            kept_level,
            staging_buffer: Vec::with_capacity(staging_bytes),
            upload_index: 0,
            upload_level: first_upload_level(image, kept_level),
            upload_row: 0,
            texel_copy: copies_texels.then(|| Vec::with_capacity(image.bytes())),
        }
    }

    /// The level that a resumed job would decode first, or `None` after mip 0.
    pub fn next_level(&self) -> Option<MipLevel> {
        self.decoder.next_level()
    }

    /// Takes staged rows of one level: at least one row of blocks, and otherwise up to `max_bytes`.
    pub fn take_upload(&mut self, max_bytes: usize) -> Upload<'_> {
        let level = self.upload_level;
        let height = self.image.base_extent.mip(level).height;
        let block_height = self.image.format.block_dimension();
        let row_bytes = self.image.row_bytes(level);

        let available_bytes = self.staged_bytes().min(max_bytes).min(MAX_UPLOAD_BYTES);
        let remaining_block_rows = (height - self.upload_row).div_ceil(block_height);
        let block_rows = ((available_bytes / row_bytes) as u32).clamp(1, remaining_block_rows);
        let rows = self.upload_row..height.min(self.upload_row + block_rows * block_height);
        let bytes = &self.staging_buffer[self.upload_index..][..block_rows as usize * row_bytes];

        self.upload_index += bytes.len();
        (self.upload_level, self.upload_row) = match level.finer() {
            Some(finer_level) if rows.end == height => (finer_level, 0),
            _ => (level, rows.end),
        };
        if let Some(texel_copy) = &mut self.texel_copy {
            texel_copy.extend_from_slice(bytes);
        }
        Upload { image: self.image, level, rows, bytes }
    }

    /// Frees the staging buffer after the last upload, and returns the copy of the texels, if any.
    pub fn finish_uploads(&mut self) -> Vec<u8> {
        self.staging_buffer = Vec::new();
        self.upload_index = 0;
        self.texel_copy.take().unwrap_or_default()
    }

    fn staged_bytes(&self) -> usize {
        self.staging_buffer.len() - self.upload_index
    }

    fn next_strip(&self) -> Option<Strip> {
        self.decoder.next_strip().filter(|strip| strip.level >= self.image.first_level)
    }

    fn strip_extent(&self, strip: &Strip) -> Extent {
        let height = strip.rows.end - strip.rows.start;
        Extent { height, ..self.image.base_extent.mip(strip.level) }
    }

    /// The size of `strip` in the staging buffer, or `None` if its level is not uploaded.
    fn output_bytes(&self, strip: &Strip) -> Option<usize> {
        let is_uploaded = strip.level <= first_upload_level(self.image, self.kept_level);
        is_uploaded.then(|| self.image.format.image_bytes(self.strip_extent(strip)))
    }
}

impl ChunkDecoder for ImageDecoder {
    type Scratch = Scratch;

    fn next_chunk(&self) -> Option<Chunk> {
        self.next_strip().map(|strip| Chunk { level: strip.level, byte_range: strip.bytes })
    }

    fn has_output_space(&self) -> bool {
        let free_bytes = self.staging_buffer.capacity() - self.staging_buffer.len();
        self.staged_bytes() == 0
            || self.next_strip().and_then(|strip| self.output_bytes(&strip)) <= Some(free_bytes)
    }

    fn decode_chunk(
        &mut self,
        input: &[u8],
        scratch: &mut Scratch,
        max_scratch_bytes: usize,
    ) -> Result<u64, Error> {
        let Some(strip) = self.next_strip() else { return Ok(0) };
        let format = self.image.format;
        if self.staged_bytes() == 0 {
            self.staging_buffer.clear();
            self.upload_index = 0;
        }
        let scratch_growth = Scratch::required_memory(self.decoder.texture(), strip.level, format);
        if scratch.heap_bytes() + scratch_growth > max_scratch_bytes {
            *scratch = Scratch::default();
        }
        let start_index = self.staging_buffer.len();
        let output_bytes = self.output_bytes(&strip);
        self.staging_buffer.resize(start_index + output_bytes.unwrap_or(0), 0);
        let output = &mut self.staging_buffer[start_index..];
        let target = output_bytes.map(|_| Target::new(output, format));
        self.decoder.decode_strip(input, target, scratch)?;
        Ok(self.strip_extent(&strip).area())
    }

    fn min_upload_bytes(&self) -> Option<usize> {
        (self.staged_bytes() > 0).then(|| self.image.row_bytes(self.upload_level))
    }

    fn heap_bytes(&self) -> usize {
        let copy_bytes = self.texel_copy.as_ref().map_or(0, Vec::capacity);
        self.decoder.heap_bytes() + self.staging_buffer.capacity() + copy_bytes
    }

    fn free_incrementally(&mut self, max_bytes: usize) -> bool {
        self.decoder.free_incrementally(max_bytes)
    }

    fn cancel(&mut self) {
        self.finish_uploads();
        self.decoder.cancel();
    }
}
