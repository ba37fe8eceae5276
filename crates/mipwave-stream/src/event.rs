//! The instructions that an update gives to the engine.

use std::ops::Range;

use crate::{Error, MipLevel, Residency};

/// An instruction for one texture. Apply events in order.
///
/// A texture has up to two images on the GPU: the *shown* one, which is always complete, and a
/// *hidden* one that is being uploaded, possibly over many updates. An engine must handle every
/// variant, so the enum is exhaustive.
#[derive(Debug)]
pub enum Event<'a> {
    /// Create the hidden image.
    Begin(Residency),
    /// Write rows of the hidden image.
    Upload(Upload<'a>),
    /// Complete the hidden image and show it. Free the previously shown one, if any.
    Show {
        /// The image that `Begin` created.
        image: Residency,
        /// This level and the coarser ones were not uploaded: copy them from the previously shown
        /// image, which has the same format.
        kept: Option<MipLevel>,
    },
    /// Replace the shown image with a copy of its coarser levels. There is no hidden image.
    Shrink(Residency),
    /// Free the hidden image.
    Cancel,
    /// Free the shown image, as the texture was removed.
    Free,
    /// The texture stays at its last valid mip. It reports [`Error::NoRoom`] once and any other
    /// error once, until it is [retried](crate::Cache::retry).
    Failed(Error),
}

/// Complete rows of one level, tightly packed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upload<'a> {
    /// The hidden image.
    pub image: Residency,
    /// The level in the file. [`Residency::gpu_level`] converts it to a level of the image.
    pub level: MipLevel,
    /// The texel rows. They start on a block boundary, and end on one or at the level's height.
    pub rows: Range<u32>,
    /// The texels or blocks: at most 256 KiB.
    pub bytes: &'a [u8],
}

impl Upload<'_> {
    /// The size of one row of blocks, or of texels in an uncompressed format.
    pub fn row_bytes(&self) -> usize {
        self.image.row_bytes(self.level)
    }
}
