//! Uncompressed 8-bit images: the output of readers and decoders, and the input of encoders.

use std::borrow::Cow;

use crate::{BufferError, Channels, Extent};

type Rgba = [u8; 4];

/// Tightly packed rows of 8-bit texels with straight alpha, owned or borrowed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image<'a> {
    extent: Extent,
    channels: Channels,
    texels: Cow<'a, [u8]>,
}

impl<'a> Image<'a> {
    /// Wraps `texels`, whose rows run from the top.
    ///
    /// # Errors
    /// If `extent` is empty, or `texels` does not hold exactly `extent.area()` texels.
    pub fn new(
        extent: Extent,
        channels: Channels,
        texels: impl Into<Cow<'a, [u8]>>,
    ) -> Result<Self, BufferError> {
        let texels = texels.into();
        BufferError::check(extent, channels.count(), texels.len())?;
        Ok(Self { extent, channels, texels })
    }

    /// Keeps only `channels` of the RGBA texels in `rgba`, reusing its allocation.
    ///
    /// # Errors
    /// If `extent` is empty, or `rgba` does not hold exactly `extent.area()` texels.
    pub fn from_rgba(
        extent: Extent,
        channels: Channels,
        mut rgba: Vec<u8>,
    ) -> Result<Self, BufferError> {
        fn compact<const N: usize>(bytes: &mut Vec<u8>, select: impl Fn(Rgba) -> [u8; N]) {
            let texel_count = bytes.len() / 4;
            for index in 0..texel_count {
                let selected = select(bytes.as_chunks().0[index]);
                bytes.as_chunks_mut().0[index] = selected;
            }
            bytes.truncate(texel_count * N);
        }
        BufferError::check(extent, 4, rgba.len())?;
        match channels {
            Channels::Gray => compact(&mut rgba, |[gray, ..]| [gray]),
            Channels::GrayAlpha => compact(&mut rgba, |[gray, .., alpha]| [gray, alpha]),
            Channels::Rgb => compact(&mut rgba, |[r, g, b, _]| [r, g, b]),
            Channels::Rgba => {}
        }
        Ok(Self { extent, channels, texels: rgba.into() })
    }

    /// The width and height.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// The layout of a texel.
    pub fn channels(&self) -> Channels {
        self.channels
    }

    /// The rows, top first.
    pub fn texels(&self) -> &[u8] {
        &self.texels
    }

    /// The rows, top first. A borrowed image is copied first.
    pub fn texels_mut(&mut self) -> &mut [u8] {
        self.texels.to_mut()
    }

    /// The rows, top first, as an owned buffer.
    pub fn into_texels(self) -> Vec<u8> {
        self.texels.into_owned()
    }

    /// The texels as RGBA: gray is repeated in R, G and B, and a missing alpha is 255.
    pub fn to_rgba(&self) -> Cow<'_, [[u8; 4]]> {
        fn expand<const N: usize>(bytes: &[u8], map: impl Fn([u8; N]) -> Rgba) -> Cow<'_, [Rgba]> {
            bytes.as_chunks().0.iter().copied().map(map).collect()
        }
        match self.channels {
            Channels::Gray => expand(&self.texels, |[v]| [v, v, v, 255]),
            Channels::GrayAlpha => expand(&self.texels, |[v, a]| [v, v, v, a]),
            Channels::Rgb => expand(&self.texels, |[r, g, b]| [r, g, b, 255]),
            Channels::Rgba => Cow::Borrowed(self.texels.as_chunks().0),
        }
    }
}
