//! A sliding window over a file.

use std::io::{self, ErrorKind};
use std::mem;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Source};

#[derive(Debug, Default)]
pub struct ReadBuffer {
    bytes: Vec<u8>,
    /// The file offsets of the valid data, which is at the start of `bytes`.
    buffered_range: Range<u64>,
    /// The file offset at which reading stops.
    end_offset: u64,
    /// The error of the read at `buffered_range.end`. It matters only if those bytes are needed.
    error: Option<Error>,
    bytes_read: u64,
}

impl ReadBuffer {
    pub fn capacity(&self) -> usize {
        self.bytes.len()
    }

    pub fn end_offset(&self) -> u64 {
        self.end_offset
    }

    /// The buffered bytes from the file offset `offset` on.
    pub fn bytes_from(&self, offset: u64) -> &[u8] {
        &self.bytes[self.index_range_from(offset)]
    }

    /// The file's bytes in `range`, if all of them are buffered.
    pub fn get(&self, range: &Range<u64>) -> Option<&[u8]> {
        self.bytes_from(range.start).get(..(range.end - range.start) as usize)
    }

    /// Prepares to read `range` through a buffer of at least `capacity` bytes.
    pub fn set_range(&mut self, range: Range<u64>, capacity: usize) {
        if capacity > self.capacity() {
            self.bytes.reserve_exact(capacity - self.capacity());
            self.bytes.resize(capacity, 0);
        }
        self.end_offset = range.end;
        if !self.is_contiguous_with(range.start) {
            self.seek(range.start);
        }
    }

    /// Moves the start of the buffer to `offset`, and keeps the buffered bytes that follow it.
    pub fn seek(&mut self, offset: u64) {
        if !self.is_contiguous_with(offset) {
            self.error = None;
        }
        let kept = self.index_range_from(offset);
        self.buffered_range = offset..offset + kept.len() as u64;
        self.bytes.copy_within(kept, 0);
    }

    /// Calls `source`'s reader once, and returns whether that gave bytes or an error.
    pub fn read_from(&mut self, source: &Source) -> bool {
        let Range { start, end: offset } = self.buffered_range;
        let start_index = (offset - start) as usize;
        let end_index = self.end_offset.saturating_sub(start).min(self.capacity() as u64) as usize;
        if start_index >= end_index || self.error.is_some() {
            return false;
        }
        let unfilled = &mut self.bytes[start_index..end_index];
        let result = catch_unwind(AssertUnwindSafe(|| source.reader.read_at(offset, unfilled)))
            .unwrap_or_else(|_| Err(io::Error::other("the reader panicked")));
        match result {
            Ok(0) => self.error = Some(Error::Truncated { offset }),
            Ok(byte_count) => {
                let byte_count = byte_count.min(unfilled.len()) as u64;
                self.buffered_range.end += byte_count;
                self.bytes_read += byte_count;
            }
            Err(cause) => match cause.kind() {
                ErrorKind::WouldBlock | ErrorKind::Interrupted => return false,
                _ => self.error = Some(Error::Read { offset, cause }),
            },
        }
        true
    }

    pub fn take_error(&mut self) -> Option<Error> {
        self.error.take()
    }

    /// Returns the number of bytes read since the previous call.
    pub fn take_bytes_read(&mut self) -> u64 {
        mem::take(&mut self.bytes_read)
    }

    fn is_contiguous_with(&self, offset: u64) -> bool {
        (self.buffered_range.start..=self.buffered_range.end).contains(&offset)
    }

    fn index_range_from(&self, offset: u64) -> Range<usize> {
        let Range { start, end } = self.buffered_range;
        if self.is_contiguous_with(offset) {
            (offset - start) as usize..(end - start) as usize
        } else {
            0..0
        }
    }
}
