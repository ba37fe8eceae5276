//! The sizes of a mip chain, and the range of blocks that each level occupies.

use std::ops::Range;

use crate::dense::FixedPointScale;
use crate::{Error, Extent, Format, MipFilter, MipLevel, Rect};

/// A mip with no side longer than this stores one exact sample in each block. Regions need that, as
/// such mips are too small to share whole blocks along an edge.
const MAX_EXACT_DIMENSION: u32 = 5;

/// A heightmap's format, size, mips and GPU layout: all but its blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub(crate) format: Format,
    pub(crate) mip_filter: MipFilter,
    pub(crate) scale: FixedPointScale,
    /// From mip 0.
    pub(crate) levels: Vec<Level>,
}

/// One mip's grid of blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Level {
    pub extent: Extent,
    /// The samples in a block.
    pub block: Extent,
    /// The blocks in the level.
    pub grid: Extent,
    /// The number of blocks in all larger levels.
    pub offset: usize,
}

impl Layout {
    pub(crate) fn new(
        extent: Extent,
        format: Format,
        mip_filter: MipFilter,
        scale: FixedPointScale,
    ) -> Self {
        let level = |extent: Extent, offset| {
            let is_exact = offset > 0 && extent.width.max(extent.height) <= MAX_EXACT_DIMENSION;
            let block = if is_exact { Extent::new(1, 1) } else { format.block_extent() };
            Level { extent, block, grid: Rect::from(extent).cells(block).extent(), offset }
        };
        let levels = std::iter::successors(Some(level(extent, 0)), |finer| {
            let has_coarser = mip_filter != MipFilter::None && finer.extent.area() > 1;
            has_coarser
                .then(|| level(to_coarser_level(finer.extent.into()).extent(), finer.blocks().end))
        });
        Self { format, mip_filter, scale, levels: levels.collect() }
    }

    /// The block format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// How the mips were made.
    pub fn mip_filter(&self) -> MipFilter {
        self.mip_filter
    }

    /// The size of mip 0.
    pub fn extent(&self) -> Extent {
        self.levels[0].extent
    }

    /// The number of mips, counting mip 0.
    pub fn level_count(&self) -> u8 {
        self.levels.len() as u8
    }

    /// The size of a mip. Sides halve rounding *up*, so 1025 becomes 513.
    pub fn level_extent(&self, level: MipLevel) -> Result<Extent, Error> {
        Ok(self.level(level)?.extent)
    }

    pub(crate) fn level(&self, level: MipLevel) -> Result<&Level, Error> {
        self.levels.get(level.index()).ok_or_else(|| {
            let coarsest = MipLevel(self.level_count() - 1);
            mipwave_container::Error::NoSuchLevel { level, coarsest }.into()
        })
    }
}

impl Level {
    /// The level's blocks among those of the whole chain.
    pub fn blocks(&self) -> Range<usize> {
        self.offset..self.offset + self.grid.area() as usize
    }

    /// The index of one block among those of the whole chain.
    pub fn block_index(&self, column: u32, row: u32) -> usize {
        self.offset + Rect::from(self.grid).index(column, row)
    }

    /// Whether each block is a single sample.
    pub fn is_exact(&self) -> bool {
        self.block.width == 1
    }
}

/// The samples of the next smaller mip that depend on `rect`.
pub(crate) fn to_coarser_level(rect: Rect) -> Rect {
    rect.cells(Extent::new(2, 2))
}
