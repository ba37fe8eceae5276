//! The settings of one texture in a directory build, and how its source image is read.

use std::io::{BufRead, Cursor, Seek};
use std::path::{Path, PathBuf};

use image::{ImageDecoder, ImageReader};
use mipwave::io::{DecodedImage, ImageOptions};
use mipwave::texture::{Image, Kind};
use serde::Serialize;

use super::gltf::{EmbeddedImage, ModelImage};
use super::hash::hash_file;
use crate::error::{At, IoError};
use crate::files::has_extension;
use crate::{Error, FileError, Options, Source};

pub const TEXTURE_EXTENSION: &str = "mwt";

/// A `.mwt` file that a directory build writes, with everything that determines its content.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlannedTexture {
    /// The path of the image, relative to the source directory. For an image that is embedded in a
    /// model, it is the model's path followed by `images/INDEX`.
    pub source: PathBuf,
    /// The path of the texture, relative to the output directory.
    pub output: PathBuf,
    /// The options from `mipwave.toml`, layered over `model_options`.
    pub options: Options,
    /// The options that follow from the glTF materials and samplers that use the image.
    pub model_options: Options,
    /// Whether a glTF model refers to the image, so that its orientation and color profile are ignored.
    pub is_model_image: bool,
    /// Whether a material needs G or B from a texture whose GPU format could omit them.
    pub samples_rgb: bool,
    /// Whether a sampler magnifies the texture with the `NEAREST` filter.
    pub samples_nearest: bool,
    embedded: Option<EmbeddedImage>,
}

impl PlannedTexture {
    /// The texture of an image that no model refers to.
    pub(super) fn new(source: &Path, options: Options) -> Self {
        Self {
            source: source.to_owned(),
            output: source.with_extension(TEXTURE_EXTENSION),
            options,
            model_options: Options::default(),
            is_model_image: false,
            samples_rgb: false,
            samples_nearest: false,
            embedded: None,
        }
    }

    /// The texture of a model's image, with no options.
    pub(super) fn for_model_image(image: &ModelImage) -> Self {
        Self {
            output: image.output.clone(),
            is_model_image: true,
            embedded: image.embedded.clone(),
            ..Self::new(&image.source, Options::default())
        }
    }

    /// The file that holds the image, relative to the source directory: `source`, or its model.
    pub fn source_file(&self) -> &Path {
        self.embedded.as_ref().map_or(&self.source, |embedded| &embedded.model_path)
    }

    /// Reads the image as the build does. [`Source::encode`] with [`options`](Self::options) then
    /// gives the build's output.
    ///
    /// # Errors
    ///
    /// Fails if the image cannot be read or decoded.
    pub fn read_source(&self, source_directory: impl AsRef<Path>) -> Result<Source, FileError> {
        let path = source_directory.as_ref().join(&self.source);
        let mut source = match &self.embedded {
            Some(embedded) => decode_embedded_image(embedded, &path).at(&path)?,
            None if self.is_model_image => Source::read_model_image(&path)?,
            None => Source::read(&path)?,
        };
        // The flag needs container version 2, so omit it where the format holds RGB regardless.
        source.samples_rgb = self.samples_rgb
            && (self.options.kind == Some(Kind::Normal) || has_gray_mean(&source.image));
        source.samples_nearest = self.samples_nearest;
        Ok(source)
    }

    pub(super) fn hash_source(&self, source_directory: &Path) -> Result<u64, FileError> {
        let path = source_directory.join(&self.source);
        match &self.embedded {
            Some(embedded) => Ok(embedded.hash),
            None => Ok(hash_file(&path).at(&path)?.hash),
        }
    }

    /// Reads the number of texels from the image's header.
    pub(super) fn count_texels(&self, source_directory: &Path) -> Result<u64, FileError> {
        if self.embedded.is_none() {
            let extent = mipwave::io::image_extent(source_directory.join(&self.source));
            return Ok(extent.map_err(IoError::widen)?.area());
        }
        let decoder = self.open_decoder(source_directory);
        let (width, height) = decoder.map_or((0, 0), |decoder| decoder.dimensions());
        Ok(u64::from(width) * u64::from(height))
    }

    /// Whether the image's header shows that it has no alpha channel.
    pub(super) fn lacks_alpha(&self, source_directory: &Path) -> bool {
        let decoder = self.open_decoder(source_directory);
        decoder.is_some_and(|decoder| !decoder.color_type().has_alpha())
    }

    /// Returns `None` for an unreadable image, which fails later, when it is encoded.
    fn open_decoder(&self, source_directory: &Path) -> Option<Box<dyn ImageDecoder>> {
        fn open(
            reader: ImageReader<impl BufRead + Seek + 'static>,
        ) -> Option<Box<dyn ImageDecoder>> {
            Some(Box::new(reader.with_guessed_format().ok()?.into_decoder().ok()?))
        }
        match &self.embedded {
            Some(embedded) => open(ImageReader::new(Cursor::new(embedded.data.read().ok()?))),
            None => open(ImageReader::open(source_directory.join(&self.source)).ok()?),
        }
    }

    /// The fields that determine the output, for hashing.
    pub(super) fn settings(&self) -> impl Serialize {
        // No `..`, so that a new field cannot be left out of the hash unnoticed.
        let Self {
            source: _,
            output: _,
            model_options: _,
            embedded: _,
            options,
            is_model_image,
            samples_rgb,
            samples_nearest,
        } = self;
        (options, is_model_image, samples_rgb, samples_nearest)
    }
}

pub fn has_texture_extension(path: &Path) -> bool {
    has_extension(path, TEXTURE_EXTENSION)
}

fn decode_embedded_image(embedded: &EmbeddedImage, path: &Path) -> Result<Source, Error> {
    let options = ImageOptions { apply_orientation: false, ..ImageOptions::default() };
    let decoded = DecodedImage::decode(&embedded.data.read()?, &options)?;
    let mut source = Source::new(path, decoded.image);
    source.rounded_from_16_bits = decoded.rounded_from_16_bits;
    source.file_bytes = Some(embedded.data.len());
    Ok(source)
}

/// Whether the means of R, G and B are within 2 of each other. That holds for every image that is
/// gray, or that downsampling could make gray.
fn has_gray_mean(image: &Image) -> bool {
    if !image.channels().has_color() {
        return true;
    }
    let texels = image.texels().chunks_exact(image.channels().count());
    let [red, green, blue] = texels.fold([0_u64; 3], |sums, texel| {
        std::array::from_fn(|channel| sums[channel] + u64::from(texel[channel]))
    });
    red.abs_diff(green).max(green.abs_diff(blue)) <= 2 * image.extent().area()
}
