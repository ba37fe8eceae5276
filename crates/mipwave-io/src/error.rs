//! The errors of reading and writing files. They name causes, and leave advice to the application.

use std::io;
use std::path::{Path, PathBuf};

use mipwave_container::FileKind;
use mipwave_types::{BufferError, Extent, Format, MipLevel};

/// An error together with the file that it concerns.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError<Cause = Error> {
    /// The file, as the caller named it.
    pub path: PathBuf,
    /// The error.
    pub cause: Cause,
}

impl<Cause> FileError<Cause> {
    /// Converts the cause to an error type that includes it.
    pub fn widen<Wider: From<Cause>>(self) -> FileError<Wider> {
        FileError { path: self.path, cause: self.cause.into() }
    }
}

/// Why a file could not be read or written. Every message is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    #[error(transparent)]
    Io(io::Error),
    /// The extent is empty or exceeds the limits.
    #[error(transparent)]
    InvalidExtent(#[from] mipwave_container::Error),
    #[error(transparent)]
    InvalidBuffer(#[from] BufferError),
    #[error("there is not enough memory for {0}")]
    OutOfMemory(Extent),
    #[error("it is a directory or a device, not a regular file")]
    NotAFile,
    #[error("the file is empty")]
    Empty,
    #[error("the file is truncated")]
    Truncated,
    #[error("cannot read the {format} data: {reason}")]
    InvalidData { format: &'static str, reason: String },
    #[error("this is already a mipwave {0} file")]
    AlreadyEncoded(FileKind),

    #[error("not a PNG, JPEG, TGA, BMP, WebP or TIFF image")]
    NotAnImage,
    #[error("this is an HDR image, and textures hold 8 bits a channel; tone-map it to PNG first")]
    Hdr,
    #[error("its transfer function is {transfer}, which is HDR; tone-map it to sRGB first")]
    HdrTransfer { transfer: &'static str },
    #[error("a texel has 1 to 4 channels, not {0}")]
    InvalidChannelCount(u8),

    #[error("not a PNG, EXR, TIFF or ASC height file, nor named .raw, .r16, .r32 or .hgt")]
    NotHeights,
    #[error("this is a color image, not a heightmap: its channels differ at ({x}, {y})")]
    NotGrayscale { x: usize, y: usize },
    #[error("{encoding} needs an 8-bit color image, and takes no range")]
    NotRgbEncoded { encoding: &'static str },
    #[error("as {encoding}, the height at ({x}, {y}) is {height} m, which no terrain has")]
    ImplausibleHeight { encoding: &'static str, x: usize, y: usize, height: f32 },
    #[error("every sample is a hole")]
    AllHoles,
    #[error("its vertical unit {unit:?} is not a known unit of length")]
    UnknownUnit { unit: String },
    #[error("more than one channel could hold the heights: {}", channels.join(", "))]
    AmbiguousChannel { channels: Vec<String> },
    #[error("there is no channel {name:?}; the channels are {}", channels.join(", "))]
    ChannelNotFound { name: String, channels: Vec<String> },
    #[error("{extent} {sample_type} samples take {expected} bytes, but the file has {found}")]
    RawLengthMismatch { extent: Extent, sample_type: &'static str, expected: u64, found: u64 },
    #[error("{found} bytes are not a square of {sample_type} samples")]
    RawNotSquare { sample_type: &'static str, found: u64 },
    #[error("its samples look like {likely}, not {assumed}")]
    WrongRawLayout { assumed: String, likely: String },
    #[error("the size was given as {specified}, but the file is {found}")]
    ExtentMismatch { specified: Extent, found: Extent },
    #[error("a {option} was given, but that applies only to {format} files")]
    InapplicableOption { option: &'static str, format: &'static str },
    #[error("`{text}` is not {expected}")]
    InvalidOption { text: String, expected: &'static str },
    #[error("heights are written as .r32, .exr, .tif, .png or .r16; end the name in one of those")]
    UnknownHeightFormat,
    #[error("the heights run from {min} to {max}, which the range {low}:{high} does not hold")]
    HeightsOutOfRange { min: f32, max: f32, low: f64, high: f64 },

    #[error("GPU textures are written as .ktx2 or .dds; end the name in one of those")]
    UnknownGpuFile,
    #[error("DDS cannot store {0}")]
    UnsupportedDdsFormat(Format),
    #[error("a GPU file cannot hold {extent}; each side must be 1 to {limit}")]
    InvalidGpuExtent { extent: Extent, limit: u32 },
    #[error("{extent} has 1 to {} levels, not {found}", extent.mip_count())]
    WrongLevelCount { extent: Extent, found: usize },
    #[error("{level} takes {expected} bytes, not {found}")]
    WrongLevelLength { level: MipLevel, expected: u64, found: usize },
    #[error("the metadata {key:?} has an empty key, holds a NUL, or takes the total past 16 MiB")]
    InvalidMetadata { key: String },

    #[error("it exists and is not a mipwave file")]
    OutputExists,
    #[error("it is a mipwave {found} file, and the output is of another type")]
    OutputIsOtherKind { found: FileKind },
    #[error("it is a symlink")]
    OutputIsSymlink,
    #[error("the output would replace the input; choose another name")]
    OutputIsInput,
    #[error(".{extension} is another file type's extension; the output is {}", describe_content(*content))]
    WrongExtension { extension: String, content: Option<FileKind> },
    #[error("it is read-only; make it writable to replace it")]
    ReadOnly,
    #[error("its directory does not exist")]
    DirectoryNotFound,
    #[error("cannot write in its directory: {0}")]
    DirectoryNotWritable(io::Error),
}

impl Error {
    /// Attaches the file that the error concerns.
    pub fn at(self, path: impl AsRef<Path>) -> FileError {
        FileError { path: path.as_ref().to_owned(), cause: self }
    }

    #[cfg(feature = "images")]
    pub(crate) fn invalid_data(format: &'static str, reason: impl std::fmt::Display) -> Self {
        // Some decoders put line breaks in their messages.
        let reason = reason.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        Self::InvalidData { format, reason }
    }
}

fn describe_content(kind: Option<FileKind>) -> &'static str {
    match kind {
        Some(FileKind::Texture) => "a .mwt file",
        Some(FileKind::Heightmap) => "a .mwh file",
        None => "not a mipwave file",
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated,
            _ => Self::Io(error),
        }
    }
}

#[cfg(feature = "images")]
impl From<png::DecodingError> for Error {
    fn from(error: png::DecodingError) -> Self {
        match error {
            png::DecodingError::IoError(error) => error.into(),
            other => Self::invalid_data("PNG", other),
        }
    }
}

#[cfg(feature = "images")]
impl From<tiff::TiffError> for Error {
    fn from(error: tiff::TiffError) -> Self {
        match error {
            tiff::TiffError::IoError(error) => error.into(),
            other => Self::invalid_data("TIFF", other),
        }
    }
}

#[cfg(feature = "heights")]
impl From<exr::error::Error> for Error {
    fn from(error: exr::error::Error) -> Self {
        match error {
            exr::error::Error::Io(error) => error.into(),
            other => Self::invalid_data("EXR", other),
        }
    }
}
