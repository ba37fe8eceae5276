//! Atomic output: a file is written to a temporary name, checked, and then renamed.

mod policy;
mod temp_file;

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use mipwave_container::FileKind;

use self::policy::Content;
pub use self::policy::Overwrite;
use self::temp_file::TempFile;
pub use self::temp_file::{is_temp_file, remove_temp_files};
use crate::{Error, FileError};

const BUFFER_BYTES: usize = 1 << 16;

/// A path that has been checked for writing. Create it before slow work, to fail early.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    overwrite: Overwrite,
}

impl Output {
    /// Checks as much of `overwrite` as does not depend on the content.
    ///
    /// # Errors
    /// If `path` is one of `inputs` under any name, if `overwrite` protects the file there, or if
    /// its directory is missing or not writable.
    pub fn new(
        path: impl AsRef<Path>,
        overwrite: Overwrite,
        inputs: &[&Path],
    ) -> Result<Self, FileError> {
        let path = path.as_ref();
        let is_same_file = |input: &&Path| same_file::is_same_file(input, path).unwrap_or(false);
        if path.is_file() && inputs.iter().any(is_same_file) {
            return Err(Error::OutputIsInput.at(path));
        }
        overwrite.check(path, Content::Unknown).map_err(|error| error.at(path))?;
        let output = Self { path: path.to_owned(), overwrite };
        output.create_temp_file().map_err(|error| error.at(path))?;
        Ok(output)
    }

    /// Checks now what [`write`](Self::write) would check of a mipwave file of `kind`.
    ///
    /// # Errors
    /// If the extension or the existing file is of another type, and the policy forbids that.
    pub fn with_kind(self, kind: FileKind) -> Result<Self, FileError> {
        match self.overwrite.check(&self.path, Content::Mipwave(kind)) {
            Ok(_) => Ok(self),
            Err(error) => Err(error.at(&self.path)),
        }
    }

    /// Calls `write_content` on a temporary file, and then renames that to the output's path.
    ///
    /// # Errors
    /// If writing fails, or the policy does not allow the content at this path. The existing file
    /// is then unchanged.
    pub fn write(
        self,
        write_content: impl FnOnce(&mut BufWriter<&File>) -> Result<(), Error>,
    ) -> Result<(), FileError> {
        self.write_and_rename(write_content).map_err(|error| error.at(&self.path))
    }

    /// Writes a file that is already in memory.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn write_bytes(self, bytes: &[u8]) -> Result<(), FileError> {
        self.write(|file| Ok(file.write_all(bytes)?))
    }

    fn write_and_rename(
        &self,
        write_content: impl FnOnce(&mut BufWriter<&File>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let temp_file = self.create_temp_file()?;
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, temp_file.as_file());
        write_content(&mut writer)?;
        let mut file = writer.into_inner().map_err(io::IntoInnerError::into_error)?;
        file.rewind()?;
        if let Some(permissions) = self.overwrite.check(&self.path, Content::detect(file)?)? {
            // Some file systems have no permissions to set.
            _ = file.set_permissions(permissions);
            // Without this, a power failure could lose both the old content and the new.
            file.sync_data()?;
        }
        Ok(temp_file.persist(&self.path)?)
    }

    fn create_temp_file(&self) -> Result<TempFile, Error> {
        let path = std::path::absolute(&self.path)?;
        let directory = path.parent().ok_or(Error::NotAFile)?;
        TempFile::create_in(directory).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::DirectoryNotFound,
            _ => Error::DirectoryNotWritable(error),
        })
    }
}
