//! One-call encoding of a slice as a section.

use fearless_simd::Level;

use super::run_writer::TablePolicy;
use super::writer::SectionWriter;
use crate::block::{BLOCK_HEIGHT, BLOCK_LEN, BLOCK_WIDTH, MAX_BLOCK_COUNT, ScanOrder};

/// Encodes `values` as one section, with each 32 consecutive values as a block.
///
/// # Panics
/// If `values` spans more than [`MAX_BLOCK_COUNT`] blocks.
pub fn encode(values: &[i16]) -> Vec<u8> {
    assert!(
        values.len() <= MAX_BLOCK_COUNT * BLOCK_LEN,
        "a section cannot hold {} values",
        values.len()
    );
    let mut writer = SectionWriter::new(Level::new());
    for (position, chunk) in values.chunks(BLOCK_LEN).enumerate() {
        if chunk.iter().any(|&value| value != 0) {
            let mut lines = [[0; BLOCK_WIDTH]; BLOCK_HEIGHT];
            lines.as_flattened_mut()[..chunk.len()].copy_from_slice(chunk);
            let block = ScanOrder::ZOrder.scan(&lines);
            let class = writer.rate_model().select_class(&block).class;
            writer.push(position, &block, class, ScanOrder::ZOrder);
        }
    }
    writer.finish(TablePolicy::FastDecoding)
}
