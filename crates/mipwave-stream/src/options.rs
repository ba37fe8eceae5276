//! The caller's choice of one texture's GPU format.

use crate::{Capabilities, Format, Texture};

/// The GPU format and transfer function of one texture.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The format of each image whose size and device allow it.
    pub format: FormatChoice,
    /// Whether to sample the texture as sRGB. `None` follows the file.
    pub srgb: Option<bool>,
}

impl Options {
    /// The format that these options give `texture` on a device with `capabilities`.
    ///
    /// It is an sRGB format if the texture is sampled as sRGB. The cache applies
    /// [`Format::or_fallback`] to it for each image.
    pub fn select_format(&self, texture: &Texture, capabilities: Capabilities) -> Format {
        let format = match self.format {
            FormatChoice::Automatic => texture.preferred_format(capabilities),
            FormatChoice::SamplesRgb => texture.preferred_rgb_format(capabilities),
            FormatChoice::Fixed(format) => format,
            FormatChoice::With(select_format) => select_format(texture),
        };
        format.with_srgb(self.srgb.unwrap_or(texture.is_srgb() || format.is_srgb()))
    }
}

/// Selects a texture's format.
///
/// ```
/// use mipwave_stream::{FormatChoice, Options};
///
/// // For a shader that reads gray data from G or B, where a one-channel format has zeros.
/// let options = Options { format: FormatChoice::SamplesRgb, ..Options::default() };
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum FormatChoice {
    /// The smallest format that preserves what the file records: [`Texture::preferred_format`].
    #[default]
    Automatic,
    /// Like `Automatic`, for a shader that reads R, G and B, so the format holds all three.
    SamplesRgb,
    /// The given format, regardless of the file's content.
    Fixed(Format),
    /// The result of a function, which is called once when the header is parsed.
    With(fn(&Texture) -> Format),
}
