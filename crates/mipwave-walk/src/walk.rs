//! The public interface: it runs one workload with streaming and with eager loading.

use std::hint;
use std::path::{Path, PathBuf};

use mipwave_stream::{Budget, Event, TextureId};

use crate::report::bytes_to_mb;
use crate::workload::Workload;
use crate::{Error, FrameTimes, Report, Settings, StreamingReport, eager, streaming};

/// A scene of textures, and a camera path through it that is the same on every run.
#[derive(Clone, Debug)]
pub struct Walk(Workload);

impl Walk {
    /// Creates a scene from the `.mwt` files in `directory` and its subdirectories.
    ///
    /// # Errors
    ///
    /// Fails if `directory` cannot be read or has no such file, or if `settings` has zero textures
    /// or a budget of zero.
    pub fn new(directory: impl AsRef<Path>, settings: Settings) -> Result<Self, Error> {
        Workload::new(directory.as_ref(), settings).map(Self)
    }

    /// [`Walk::new`] with a concrete path type.
    ///
    /// # Errors
    ///
    /// The same as for [`Walk::new`].
    pub fn in_folder(directory: &Path, settings: Settings) -> Result<Self, Error> {
        Self::new(directory, settings)
    }

    /// The paths of the files, sorted by name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.paths.iter().map(PathBuf::as_path)
    }

    /// Follows the path twice: with streaming, and decoding all mips of a texture when it first
    /// becomes visible.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be read or decoded, or if the memory budget cannot hold the mips up
    /// to 16x16 of all textures.
    pub fn run(&self) -> Result<Report, Error> {
        // Like a driver, copy each upload into a ring buffer whose pages are already mapped.
        let mut staging_buffer = vec![1u8; Budget::default().upload_bytes];
        let mut offset = 0;
        let streamed = self.stream(|_, event| {
            if let Event::Upload(upload) = event {
                if offset + upload.bytes.len() > staging_buffer.len() {
                    offset = 0;
                }
                staging_buffer[offset..][..upload.bytes.len()].copy_from_slice(upload.bytes);
                offset += upload.bytes.len();
            }
        })?;
        hint::black_box(staging_buffer);

        let Workload { settings, paths } = &self.0;
        Ok(Report {
            textures: settings.textures,
            files: paths.len().min(settings.textures),
            budget_ms: settings.budget.time.as_secs_f64() * 1e3,
            memory_mb: bytes_to_mb(settings.memory_bytes as u64),
            streamed,
            whole: eager::decode_textures(&self.0)?,
        })
    }

    /// Loads every texture's mips up to 16x16, and then follows the path with streaming. The frame
    /// times include the time in `on_event`.
    ///
    /// # Errors
    ///
    /// The same as for [`Walk::run`].
    pub fn stream(
        &self,
        on_event: impl FnMut(TextureId, &Event),
    ) -> Result<StreamingReport, Error> {
        streaming::stream_textures(&self.0, on_event)
    }

    /// Follows the path, and loads each texture in the frame in which it first becomes visible.
    ///
    /// `read` gets the texture's path and `decode` gets its result. Only `decode` is timed.
    ///
    /// # Errors
    ///
    /// Returns the first error of `read` or `decode`.
    pub fn time_eager_loading<T, E>(
        &self,
        read: impl FnMut(&Path) -> Result<T, E>,
        decode: impl FnMut(&Path, &T) -> Result<(), E>,
    ) -> Result<FrameTimes, E> {
        eager::time_loading(&self.0, read, decode)
    }
}
