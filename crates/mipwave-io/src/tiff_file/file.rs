//! One image of a TIFF file: its layout and its tags.

use mipwave_types::Extent;
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::{CompressionMethod, IfdPointer, PhotometricInterpretation, SampleFormat, Tag};

use super::directory::{find_directory, view_as_gray};
use crate::Error;
use crate::orientation::Orientation;
use crate::patched::Patched;
use crate::source::Source;

/// Values of the `ExtraSamples` tag.
const ASSOCIATED_ALPHA: u16 = 1;
const UNASSOCIATED_ALPHA: u16 = 2;
/// Photoshop's limit on channels.
const MAX_BAND_COUNT: usize = 56;

pub(crate) struct TiffFile<S: Source> {
    pub(super) decoder: Decoder<Patched<S>>,
    pub extent: Extent,
    pub photometric: PhotometricInterpretation,
    pub compression: CompressionMethod,
    /// Samples per texel.
    pub band_count: usize,
    /// 1, 2, 4, 8, 16, 32 or 64.
    pub bits_per_sample: u8,
    pub sample_format: SampleFormat,
    /// 1 if the bands are interleaved, else `band_count`.
    pub(super) plane_count: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Alpha {
    pub band: usize,
    pub is_premultiplied: bool,
}

impl<S: Source> TiffFile<S> {
    /// Opens the first image that is neither a thumbnail, an overview nor a mask.
    pub fn open(mut source: S) -> Result<Self, Error> {
        let pointer = find_directory(&mut source, 0)?;
        Self::open_directory(source, pointer)
    }

    /// Opens the full-resolution transparency mask, if there is one.
    #[cfg(feature = "heights")]
    pub fn open_mask(mut source: S) -> Result<Option<Self>, Error> {
        let pointer = find_directory(&mut source, super::directory::TRANSPARENCY_MASK)?;
        pointer.map(|pointer| Self::open_directory(source, Some(pointer))).transpose()
    }

    fn open_directory(source: S, pointer: Option<IfdPointer>) -> Result<Self, Error> {
        let (view, photometric) = view_as_gray(source, pointer)?;
        let mut decoder = Decoder::new(view)?;
        let (width, height) = decoder.dimensions()?;
        let color_type = decoder.colortype()?;
        let layout = decoder.image_buffer_layout()?;
        let compression = decoder.find_tag_unsigned(Tag::Compression)?;
        let file = Self {
            decoder,
            extent: Extent::new(width, height),
            photometric,
            compression: compression
                .map_or(CompressionMethod::None, CompressionMethod::from_u16_exhaustive),
            band_count: color_type.num_samples().into(),
            bits_per_sample: color_type.bit_depth(),
            sample_format: layout.sample_format,
            plane_count: layout.planes,
        };
        match (file.bits_per_sample, file.band_count) {
            (1 | 2 | 4, 1) | (8 | 16 | 32 | 64, ..=MAX_BAND_COUNT) => Ok(file),
            _ => Err(file.unsupported_layout("at most 56 bands of 8, 16, 32 or 64 bits")),
        }
    }

    /// The values of `tag`; none if it is absent or of another type.
    pub fn get_shorts(&mut self, tag: Tag) -> Vec<u16> {
        self.decoder.find_tag_unsigned_vec(tag).ok().flatten().unwrap_or_default()
    }

    /// The bytes of `tag`; `None` if it is absent or of another type.
    pub fn get_bytes(&mut self, tag: Tag) -> Option<Vec<u8>> {
        self.find_tag(tag).ok()??.into_u8_vec().ok()
    }

    pub fn find_tag(&mut self, tag: Tag) -> Result<Option<Value>, Error> {
        Ok(self.decoder.find_tag(tag)?)
    }

    pub fn orientation(&mut self) -> Orientation {
        self.get_shorts(Tag::Orientation).pop().map(Orientation::from_tag).unwrap_or_default()
    }

    /// The number of bands that the color model takes; the others are extra samples.
    pub fn color_band_count(&self) -> usize {
        match self.photometric {
            PhotometricInterpretation::RGB | PhotometricInterpretation::YCbCr => 3,
            PhotometricInterpretation::CMYK => 4,
            _ => 1,
        }
    }

    /// The first band that `ExtraSamples` declares as alpha. Without that tag, which some writers
    /// omit, a single extra band is alpha.
    pub fn find_alpha(&mut self) -> Option<Alpha> {
        let extra_samples = self.get_shorts(Tag::ExtraSamples);
        let color_band_count = self.color_band_count();
        if extra_samples.is_empty() && self.band_count == color_band_count + 1 {
            return Some(Alpha { band: color_band_count, is_premultiplied: false });
        }
        // The tag describes the last bands.
        let first_extra_band = self.band_count.checked_sub(extra_samples.len())?;
        (first_extra_band..).zip(extra_samples).find_map(|(band, meaning)| {
            let is_alpha = matches!(meaning, ASSOCIATED_ALPHA | UNASSOCIATED_ALPHA);
            let alpha = Alpha { band, is_premultiplied: meaning == ASSOCIATED_ALPHA };
            (is_alpha && band >= color_band_count).then_some(alpha)
        })
    }

    /// The error for a layout that a reader does not support. `expected` describes one that it does.
    pub fn unsupported_layout(&self, expected: &str) -> Error {
        let Self { photometric, band_count, bits_per_sample, sample_format, .. } = self;
        let samples = format!("{band_count} x {bits_per_sample}-bit {sample_format:?} samples");
        let reason = format_args!("it is {photometric:?} with {samples}; expected {expected}");
        Error::invalid_data("TIFF", reason)
    }
}
