//! One checksummed piece of a level.

use std::ops::Range;

use crate::checksum::crc32;
use crate::{Error, MipLevel};

/// Where a piece of a level lies in the file, and its checksum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chunk {
    pub(crate) level: MipLevel,
    pub(crate) offset: u64,
    pub(crate) len: u32,
    pub(crate) checksum: u32,
}

impl Chunk {
    /// The chunk's bytes, counted from the start of the file.
    pub fn range(&self) -> Range<u64> {
        self.offset..self.offset + u64::from(self.len)
    }

    /// The verified chunk, out of the file or a prefix of it.
    pub fn read<'a>(&self, prefix: &'a [u8]) -> Result<&'a [u8], Error> {
        match self.range().end.saturating_sub(prefix.len() as u64) {
            0 => self.verify(&prefix[self.offset as usize..]),
            missing => Err(Error::NeedMoreBytes { missing }),
        }
    }

    /// The verified chunk, out of bytes that were read from the start of its [range](Self::range).
    pub fn verify<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], Error> {
        let Some(bytes) = bytes.get(..self.len as usize) else {
            return Err(Error::NeedMoreBytes { missing: u64::from(self.len) - bytes.len() as u64 });
        };
        if crc32(bytes) != self.checksum {
            return Err(Error::CorruptChunk { level: self.level, offset: self.offset });
        }
        Ok(bytes)
    }
}
