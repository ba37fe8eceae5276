//! The geometry of the mip chain and of its quadtree of tiles.

use std::fmt;

use crate::{Extent, MipLevel};

/// The width and height of a tile, in samples of its own level.
pub const TILE_SIZE: u32 = 256;

/// The position of a tile in the quadtree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileId {
    /// The mip that the tile belongs to.
    pub level: MipLevel,
    /// The tile's first sample is in column `column * TILE_SIZE` of that mip.
    pub column: u32,
    /// The tile's first sample is in row `row * TILE_SIZE` of that mip.
    pub row: u32,
}

impl TileId {
    /// The tile at `column` and `row` of `level`.
    pub const fn new(level: MipLevel, column: u32, row: u32) -> Self {
        Self { level, column, row }
    }

    /// The tile that holds sample (`x`, `y`) of `level`.
    pub const fn from_sample(level: MipLevel, x: u32, y: u32) -> Self {
        Self::new(level, x / TILE_SIZE, y / TILE_SIZE)
    }

    /// The coordinates of the tile's first sample within its level.
    pub const fn origin(self) -> [u32; 2] {
        [self.column * TILE_SIZE, self.row * TILE_SIZE]
    }

    /// The tile of the next coarser level that covers this one.
    pub const fn parent(self) -> Self {
        Self::new(MipLevel(self.level.0 + 1), self.column / 2, self.row / 2)
    }
}

impl fmt::Display for TileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tile ({}, {}) of {}", self.column, self.row, self.level)
    }
}

/// The levels and tiles of a map. Sample (x, y) of level `n` is sample (x, y) * 2ⁿ of level 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileGrid {
    extent: Extent,
}

impl TileGrid {
    /// The grid of a map whose level 0 has `extent`, from 1 to 65536 a side.
    pub const fn new(extent: Extent) -> Self {
        Self { extent }
    }

    /// The size of level 0.
    pub const fn extent(self) -> Extent {
        self.extent
    }

    /// The level of 1x1 samples, which is the first in a file.
    pub fn coarsest_level(self) -> MipLevel {
        MipLevel(self.extent.width.max(self.extent.height).next_power_of_two().ilog2() as u8)
    }

    /// The finest tile that covers the whole map.
    pub fn root(self) -> TileId {
        let level = self.coarsest_level().0.saturating_sub(TILE_SIZE.ilog2() as u8);
        TileId::new(MipLevel(level), 0, 0)
    }

    /// The size of `level`: each side is halved, rounding up.
    #[inline]
    pub fn level_extent(self, level: MipLevel) -> Extent {
        let scale = |side: u32| ((side - 1) >> level.0.min(31)) + 1;
        Extent::new(scale(self.extent.width), scale(self.extent.height))
    }

    /// The columns and rows of tiles in `level`.
    #[inline]
    pub fn tile_counts(self, level: MipLevel) -> Extent {
        let Extent { width, height } = self.level_extent(level);
        Extent::new(width.div_ceil(TILE_SIZE), height.div_ceil(TILE_SIZE))
    }

    /// Whether the map has `tile`.
    pub fn contains(self, tile: TileId) -> bool {
        let counts = self.tile_counts(tile.level);
        tile.level <= self.coarsest_level()
            && tile.column < counts.width
            && tile.row < counts.height
    }

    /// The size of `tile`, which is clipped to its level. The map must contain `tile`.
    pub fn tile_extent(self, tile: TileId) -> Extent {
        let Extent { width, height } = self.level_extent(tile.level);
        let [x, y] = tile.origin();
        Extent::new((width - x).min(TILE_SIZE), (height - y).min(TILE_SIZE))
    }

    /// The index of `tile` among the tiles of its level, which are in row-major order.
    #[inline]
    pub fn tile_index(self, tile: TileId) -> usize {
        (tile.row * self.tile_counts(tile.level).width + tile.column) as usize
    }

    /// The tiles of `level`, in row-major order.
    pub fn tiles(self, level: MipLevel) -> impl Iterator<Item = TileId> {
        let Extent { width, height } = self.tile_counts(level);
        (0..height).flat_map(move |row| (0..width).map(move |x| TileId::new(level, x, row)))
    }

    /// Every tile, in file order: from the coarsest level to level 0.
    pub fn all_tiles(self) -> impl Iterator<Item = TileId> {
        (0..=self.coarsest_level().0).rev().flat_map(move |level| self.tiles(MipLevel(level)))
    }

    /// The up to four tiles that are predicted from `tile`.
    pub fn children(self, tile: TileId) -> impl Iterator<Item = TileId> {
        let get_quadrants = move |level| {
            [[0, 0], [1, 0], [0, 1], [1, 1]]
                .map(|[x, y]| TileId::new(level, 2 * tile.column + x, 2 * tile.row + y))
        };
        let quadrants = tile.level.finer().into_iter().flat_map(get_quadrants);
        quadrants.filter(move |&child| self.contains(child))
    }
}
