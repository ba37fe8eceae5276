//! Computes the input range and the peak memory of a texture's jobs.

use mipwave_container::Chunk;
use mipwave_texture::{Decoder, Scratch};

use super::chain::{MipChain, SMALL_LEVEL_TEXELS};
use super::decoder::{ImageDecoder, ImageSettings, first_upload_level};
use super::images::{ResidentImages, group_levels};
use crate::scheduler::{Goal, Plan, PlanContext};
use crate::{Extent, MipLevel, Residency, Texture};

/// The output that a worker decodes in one task.
const WORKER_BATCH_BYTES: usize = 1 << 20;
/// The smallest size of a chunk's entry in a file's index.
const MIN_INDEX_ENTRY_BYTES: usize = 5;
/// An upper bound of a parsed header's heap memory, without its index.
const MAX_METADATA_BYTES: usize = 1024;

/// Plans a job that reads and parses the first `prefix_bytes` of a file.
pub fn plan_header_job(prefix_bytes: usize) -> Plan<ImageSettings> {
    let index_bytes =
        prefix_bytes.div_ceil(MIN_INDEX_ENTRY_BYTES).saturating_mul(size_of::<Chunk>());
    Plan {
        goal: Goal::Header,
        input_range: 0..prefix_bytes as u64,
        max_chunk_bytes: prefix_bytes as u64,
        heap_bytes: index_bytes.saturating_add(size_of::<Texture>() + MAX_METADATA_BYTES),
        scratch_bytes: 0,
        uses_worker: false,
        resumes_decoder: false,
    }
}

/// Plans a job that decodes `image`, and reads ahead up to the end of `read_ahead_level`.
pub fn plan_image_job(
    chain: &MipChain,
    resident: Option<&ResidentImages>,
    image: Residency,
    read_ahead_level: MipLevel,
    context: &PlanContext<ImageDecoder>,
) -> Plan<ImageSettings> {
    let texture = &*chain.texture;
    let kept_level = resident
        .map(|resident| resident.shown)
        .filter(|shown| shown.format == image.format && shown.first_level > image.first_level)
        .map(|shown| shown.first_level);
    let resumed_level = context
        .previous_decoder
        .and_then(ImageDecoder::next_level)
        .filter(|&level| level >= first_upload_level(image, kept_level));
    let start_level = resumed_level.unwrap_or(image.last_level());

    let uses_worker = context.has_workers && image.extent().area() > SMALL_LEVEL_TEXELS;
    let mut staging_bytes = if uses_worker { WORKER_BATCH_BYTES.min(image.bytes()) } else { 0 };
    let mut max_chunk_bytes = 0;
    let mut decoder_bytes = 0;
    let mut strip_scratch_bytes = 0;
    for level in image.levels().take_while(|&level| level <= start_level) {
        for chunk in level_chunks(texture, level) {
            max_chunk_bytes = max_chunk_bytes.max(chunk.range().end - chunk.range().start);
        }
        staging_bytes = staging_bytes.max(max_strip_bytes(texture, image, level));
        // The decoder holds the samples of the current level and of its parent.
        let parent_bytes = Decoder::required_memory(texture, MipLevel(level.0 + 1));
        let level_bytes = Decoder::required_memory(texture, level);
        decoder_bytes = decoder_bytes.max(level_bytes.saturating_add(parent_bytes));
        strip_scratch_bytes =
            strip_scratch_bytes.max(Scratch::required_memory(texture, level, image.format));
    }

    let copies_texels = resident.is_none() && chain.needs_mip_tail_copy(image);
    let copy_bytes = if copies_texels { image.bytes() } else { 0 };
    let group = match resident {
        Some(resident) => resident.finest_group(image),
        None => group_levels(image, None, image.bytes()),
    };
    let settings = ImageSettings {
        texture: chain.texture.clone(),
        image,
        kept_level,
        staging_bytes,
        copies_texels,
    };
    let start_offset = level_chunks(texture, start_level)[0].range().start;
    let end_offset = texture.header().prefix_len(read_ahead_level).unwrap_or(start_offset);
    Plan {
        goal: Goal::Levels { group, settings },
        input_range: start_offset..end_offset,
        max_chunk_bytes,
        heap_bytes: decoder_bytes.saturating_add(staging_bytes).saturating_add(copy_bytes),
        // The scratch holds the buffers of earlier strips while the next one adds its own.
        scratch_bytes: 2 * strip_scratch_bytes,
        uses_worker,
        resumes_decoder: resumed_level.is_some(),
    }
}

/// The chunks of `level`, one for each strip. [`Texture::parse`] has verified their number.
fn level_chunks(texture: &Texture, level: MipLevel) -> &[Chunk] {
    texture.header().chunks(level).unwrap_or_default()
}

/// An upper bound of the decoded size of a strip of `level`.
fn max_strip_bytes(texture: &Texture, image: Residency, level: MipLevel) -> usize {
    let extent = image.base_extent.mip(level);
    // All strips but the last have the same height, and together they are shorter than the level.
    let full_strip_count = level_chunks(texture, level).len().saturating_sub(1) as u32;
    image.format.image_bytes(Extent { height: extent.height / full_strip_count.max(1), ..extent })
}
