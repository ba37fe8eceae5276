//! The storage method that writes each level's GPU blocks to the file unchanged.

use mipwave_container::Header;

use crate::decoder::Decoder;
use crate::dense::{self, FormatTables};
use crate::format::Block;
use crate::{Error, Format, Layout, MipLevel, classic};

/// The byte length of each chunk of a level but the last: 65536 blocks.
const CHUNK_LEN: usize = 1 << 20;

pub(super) fn split_into_chunks(blocks: &[Block]) -> Vec<&[u8]> {
    blocks.as_flattened().chunks(CHUNK_LEN).collect()
}

/// Checks that `header` lists exactly the chunks that the blocks of `layout` fill.
pub(super) fn check_chunk_sizes(header: &Header, layout: &Layout) -> Result<(), Error> {
    if header.level_count() != layout.level_count() {
        let value = header.level_count().into();
        return Err(Error::InvalidMetadata { field: "level count", value });
    }
    for level in (0..layout.level_count()).map(MipLevel) {
        let block_count = layout.level(level)?.grid.area();
        let byte_count = block_count * size_of::<Block>() as u64;
        let starts = (0..byte_count).step_by(CHUNK_LEN);
        let expected = starts.map(|start| (byte_count - start).min(CHUNK_LEN as u64));
        let ranges = header.chunks(level)?.iter().map(|chunk| chunk.range());
        if !ranges.map(|range| range.end - range.start).eq(expected) {
            return Err(Error::ChunkSizeMismatch { level, block_count });
        }
    }
    Ok(())
}

/// Borrows the blocks of `level` from `prefix`, after verifying its checksums and every block.
pub(super) fn read_level<'a>(
    header: &Header,
    prefix: &'a [u8],
    level: MipLevel,
    decoder: &Decoder,
) -> Result<&'a [Block], Error> {
    let chunks = header.chunks(level)?;
    // Start with the last chunk, so that `NeedMoreBytes` counts every missing byte.
    for chunk in chunks.iter().rev() {
        chunk.read(prefix)?;
    }
    let byte_range = chunks[0].range().start as usize..header.prefix_len(level)? as usize;
    let blocks = prefix[byte_range].as_chunks().0;
    let format = decoder.format;
    let invalid_index = if format == Format::Classic {
        blocks.iter().position(|block| !classic::is_valid_block(block))
    } else {
        let tables = FormatTables::for_format(format);
        blocks.iter().position(|block| !dense::header::is_valid_block(tables, decoder.sea, block))
    };
    invalid_index.map_or(Ok(blocks), |index| Err(Error::CorruptBlock { format, level, index }))
}
