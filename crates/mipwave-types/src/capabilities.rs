//! Which families of compressed formats a device samples.

/// A family of block-compressed formats, which a device supports as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compression {
    /// BC1 to BC7.
    Bc,
    /// ETC2 and EAC.
    Etc2,
    /// ASTC with low dynamic range.
    Astc,
}

/// The set of [`Compression`] families that a device samples. Uncompressed formats need none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Capabilities {
    /// A bit for each `Compression`.
    families: u8,
}

impl Capabilities {
    /// A device that samples only uncompressed formats.
    pub const UNCOMPRESSED: Self = Self { families: 0 };
    /// A desktop GPU, which samples BC1 to BC7.
    pub const BC: Self = Self::UNCOMPRESSED.with(Compression::Bc, true);
    /// A device that samples every format.
    pub const ALL: Self = Self { families: u8::MAX };

    /// Sets whether the device samples `family`.
    #[must_use]
    pub const fn with(self, family: Compression, is_supported: bool) -> Self {
        let bit = 1 << family as u8;
        Self { families: if is_supported { self.families | bit } else { self.families & !bit } }
    }

    /// Whether the device samples `family`.
    pub const fn supports(self, family: Compression) -> bool {
        self.families & (1 << family as u8) != 0
    }
}

impl Default for Capabilities {
    /// [`Capabilities::BC`].
    fn default() -> Self {
        Self::BC
    }
}

#[cfg(feature = "wgpu")]
impl From<wgpu_types::Features> for Capabilities {
    fn from(features: wgpu_types::Features) -> Self {
        use wgpu_types::Features;
        Self::UNCOMPRESSED
            .with(Compression::Bc, features.contains(Features::TEXTURE_COMPRESSION_BC))
            .with(Compression::Etc2, features.contains(Features::TEXTURE_COMPRESSION_ETC2))
            .with(Compression::Astc, features.contains(Features::TEXTURE_COMPRESSION_ASTC))
    }
}
