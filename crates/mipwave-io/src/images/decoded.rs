//! An image with its file's color space, and the options for reading one.

use std::io::Cursor;
use std::path::Path;

use mipwave_container::{FileKind, Limits};
use mipwave_types::Image;

use super::formats::decode_raster;
use super::raster::{ExtentLimit, Raster, Samples};
use crate::color::{self, ColorSpace, Resolution, SrgbConversion};
use crate::memory::allocate_zeroed;
use crate::sample::round_to_u8;
use crate::source::{self, Source};
use crate::{Error, FileError};

/// How to read an image file.
#[derive(Clone, Copy, Debug)]
pub struct ImageOptions {
    /// The largest image to accept.
    pub limits: Limits,
    /// Whether to apply the EXIF or TIFF orientation. glTF requires that it is ignored.
    pub apply_orientation: bool,
}

impl Default for ImageOptions {
    fn default() -> Self {
        Self { limits: Limits::default(), apply_orientation: true }
    }
}

/// An image's texels as stored, with what its file declares about them.
#[derive(Clone, Debug)]
pub struct DecodedImage {
    /// The texels, in [`color_space`](Self::color_space).
    pub image: Image<'static>,
    /// The color space of the texels, if they are colors.
    pub color_space: ColorSpace,
    /// Whether the file has 16 bits a channel.
    pub rounded_from_16_bits: bool,
    /// The samples of a 16-bit file that is not sRGB. Rounding linear values to 8 bits before
    /// their conversion would lose most of the dark shades.
    unrounded_samples: Option<Vec<u16>>,
}

impl DecodedImage {
    /// Reads a PNG, JPEG, TGA, BMP, WebP or TIFF file, whatever its extension.
    ///
    /// # Errors
    /// If the file is unreadable, invalid, HDR, or too large for `options` or the memory.
    pub fn read(path: impl AsRef<Path>, options: &ImageOptions) -> Result<Self, FileError> {
        let decoded = source::open(path.as_ref()).and_then(|file| Self::from_source(file, options));
        decoded.map_err(|error| error.at(path))
    }

    /// Decodes a file that is in memory.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn decode(file: &[u8], options: &ImageOptions) -> Result<Self, Error> {
        Self::from_source(Cursor::new(file), options)
    }

    /// Converts the colors to sRGB, and reports what that took. Alpha is unchanged.
    ///
    /// Call it for color textures only, and before any other change to the texels.
    ///
    /// # Errors
    /// [`Error::HdrTransfer`] if the transfer function is PQ or HLG.
    pub fn convert_to_srgb(&mut self) -> Result<SrgbConversion, Error> {
        let channels = self.image.channels();
        let Resolution { report, transform } = color::resolve(&self.color_space, channels)?;
        match (transform, self.unrounded_samples.take()) {
            (None, _) => {}
            (Some(transform), Some(samples)) => {
                transform.apply(&samples, channels, self.image.texels_mut())?;
            }
            (Some(transform), None) => {
                let row_len = self.image.extent().width as usize * channels.count();
                let mut source_row = Vec::new();
                for row in self.image.texels_mut().chunks_exact_mut(row_len) {
                    row.clone_into(&mut source_row);
                    transform.apply(&source_row, channels, row)?;
                }
            }
        }
        self.color_space = ColorSpace::Srgb;
        Ok(report)
    }

    fn from_source(source: impl Source, options: &ImageOptions) -> Result<Self, Error> {
        let limit = ExtentLimit { kind: FileKind::Texture, limits: options.limits };
        let mut raster = decode_raster(source, limit)?;
        if options.apply_orientation {
            raster.apply_orientation()?;
        }
        let Raster { extent, channels, samples, color_space, .. } = raster;
        let rounded_from_16_bits = matches!(samples, Samples::U16(_));
        let (texels, unrounded_samples) = match samples {
            Samples::U8(texels) => (texels, None),
            Samples::U16(samples) => {
                let mut texels = allocate_zeroed(extent, channels.count())?;
                for (rounded, &sample) in texels.iter_mut().zip(&samples) {
                    *rounded = round_to_u8(sample);
                }
                (texels, (!color_space.is_srgb()).then_some(samples))
            }
        };
        let image = Image::new(extent, channels, texels)?;
        Ok(Self { image, color_space, rounded_from_16_bits, unrounded_samples })
    }
}

impl From<Image<'static>> for DecodedImage {
    /// Takes `image` as sRGB.
    fn from(image: Image<'static>) -> Self {
        Self {
            image,
            color_space: ColorSpace::Srgb,
            rounded_from_16_bits: false,
            unrounded_samples: None,
        }
    }
}
