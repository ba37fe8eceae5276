//! KTX2 and DDS: files that hold a mip chain exactly as a GPU takes it.

mod dds;
mod ktx;
mod texture;

use std::io::Write;
use std::path::Path;

pub use mipwave_types::Format as GpuFormat;

pub use self::texture::GpuTexture;
use crate::{Error, FileError, extension};

/// A container format for GPU textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GpuFile {
    /// Khronos's KTX 2.0, without supercompression.
    Ktx2,
    /// DirectDraw Surface, with the DX10 header. It stores no metadata.
    Dds,
}

impl GpuFile {
    /// The container that the extension of `path` stands for, in any letter case.
    ///
    /// # Errors
    /// If it stands for neither.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, FileError> {
        match extension::to_lowercase(path.as_ref()).as_str() {
            "ktx2" => Ok(Self::Ktx2),
            "dds" => Ok(Self::Dds),
            _ => Err(Error::UnknownGpuFile.at(path)),
        }
    }
}

/// Writes `texture` to `writer` as a `container` file.
///
/// # Errors
/// If `writer` fails. Also, before anything is written, if the levels do not match the extent and
/// format, or `container` cannot store the format or the metadata.
pub fn write_gpu_texture(
    mut writer: impl Write,
    container: GpuFile,
    texture: &GpuTexture<'_>,
) -> Result<(), Error> {
    texture.validate()?;
    match container {
        GpuFile::Ktx2 => ktx::write(&mut writer, texture),
        GpuFile::Dds => dds::write(&mut writer, texture),
    }
}
