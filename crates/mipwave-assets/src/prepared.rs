//! The encoder's input, with the reasons for its settings.

use std::path::Path;

use mipwave::io::check_available_memory;
use mipwave::texture::{Image, Settings};

use crate::FileError;
use crate::error::At;
use crate::summary::{Origin, Summary};

/// A [`Source`](crate::Source) after color conversion and resizing: exactly what is encoded.
#[derive(Clone, Debug)]
pub struct PreparedImage<'a> {
    /// Mip 0.
    pub image: Image<'a>,
    /// The codec's settings.
    pub settings: Settings,
    pub(crate) path: &'a Path,
    pub(crate) origin: Origin,
}

impl PreparedImage<'_> {
    /// Encodes the `.mwt` file on rayon's current pool.
    ///
    /// # Errors
    /// If memory is short, or the PSNR or size target cannot be met.
    pub fn encode(&self) -> Result<(Vec<u8>, Summary), FileError> {
        let extent = self.image.extent();
        let bytes_per_texel = 8 + 4 * self.image.channels().count() as u64;
        check_available_memory(extent, extent.area() * bytes_per_texel).at(self.path)?;
        let encoded = mipwave::texture::encode(&self.image, &self.settings).at(self.path)?;
        let summary = Summary::new(&encoded, self.origin.clone()).at(self.path)?;
        Ok((encoded.bytes, summary))
    }
}
