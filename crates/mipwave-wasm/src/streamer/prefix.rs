//! The downloaded start of a file, which the cache polls.

use std::io::{self, ErrorKind, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mipwave::stream::{ReadAt, Source};

#[derive(Default)]
pub struct Prefix {
    pub bytes: Vec<u8>,
    /// Whether `bytes` is the whole file.
    pub is_complete: bool,
    /// Whether a read has found no bytes since this was last cleared.
    pub has_missed: bool,
}

impl Prefix {
    /// Frees the bytes from `length` on, unless the file came whole, as it then would again.
    pub fn truncate(&mut self, length: usize) {
        if !self.is_complete {
            self.bytes.truncate(length);
            self.bytes.shrink_to_fit();
        }
    }
}

/// A [`Prefix`] that the streamer appends to and the cache reads.
#[derive(Clone, Default)]
pub struct SharedPrefix(Arc<Mutex<Prefix>>);

impl SharedPrefix {
    pub fn lock(&self) -> MutexGuard<'_, Prefix> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn to_source(&self) -> Source {
        Source::polled(self.clone())
    }
}

impl ReadAt for SharedPrefix {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut prefix = self.lock();
        let start = usize::try_from(offset).unwrap_or(usize::MAX);
        let mut available = prefix.bytes.get(start..).unwrap_or_default();
        if available.is_empty() && !prefix.is_complete {
            prefix.has_missed = true;
            return Err(ErrorKind::WouldBlock.into());
        }
        available.read(buffer)
    }
}
