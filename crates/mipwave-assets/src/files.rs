//! File and path helpers for `mipwave.toml`, models and the build manifest.

use std::fs::File;
use std::io::Read;
use std::path::{MAIN_SEPARATOR, Path};

use encoding_rs_io::DecodeReaderBytesBuilder;
use mipwave::io::{Output, Overwrite};
use unicode_normalization::UnicodeNormalization;

use crate::error::IoError;
use crate::{Error, FileError};

/// Reads UTF-8, or UTF-16 with a byte order mark as PowerShell writes it.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true).build(File::open(path)?).read_to_end(&mut bytes)?;
    String::from_utf8(bytes).or(Err(Error::NotUtf8))
}

/// Creates or replaces `path` atomically.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let output = Output::new(path, Overwrite::AnyFile, &[]);
    output.and_then(|output| output.write_bytes(bytes)).map_err(IoError::widen)
}

/// Formats `path` with `/` as the separator on every platform.
pub fn to_slash(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Maps names that a case-insensitive, normalizing file system treats as equal to the same string.
pub fn fold_case(name: &str) -> String {
    name.chars().flat_map(char::to_lowercase).nfc().collect()
}

/// Whether `path` has `extension`, in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// Whether the last component of `path` starts with a dot.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
