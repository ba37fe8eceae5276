//! One-call decoding of a section into a slice.

use fearless_simd::{Level, dispatch};

use super::reader::SectionReader;
use super::symbols::SymbolBuffers;
use crate::block::{BLOCK_LEN, ScanOrder};
use crate::error::Error;

/// Decodes a `section` that `encode` made from `values.len()` values.
///
/// # Errors
/// If `section` is invalid, or has a block past the end of `values`.
///
/// # Panics
/// If `values` spans more than [`MAX_BLOCK_COUNT`](crate::MAX_BLOCK_COUNT) blocks.
pub fn decode(section: &[u8], values: &mut [i16]) -> Result<(), Error> {
    decode_with(Level::new(), section, values, &mut SymbolBuffers::default())
}

/// [`decode`], with a choice of instruction set and with reusable `buffers`.
///
/// # Errors
/// As for [`decode`].
///
/// # Panics
/// As for [`decode`].
pub fn decode_with(
    level: Level,
    section: &[u8],
    values: &mut [i16],
    buffers: &mut SymbolBuffers,
) -> Result<(), Error> {
    let block_count = values.len().div_ceil(BLOCK_LEN);
    values.fill(0);
    dispatch!(level, simd => {
        let mut reader = SectionReader::new(simd, section, block_count, buffers)?;
        reader.read_blocks(block_count, #[inline(always)] |position, block| {
            let block = block.unpack(simd, ScanOrder::ZOrder)?;
            let output = &mut values[position as usize * BLOCK_LEN..];
            let len = output.len().min(BLOCK_LEN);
            output[..len].copy_from_slice(&(*block)[..len]);
            Ok(())
        })?;
        reader.finish()
    })
}
