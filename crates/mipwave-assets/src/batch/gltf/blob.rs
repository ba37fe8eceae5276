//! Binary data of a model. It stays in its file until a job needs it, so that a build's memory does
//! not grow with the number of models.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// A byte range of a file, or of a decoded `data:` URI.
#[derive(Clone, Debug, PartialEq)]
pub struct Blob {
    storage: Storage,
    range: Range<u64>,
}

#[derive(Clone, Debug, PartialEq)]
enum Storage {
    File(Arc<Path>),
    Memory(Arc<[u8]>),
}

impl Blob {
    pub fn from_file(path: &Path) -> io::Result<Self> {
        Ok(Self { range: 0..path.metadata()?.len(), storage: Storage::File(path.into()) })
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len() as u64, storage: Storage::Memory(bytes.into()) }
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// The `len` bytes at `offset`, or `None` if they extend past the end.
    pub fn slice(&self, offset: u64, len: u64) -> Option<Self> {
        let start = self.range.start.checked_add(offset)?;
        let end = start.checked_add(len).filter(|&end| end <= self.range.end)?;
        Some(Self { storage: self.storage.clone(), range: start..end })
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        concatenate(std::slice::from_ref(self))
    }

    fn read_into(&self, bytes: &mut [u8]) -> io::Result<()> {
        match &self.storage {
            Storage::File(path) => {
                let mut file = File::open(path)?;
                file.seek(SeekFrom::Start(self.range.start))?;
                file.read_exact(bytes)
            }
            Storage::Memory(memory) => (&memory[self.range.start as usize..]).read_exact(bytes),
        }
    }
}

/// Reads `blobs` end to end.
pub fn concatenate(blobs: &[Blob]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(blobs.iter().map(Blob::len).sum::<u64>() as usize)?;
    for blob in blobs {
        let start = bytes.len();
        bytes.resize(start + blob.len() as usize, 0);
        blob.read_into(&mut bytes[start..])?;
    }
    Ok(bytes)
}
