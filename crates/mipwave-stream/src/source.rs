//! The sources of a texture's bytes.

use std::sync::Arc;
use std::{fmt, io};

/// The preferred size of a read from a source with latency.
const READ_AHEAD_BYTES: u64 = 256 << 10;

/// Reads a file by range. It is implemented for closures with the signature of `read_at`.
pub trait ReadAt: Send + Sync + 'static {
    /// Fills the start of `buffer` from the file offset `offset`, and returns the number of bytes.
    ///
    /// Short reads are allowed, and zero means the end of the file.
    ///
    /// # Errors
    ///
    /// After [`WouldBlock`](io::ErrorKind::WouldBlock) or
    /// [`Interrupted`](io::ErrorKind::Interrupted), a later update reads again. Any other error
    /// stops the texture from loading.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
}

impl<F: Fn(u64, &mut [u8]) -> io::Result<usize> + Send + Sync + 'static> ReadAt for F {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self(offset, buffer)
    }
}

/// The bytes of one `.mwt` file. Clones share the reader.
#[derive(Clone)]
pub struct Source {
    pub(crate) reader: Arc<dyn ReadAt>,
    pub(crate) is_blocking: bool,
    pub(crate) read_ahead_bytes: u64,
}

impl Source {
    /// A whole file in memory. It does not count against the memory budget.
    pub fn bytes(file: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let read = move |offset: u64, buffer: &mut [u8]| {
            let start = usize::try_from(offset).unwrap_or(usize::MAX);
            io::Read::read(&mut file.as_ref().get(start..).unwrap_or_default(), buffer)
        };
        Self { read_ahead_bytes: 0, ..Self::polled(read) }
    }

    /// A file on disk, read by range on the cache's reader threads. It is open only during a read.
    #[cfg(feature = "threads")]
    pub fn file(path: impl AsRef<std::path::Path>) -> Self {
        let path = path.as_ref().to_owned();
        Self::blocking(move |offset, buffer: &mut [u8]| {
            let mut file = std::fs::File::open(&path)?;
            io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
            io::Read::read(&mut file, buffer)
        })
    }

    /// A reader that may block, as it runs on the cache's reader threads.
    #[cfg(feature = "threads")]
    pub fn blocking(reader: impl ReadAt) -> Self {
        Self { is_blocking: true, ..Self::polled(reader) }
    }

    /// A reader that the update itself calls, for engines with their own asynchronous reads.
    ///
    /// It must not block: it starts fetching the range, and returns
    /// [`WouldBlock`](io::ErrorKind::WouldBlock) until some of it is available.
    ///
    /// ```
    /// use std::io::{ErrorKind, Read};
    /// use std::sync::{Arc, OnceLock};
    ///
    /// // Another thread sets this when the file has arrived.
    /// let download = Arc::new(OnceLock::<Vec<u8>>::new());
    /// let source = mipwave_stream::Source::polled(move |offset: u64, buffer: &mut [u8]| {
    ///     let file = download.get().ok_or(ErrorKind::WouldBlock)?;
    ///     file.get(offset as usize..).unwrap_or_default().read(buffer)
    /// });
    /// ```
    pub fn polled(reader: impl ReadAt) -> Self {
        Self { reader: Arc::new(reader), is_blocking: false, read_ahead_bytes: READ_AHEAD_BYTES }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("is_blocking", &self.is_blocking).finish_non_exhaustive()
    }
}
