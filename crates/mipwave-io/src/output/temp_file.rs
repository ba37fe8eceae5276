//! Temporary files that are renamed into position, and that an interrupted program can remove.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

const PREFIX: &str = ".mipwave-";
const SUFFIX: &str = ".tmp";

/// The path of every live [`TempFile`]. Creation holds the lock, so that none is missed.
static LIVE_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes the temporary file of every [`Output`](crate::Output) that is being written, and calls
/// `exit` before another can be created. Call it when the program is interrupted.
pub fn remove_temp_files<T>(exit: impl FnOnce() -> T) -> T {
    let mut live_paths = lock_live_paths();
    for path in live_paths.drain(..) {
        // The program is exiting, so a failure cannot be handled.
        _ = std::fs::remove_file(path);
    }
    exit()
}

/// Whether `path` is named like an [`Output`](crate::Output)'s temporary file, `.mipwave-*.tmp`.
/// A process that is killed while it writes leaves one beside the output.
pub fn is_temp_file(path: impl AsRef<Path>) -> bool {
    let name = path.as_ref().file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX))
}

fn lock_live_paths() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE_PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file that is removed on drop unless it has been persisted.
pub(super) struct TempFile {
    // Declared first, so that the file is removed before it is unregistered.
    file: NamedTempFile,
    _registration: Registration,
}

impl TempFile {
    pub fn create_in(directory: &Path) -> io::Result<Self> {
        let mut live_paths = lock_live_paths();
        // `File::create_new` honors the umask, where tempfile's default mode is 0600.
        let file = tempfile::Builder::new()
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .make_in(directory, |path| File::create_new(path))?;
        live_paths.push(file.path().to_owned());
        Ok(Self { _registration: Registration(file.path().to_owned()), file })
    }

    pub fn as_file(&self) -> &File {
        self.file.as_file()
    }

    /// Atomically renames the file to `path`, replacing the file or symlink there.
    pub fn persist(self, path: &Path) -> io::Result<()> {
        // Held so that an interrupted program exits without reporting the removed file as an error.
        let _live_paths = lock_live_paths();
        Ok(self.file.persist(path).map(drop)?)
    }
}

/// An entry of [`LIVE_PATHS`], which is removed on drop.
struct Registration(PathBuf);

impl Drop for Registration {
    fn drop(&mut self) {
        lock_live_paths().retain(|path| *path != self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn temp_file_is_removed_on_drop_persist_and_interrupt() {
        let directory = tempfile::tempdir().unwrap();
        let directory = directory.path();
        let output_path = directory.join("out");
        let list_files = || -> Vec<_> {
            directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
        };
        drop(TempFile::create_in(directory).unwrap());
        TempFile::create_in(directory).unwrap().persist(&output_path).unwrap();
        assert_eq!(list_files(), [output_path.as_path()]);
        assert!(lock_live_paths().is_empty());

        let _unfinished = TempFile::create_in(directory).unwrap();
        assert_eq!(list_files().into_iter().filter(|path| is_temp_file(path)).count(), 1);
        assert_eq!(remove_temp_files(list_files), [output_path]);
    }
}
