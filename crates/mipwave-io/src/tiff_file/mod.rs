//! The samples and tags of a TIFF file as stored, for the image and height readers to interpret.

mod directory;
mod file;
mod lerc;
mod runs;

pub(crate) use self::file::TiffFile;
#[cfg(feature = "heights")]
pub(crate) use self::runs::Run;
