//! Opening an input file, and detecting its format from its signature.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::Path;

use image::ImageFormat;
use mipwave_container::FileKind;

use crate::Error;

const BUFFER_BYTES: usize = 1 << 16;

/// A buffered file, or bytes in memory.
pub(crate) trait Source: BufRead + Seek {}

impl<T: BufRead + Seek> Source for T {}

pub(crate) fn open(path: &Path) -> Result<BufReader<File>, Error> {
    // Checked first, because opening a named pipe blocks until it has a writer.
    if !path.metadata()?.is_file() {
        return Err(Error::NotAFile);
    }
    Ok(BufReader::with_capacity(BUFFER_BYTES, File::open(path)?))
}

/// The image format that the signature shows. It consumes nothing of `source`.
pub(crate) fn detect_format(source: &mut impl Source) -> Result<Option<ImageFormat>, Error> {
    let prefix = source.fill_buf()?;
    if let Some(kind) = FileKind::sniff(prefix) {
        return Err(Error::AlreadyEncoded(kind));
    }
    Ok(match prefix {
        [] => return Err(Error::Empty),
        // BigTIFF, which `image` does not recognize.
        [b'I', b'I', b'+', 0, ..] | [b'M', b'M', 0, b'+', ..] => Some(ImageFormat::Tiff),
        // TGA has no signature, but its color map type, image type and depth have few valid values.
        [_, 0 | 1, 1..=3 | 9..=11, ..] if matches!(prefix.get(16), Some(8 | 15 | 16 | 24 | 32)) => {
            Some(ImageFormat::Tga)
        }
        _ => image::guess_format(prefix).ok(),
    })
}
