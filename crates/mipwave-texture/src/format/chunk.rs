//! The parts of a strip's chunk.

use mipwave_container::Reader;

use super::level_params::LevelParams;
use crate::error::StripError;

/// A part that the level does not have is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChunkParts<Bytes> {
    pub coefficients: Bytes,
    pub corrections: Bytes,
    pub modes: Bytes,
    pub fills: Bytes,
}

impl LevelParams {
    /// Whether the level has each part, in the order of a chunk.
    fn list_parts(&self) -> [bool; 4] {
        [true, self.correction.is_some(), self.fine_steps.is_some(), self.max_fill_count > 0]
    }

    /// Each part but the last is length-prefixed.
    pub fn split_chunk<'a>(&self, chunk: &'a [u8]) -> Result<ChunkParts<&'a [u8]>, StripError> {
        let mut parts: [&[u8]; 4] = [&[]; 4];
        let mut reader = Reader::new(chunk);
        let mut present =
            parts.iter_mut().zip(self.list_parts()).filter(|&(_, is_present)| is_present);
        let last = present.next_back();
        for (part, _) in present {
            *part = reader
                .read_length_prefixed()
                .ok_or(StripError::InvalidSectionLength { strip_len: chunk.len() })?;
        }
        if let Some((part, _)) = last {
            *part = reader.remaining();
        }
        let [coefficients, corrections, modes, fills] = parts;
        Ok(ChunkParts { coefficients, corrections, modes, fills })
    }

    /// The inverse of [`split_chunk`](Self::split_chunk).
    #[cfg(feature = "encoder")]
    pub fn join_chunk(&self, parts: &ChunkParts<Vec<u8>>) -> Vec<u8> {
        let ChunkParts { coefficients, corrections, modes, fills } = parts;
        let parts = [coefficients, corrections, modes, fills].into_iter().zip(self.list_parts());
        let mut present = parts.filter(|&(_, is_present)| is_present).peekable();
        let mut chunk = Vec::new();
        while let Some((part, _)) = present.next() {
            if present.peek().is_some() {
                mipwave_container::put_varint(&mut chunk, part.len() as u32);
            }
            chunk.extend_from_slice(part);
        }
        chunk
    }

    #[cfg(feature = "encoder")]
    pub fn join_chunks(&self, strips: &[ChunkParts<Vec<u8>>]) -> Vec<Vec<u8>> {
        strips.iter().map(|parts| self.join_chunk(parts)).collect()
    }
}
