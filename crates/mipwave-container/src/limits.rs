//! Size limits, checked before anything is allocated for an image.

use crate::{Error, Extent, FileKind};

/// The largest images to accept. The defaults are the formats' own limits; callers can lower them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The longest side of a texture, at most 32768.
    pub max_texture_dimension: u32,
    /// The longest side of a heightmap, at most 65536.
    pub max_heightmap_dimension: u32,
}

impl Limits {
    /// The limits of the formats. Raising a field above these has no effect.
    pub const FORMAT: Self = Self { max_texture_dimension: 32768, max_heightmap_dimension: 65536 };

    /// Accepts an extent that is neither empty nor too large.
    pub fn check(&self, kind: FileKind, extent: Extent) -> Result<(), Error> {
        let limit = self.side(kind).min(Self::FORMAT.side(kind));
        if extent.area() == 0 {
            Err(Error::Empty { extent })
        } else if extent.width.max(extent.height) > limit {
            Err(Error::TooLarge { kind, extent, limit })
        } else {
            Ok(())
        }
    }

    fn side(&self, kind: FileKind) -> u32 {
        match kind {
            FileKind::Texture => self.max_texture_dimension,
            FileKind::Heightmap => self.max_heightmap_dimension,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::FORMAT
    }
}
