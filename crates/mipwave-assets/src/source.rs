//! A source image, and the decisions that turn it into the encoder's input.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use mipwave::io::{DecodedImage, ImageOptions, SrgbConversion};
use mipwave::texture::{Goal, Image, Kind, Settings};

use crate::content::{Content, ExactContent};
use crate::error::{At, IoError};
use crate::resize::resize;
use crate::{Error, FileError, Options, Origin, PreparedImage, Summary};

/// An image with its file name, which helps to detect its kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// The image's file.
    pub path: PathBuf,
    /// The texels as stored, before any color conversion or resizing.
    pub image: Image<'static>,
    /// Whether the file has 16 bits a channel.
    pub rounded_from_16_bits: bool,
    /// Whether a shader reads G or B, so that the GPU format must hold R, G and B.
    pub samples_rgb: bool,
    /// Whether it is sampled without filtering, which makes it exact content.
    pub samples_nearest: bool,
    /// The length of the file, if the image was read from one.
    pub file_bytes: Option<u64>,
    /// The image with its color space, if that is not sRGB.
    profiled: Option<DecodedImage>,
}

impl Source {
    /// Wraps an sRGB image that is already in memory. `path` need not exist.
    pub fn new(path: impl Into<PathBuf>, image: Image<'static>) -> Self {
        Self {
            path: path.into(),
            image,
            rounded_from_16_bits: false,
            samples_rgb: false,
            samples_nearest: false,
            file_bytes: None,
            profiled: None,
        }
    }

    /// Reads a PNG, JPEG, TGA, BMP, WebP or TIFF file.
    ///
    /// # Errors
    /// If the file cannot be read or decoded, or exceeds the size limits.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let decoded = DecodedImage::read(path, &ImageOptions::default()).map_err(IoError::widen)?;
        let profiled = (!decoded.color_space.is_srgb()).then(|| decoded.clone());
        Ok(Self { profiled, ..Self::from_decoded(path, decoded) })
    }

    /// Reads an image of a glTF model, ignoring its orientation and color profile as glTF requires.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_model_image(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let options = ImageOptions { apply_orientation: false, ..ImageOptions::default() };
        Ok(Self::from_decoded(path, DecodedImage::read(path, &options).map_err(IoError::widen)?))
    }

    fn from_decoded(path: &Path, decoded: DecodedImage) -> Self {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file);
        Self {
            rounded_from_16_bits: decoded.rounded_from_16_bits,
            file_bytes: metadata.map(|metadata| metadata.len()),
            ..Self::new(path, decoded.image)
        }
    }

    /// The codec's settings. The name and the texels decide whatever `options` leave open.
    ///
    /// # Errors
    /// If `options` are out of range or conflict.
    pub fn settings(&self, options: &Options) -> Result<Settings, FileError> {
        self.resolve_settings(options, &self.classify(options.kind)).at(&self.path)
    }

    /// Chooses the settings, converts color to sRGB, and resizes.
    ///
    /// # Errors
    /// If `options` are invalid, a color image is HDR, or memory is short.
    pub fn prepare(&self, options: &Options) -> Result<PreparedImage<'_>, FileError> {
        let content = self.classify(options.kind);
        let settings = self.resolve_settings(options, &content).at(&self.path)?;
        let description = settings.description;

        let mut image = Cow::Borrowed(&self.image);
        let mut color_conversion = None;
        // An HDR image fails to convert. That is an error even where `lossless` keeps the texels.
        if description.kind == Kind::Color
            && let Some((converted, report)) = self.convert_to_srgb().at(&self.path)?
            && options.lossless != Some(true)
        {
            image = Cow::Owned(converted);
            color_conversion = Some(report.to_string());
        }
        let extent = options.size_rule().at(&self.path)?.apply(image.extent());
        let is_exact = content.exact.is_some();
        let image = resize(image, extent, &description, is_exact).at(&self.path)?;

        let detected_exact = content.exact.filter(|_| !options.has_rate_setting());
        let origin = Origin {
            source_width: self.image.extent().width,
            source_height: self.image.extent().height,
            source_bytes: self.file_bytes,
            rounded_from_16_bits: self.rounded_from_16_bits,
            color_conversion,
            kind_reason: content.kind.reason,
            lossless_reason: detected_exact.map(ExactContent::reason),
            is_distance_field: settings.goal == Goal::DistanceField,
        };
        Ok(PreparedImage { image, settings, path: &self.path, origin })
    }

    /// [`prepare`](Self::prepare) and then [`PreparedImage::encode`].
    ///
    /// # Errors
    /// If either step fails.
    pub fn encode(&self, options: &Options) -> Result<(Vec<u8>, Summary), FileError> {
        self.prepare(options)?.encode()
    }

    /// Classifies the image, whose kind is `known_kind` if that is given.
    pub(crate) fn classify(&self, known_kind: Option<Kind>) -> Content {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let mut content = Content::classify(&stem, &self.image, known_kind);
        if self.samples_nearest {
            content.exact = Some(ExactContent::NearestSampler);
        }
        content
    }

    fn resolve_settings(&self, options: &Options, content: &Content) -> Result<Settings, Error> {
        let mut settings = options.settings(content.kind.description)?;
        settings.description.samples_rgb |= self.samples_rgb;
        if content.exact.is_some() && !options.has_rate_setting() {
            settings.goal = Goal::Lossless;
        } else if content.is_distance_field && !options.has_rate_setting() {
            settings.goal = Goal::DistanceField;
        }
        Ok(settings)
    }

    /// The image in sRGB, or `None` if it is stored so.
    pub(crate) fn convert_to_srgb(
        &self,
    ) -> Result<Option<(Image<'static>, SrgbConversion)>, Error> {
        let Some(mut decoded) = self.profiled.clone() else {
            return Ok(None);
        };
        let conversion = decoded.convert_to_srgb()?;
        Ok(Some((decoded.image, conversion)))
    }
}
