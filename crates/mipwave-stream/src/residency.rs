//! The part of a mip chain that is on the GPU.

use crate::{Extent, Format, MipLevel};

/// A GPU image that holds a texture's levels from `first_level` down to 1x1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Residency {
    /// The size of the file's mip 0.
    pub base_extent: Extent,
    /// The finest level in the image.
    pub first_level: MipLevel,
    /// The texel layout, as a linear format. It is a block format only if `first_level` is a whole
    /// number of blocks, so an image is never padded.
    pub format: Format,
    /// Whether to sample the image as sRGB. It is `false` for formats of one or two channels.
    pub srgb: bool,
}

impl Residency {
    /// The size of `first_level`.
    pub fn extent(self) -> Extent {
        self.base_extent.mip(self.first_level)
    }

    /// The image's levels, finest first.
    pub fn levels(self) -> impl DoubleEndedIterator<Item = MipLevel> + ExactSizeIterator {
        (self.first_level.0..self.base_extent.mip_count()).map(MipLevel)
    }

    /// The index within the GPU image of one of its [`levels`](Self::levels).
    pub fn gpu_level(self, level: MipLevel) -> u32 {
        level.0.saturating_sub(self.first_level.0).into()
    }

    /// The size of `level` in bytes, tightly packed.
    pub fn level_bytes(self, level: MipLevel) -> usize {
        self.format.image_bytes(self.base_extent.mip(level))
    }

    /// The size of all levels in bytes, tightly packed.
    pub fn bytes(self) -> usize {
        self.format.chain_bytes(self.extent())
    }

    /// The 1x1 level.
    pub(crate) fn last_level(self) -> MipLevel {
        MipLevel(self.base_extent.mip_count() - 1)
    }

    pub(crate) fn row_bytes(self, level: MipLevel) -> usize {
        self.format.row_bytes(self.base_extent.mip(level).width as usize)
    }

    /// Whether this image takes at most three quarters of the memory of `other`.
    pub(crate) fn is_much_smaller_than(self, other: Self) -> bool {
        self.bytes() <= other.bytes() / 4 * 3
    }
}
