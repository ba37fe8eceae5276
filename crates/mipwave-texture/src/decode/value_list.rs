//! Decodes the value lists that hold a strip's block modes and fills.

use fearless_simd::Level;
use mipwave_coefficients::{BLOCK_LEN, SymbolBuffers, decode_with};
use mipwave_container::Reader;

use crate::buffer::reuse_buffer;
use crate::error::StripError;

/// Reusable memory for one list.
#[derive(Clone, Debug, Default)]
pub struct ValueListBuffers {
    symbols: SymbolBuffers,
    values: Vec<i16>,
}

impl ValueListBuffers {
    /// The most heap memory that a list of `max_len` values needs.
    pub fn required_memory(max_len: usize) -> usize {
        SymbolBuffers::required_memory(max_len.div_ceil(BLOCK_LEN)) + max_len * size_of::<i16>()
    }

    pub fn heap_bytes(&self) -> usize {
        self.symbols.heap_bytes() + size_of_val(&self.values[..])
    }

    /// The values in `bytes`, which are empty or hold a count and a section. `list` names them.
    pub fn decode(
        &mut self,
        simd: Level,
        list: &'static str,
        bytes: &[u8],
        max_len: usize,
    ) -> Result<&[i16], StripError> {
        if bytes.is_empty() {
            return Ok(&[]);
        }
        let mut reader = Reader::new(bytes);
        let len = reader.read_varint().map(|len| len as usize).filter(|&len| len <= max_len);
        let len = len.ok_or(StripError::InvalidListLength { list, max_len })?;
        let values = reuse_buffer(&mut self.values, len)?;
        decode_with(simd, reader.remaining(), values, &mut self.symbols)?;
        Ok(values)
    }
}
