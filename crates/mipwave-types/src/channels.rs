//! The channel layouts of an 8-bit image.

/// The channels of a texel, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channels {
    /// One channel, which RGBA output repeats in R, G and B.
    Gray = 1,
    /// Gray and alpha.
    GrayAlpha = 2,
    /// Red, green and blue.
    Rgb = 3,
    /// Red, green, blue and alpha.
    Rgba = 4,
}

impl Channels {
    /// The layout with `count` channels, or `None` unless `count` is in 1..=4.
    pub fn from_count(count: u8) -> Option<Self> {
        [Self::Gray, Self::GrayAlpha, Self::Rgb, Self::Rgba]
            .into_iter()
            .find(|&channels| channels as u8 == count)
    }

    /// The number of channels, which is also the number of bytes in a texel.
    pub fn count(self) -> usize {
        self as usize
    }

    /// Whether red, green and blue can differ.
    pub fn has_color(self) -> bool {
        matches!(self, Self::Rgb | Self::Rgba)
    }

    /// Whether the last channel is alpha.
    pub fn has_alpha(self) -> bool {
        matches!(self, Self::GrayAlpha | Self::Rgba)
    }

    /// The index of each channel in an RGBA texel.
    pub fn rgba_indices(self) -> &'static [usize] {
        match self {
            Self::Gray => &[0],
            Self::GrayAlpha => &[0, 3],
            Self::Rgb => &[0, 1, 2],
            Self::Rgba => &[0, 1, 2, 3],
        }
    }
}
