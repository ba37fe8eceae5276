//! Recovery of the encoder's input from a source image and a finished file.

use std::borrow::Cow;

use mipwave::MipLevel;
use mipwave::texture::{Decoder, ExecutionOptions, Image, Kind};
use mipwave::types::SquaredError;

use crate::resize::{SizeRule, resize};
use crate::{Error, Source};

impl Source {
    /// The image that was encoded into the `.mwt` `file`: this one, resized and converted to sRGB
    /// if the encoder did so.
    ///
    /// # Errors
    /// If `file` is truncated or corrupt, or no `max-size` or `round-size` gives its extent.
    pub fn reference_image(&self, file: &[u8]) -> Result<Image<'_>, Error> {
        let mut decoder = Decoder::new(file)?.with_execution(ExecutionOptions::multi_threaded());
        let extent = decoder.texture().extent();
        let description = decoder.texture().description();
        if !SizeRule::can_produce(self.image.extent(), extent) {
            return Err(Error::ExtentMismatch { image: self.image.extent(), texture: extent });
        }
        let is_exact = self.classify(Some(description.kind)).exact.is_some();
        let stored = resize(Cow::Borrowed(&self.image), extent, &description, is_exact)?;
        if description.kind != Kind::Color {
            return Ok(stored);
        }
        // An image that cannot be converted can only have been encoded as stored.
        let Ok(Some((converted, _))) = self.convert_to_srgb() else {
            return Ok(stored);
        };
        let converted = resize(Cow::Owned(converted), extent, &description, is_exact)?;

        // `lossless` and models skip the conversion, which the file does not record.
        let decoded = decoder.decode_image(file, MipLevel::FULL)?;
        let error = |image: &Image| SquaredError::measure(image.texels(), decoded.texels()).sum;
        Ok(if error(&stored) < error(&converted) { stored } else { converted })
    }
}
