//! Conversions between [`Image`] and the `image` crate's [`DynamicImage`].

use ::image::{DynamicImage, ImageBuffer};

use crate::{BufferError, Channels, Extent, Image};

/// Keeps the channel layout. Samples deeper than 8 bits are rounded, and floats clamped to 0..=1.
impl TryFrom<DynamicImage> for Image<'static> {
    type Error = BufferError;

    fn try_from(image: DynamicImage) -> Result<Self, BufferError> {
        let extent = Extent::new(image.width(), image.height());
        let (channels, mut texels) = match (image.color().has_color(), image.color().has_alpha()) {
            (false, false) => (Channels::Gray, image.into_luma8().into_raw()),
            (false, true) => (Channels::GrayAlpha, image.into_luma_alpha8().into_raw()),
            (true, false) => (Channels::Rgb, image.into_rgb8().into_raw()),
            (true, true) => (Channels::Rgba, image.into_rgba8().into_raw()),
        };
        // An `ImageBuffer` may wrap a container that is longer than its texels.
        texels.truncate(extent.area() as usize * channels.count());
        Self::new(extent, channels, texels)
    }
}

impl From<Image<'_>> for DynamicImage {
    fn from(image: Image<'_>) -> Self {
        let Extent { width, height } = image.extent();
        let channels = image.channels();
        let texels = image.into_texels();
        match channels {
            Channels::Gray => ImageBuffer::from_raw(width, height, texels).map(Self::ImageLuma8),
            Channels::GrayAlpha => {
                ImageBuffer::from_raw(width, height, texels).map(Self::ImageLumaA8)
            }
            Channels::Rgb => ImageBuffer::from_raw(width, height, texels).map(Self::ImageRgb8),
            Channels::Rgba => ImageBuffer::from_raw(width, height, texels).map(Self::ImageRgba8),
        }
        .expect("`Image::new` checked that the texels fill the extent")
    }
}
