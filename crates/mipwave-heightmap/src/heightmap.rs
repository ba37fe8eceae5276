//! A block-compressed heightmap in memory, independent of how it is stored in a file.

use std::fmt;

use crate::decoder::{Decoder, LevelView};
#[cfg(feature = "encoder")]
use crate::edit_cache::SourceBlockCache;
use crate::error::check_length;
use crate::format::Block;
use crate::layout::Level;
use crate::sea::Sea;
use crate::{Error, Extent, Layout, MipLevel, Rect, SimdLevel};

/// A compressed heightmap with its mips. It is queried, edited and uploaded without decompression.
#[derive(Clone)]
pub struct Heightmap {
    pub(crate) layout: Layout,
    pub(crate) sea: Sea,
    /// The contents of the GPU texture, which start with the blocks of each level from mip 0.
    pub(crate) blocks: Vec<Block>,
    pub(crate) simd: SimdLevel,
    #[cfg(feature = "encoder")]
    pub(crate) edit_cache: SourceBlockCache,
}

impl Heightmap {
    /// Allocates a map whose blocks the caller must fill in.
    pub(crate) fn zeroed(layout: Layout, sea: Sea, simd: SimdLevel) -> Self {
        let mut blocks = vec![Block::default(); layout.block_atlas().area() as usize];
        crate::gpu_tables::write_tables(layout.format, sea, &mut blocks[layout.table_range()]);
        Self {
            blocks,
            layout,
            sea,
            simd,
            #[cfg(feature = "encoder")]
            edit_cache: SourceBlockCache::default(),
        }
    }

    /// The format, mips and GPU layout.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The size of mip 0.
    pub fn extent(&self) -> Extent {
        self.layout.extent()
    }

    /// The height that decodes exactly in every mip, if the map was encoded with a sea.
    pub fn sea_level(&self) -> Option<f32> {
        self.sea.is_present().then_some(self.sea.level())
    }

    /// The lowest and highest heights of mip 0, or `None` if every sample is a hole.
    ///
    /// It decodes the whole mip, a few rows at a time.
    pub fn height_range(&self) -> Option<[f32; 2]> {
        self.level_view(&self.layout.levels[0]).height_range()
    }

    /// Overrides the detected instruction set. The results are the same on every set.
    pub fn set_simd(&mut self, simd: SimdLevel) {
        self.simd = simd;
    }

    /// Decodes one mip, row by row, with NaN for holes.
    ///
    /// # Errors
    /// If the map has no mip `level`.
    pub fn decode(&self, level: MipLevel) -> Result<Vec<f32>, Error> {
        let level = self.layout.level(level)?;
        Ok(self.level_view(level).decode_to_vec(level.extent.into()))
    }

    /// Decodes `rect` of one mip into `out`, row by row, as for a collision shape.
    ///
    /// # Errors
    /// If the map has no mip `level`, `rect` is not within it, or `out` is not the size of `rect`.
    pub fn decode_rect(&self, level: MipLevel, rect: Rect, out: &mut [f32]) -> Result<(), Error> {
        let level = self.layout.level(level)?;
        rect.check_within(level.extent)?;
        check_length(rect.extent(), out)?;
        self.level_view(level).decode_rect(rect, out);
        Ok(())
    }

    #[inline]
    pub(crate) fn decoder(&self) -> Decoder {
        Decoder::new(&self.layout, self.sea, self.simd)
    }

    pub(crate) fn level_view(&self, level: &Level) -> LevelView<'_> {
        LevelView { decoder: self.decoder(), level: *level, blocks: &self.blocks[level.blocks()] }
    }
}

impl fmt::Debug for Heightmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heightmap")
            .field("layout", &self.layout)
            .field("sea_level", &self.sea_level())
            .finish_non_exhaustive()
    }
}
