//! The files that commands read and write.

use std::fmt::Display;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use mipwave::container::{Error, FileKind, Header, Limits, MipLevel};
use mipwave::io::{FileError, Output, Overwrite};

/// Prefixes an error with a file's path.
pub trait InFile<T> {
    /// Turns the error `cause` into `path: cause`.
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|cause| anyhow!("{}: {cause:#}", path.display()))
    }
}

/// Whether `path` ends in `extension`, in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// A `.mwt` or `.mwh` file, read only as far as a command needs. Its errors name it.
pub struct MipwaveFile {
    path: PathBuf,
    file: File,
    header: Header,
    prefix: Vec<u8>,
}

impl MipwaveFile {
    /// Reads the header of a file of either kind.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).in_file(path)?;
        let mut prefix = Vec::new();
        let header = match Header::read_from(&file, &mut prefix, &Limits::default()) {
            Err(error) if prefix.is_empty() && error.kind() == ErrorKind::InvalidData => {
                return Err(mipwave::io::Error::Empty.at(path).into());
            }
            header => header.in_file(path)?,
        };
        Ok(Self { path: path.to_owned(), file, header, prefix })
    }

    /// Reads the header of a file that must be of the `expected` kind.
    pub fn open_as(expected: FileKind, path: &Path) -> Result<Self> {
        let file = Self::open(path)?;
        match file.header.kind() {
            found if found == expected => Ok(file),
            found => Err(Error::WrongKind { expected, found }).in_file(path),
        }
    }

    /// The verified header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The file's bytes up to the end of `level`, or as many of them as it has.
    pub fn read_through(mut self, level: MipLevel) -> Result<Vec<u8>> {
        let missing = self.header.prefix_len(level).in_file(&self.path)? - self.prefix.len() as u64;
        self.file.take(missing).read_to_end(&mut self.prefix).in_file(&self.path)?;
        Ok(self.prefix)
    }
}

/// The `--force` flag, to flatten into the arguments of a command that writes files.
#[derive(Clone, Copy, clap::Args)]
pub struct Force {
    /// Replace an existing output even if it is not a mipwave file of the same type
    #[arg(long)]
    force: bool,
}

impl Force {
    /// The overwrite policy that the flag selects.
    pub fn overwrite(self) -> Overwrite {
        if self.force { Overwrite::AnyFile } else { Overwrite::MipwaveFiles }
    }

    /// Checks `path` as the output of a command that reads `inputs`. Call it before slow work.
    pub fn output(self, path: &Path, inputs: &[&Path]) -> Result<Output> {
        Output::new(path, self.overwrite(), inputs).map_err(with_advice)
    }

    /// Like [`output`](Self::output), for a mipwave file of `kind`.
    pub fn output_of_kind(self, kind: FileKind, path: &Path, inputs: &[&Path]) -> Result<Output> {
        self.output(path, inputs)?.with_kind(kind).map_err(with_advice)
    }
}

/// Appends to `error` the flag that resolves it, if there is one.
pub fn with_advice(error: FileError) -> anyhow::Error {
    match advice(&error.cause) {
        Some(advice) => anyhow!("{error}; {advice}"),
        None => error.into(),
    }
}

/// The flag that resolves `error`. The library's messages name no flags.
pub fn advice(error: &mipwave::io::Error) -> Option<&'static str> {
    use mipwave::io::Error::*;
    Some(match error {
        OutputExists | OutputIsOtherKind { .. } => "use --force to replace it",
        OutputIsSymlink => "name its target, or use --force to replace the link",
        WrongExtension { .. } => "use --force to give it this name anyway",
        NotHeights => "if it holds raw samples, use --sample-type",
        NotGrayscale { .. } => "if it encodes heights, use --terrain-rgb, --terrarium or --channel",
        ImplausibleHeight { .. } => {
            "use the other of --terrain-rgb and --terrarium, or --nodata if that marks holes"
        }
        AmbiguousChannel { .. } => "choose one with --channel",
        UnknownUnit { .. } => "give the meters with --range",
        RawLengthMismatch { .. } | RawNotSquare { .. } => "use --size WxH or --sample-type",
        WrongRawLayout { .. } => "state the layout with --sample-type and --byte-order",
        _ => return None,
    })
}
