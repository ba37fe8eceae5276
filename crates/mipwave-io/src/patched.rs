//! A view of a file with some bytes replaced, to adapt it to a decoder that would misread it.

use std::io::{self, Read, Seek, SeekFrom};

/// An offset in the file, and the bytes that are read there in place of the file's own.
pub(crate) type Patch = (u64, Vec<u8>);

pub(crate) struct Patched<S> {
    source: S,
    position: u64,
    patches: Vec<Patch>,
    /// Whether every byte is read with its bits in reverse order.
    pub reverse_bits: bool,
}

impl<S: Seek> Patched<S> {
    /// Rewinds `source` and wraps it.
    pub fn new(mut source: S, patches: Vec<Patch>) -> io::Result<Self> {
        source.rewind()?;
        Ok(Self { source, position: 0, patches, reverse_bits: false })
    }
}

impl<S: Read> Read for Patched<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        let span = self.position..self.position + len as u64;
        for (start, bytes) in &self.patches {
            for (offset, &byte) in (*start..).zip(bytes).filter(|(offset, _)| span.contains(offset))
            {
                buffer[(offset - span.start) as usize] = byte;
            }
        }
        if self.reverse_bits {
            buffer[..len].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
        self.position = span.end;
        Ok(len)
    }
}

impl<S: Seek> Seek for Patched<S> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position = self.source.seek(target)?;
        Ok(self.position)
    }
}
