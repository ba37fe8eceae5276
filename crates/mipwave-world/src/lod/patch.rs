//! The geometry of the quadtree of patches.

use super::camera::Aabb;
use crate::{MipLevel, TILE_SIZE, Terrain, TileGrid, TileId};

/// The cells along a side of a patch. Its mesh has one more vertex a side.
pub const PATCH_CELLS: u32 = 32;

/// A tile has 2^this patches a side.
const PATCHES_PER_TILE_LOG2: u8 = (TILE_SIZE / PATCH_CELLS).ilog2() as u8;

/// A square of [`PATCH_CELLS`] cells of one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PatchId {
    /// The mip whose samples are the patch's vertices.
    pub level: MipLevel,
    /// The first vertex is in column `column * PATCH_CELLS` of that mip.
    pub column: u32,
    /// The first vertex is in row `row * PATCH_CELLS` of that mip.
    pub row: u32,
}

/// A patch to draw.
///
/// A vertex blends from the next coarser level's triangles to its own sample by `detail`,
/// interpolated bilinearly. Normals blend in the same way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Patch {
    /// The patch's level and position.
    pub id: PatchId,
    /// From 0 to 1, at the corners (0, 0), (1, 0), (0, 1) and (1, 1). It is 1 at the root's level.
    pub detail: [f32; 4],
    /// The meters from the camera to the patch's bounding box.
    pub distance: f32,
}

impl PatchId {
    /// The coordinates of the first vertex within the patch's level.
    pub fn origin(self) -> [u32; 2] {
        [self.column * PATCH_CELLS, self.row * PATCH_CELLS]
    }

    /// The patches of the root tile.
    pub(super) fn roots(grid: TileGrid) -> impl Iterator<Item = Self> {
        let level = grid.root().level;
        let [column_count, row_count] = count_patches(grid, level);
        (0..row_count)
            .flat_map(move |row| (0..column_count).map(move |column| Self { level, column, row }))
    }

    /// The up to four patches that refine this one, which must not be in mip 0.
    pub(super) fn children(self, grid: TileGrid) -> impl Iterator<Item = Self> {
        let level = MipLevel(self.level.0 - 1);
        let [column_count, row_count] = count_patches(grid, level);
        let quadrants = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| Self {
            level,
            column: 2 * self.column + x,
            row: 2 * self.row + y,
        });
        quadrants
            .into_iter()
            .filter(move |child| child.column < column_count && child.row < row_count)
    }

    /// The patches of the next coarser level that touch a `corner`. The root's level has none.
    pub(super) fn find_parents_at_corner(
        self,
        grid: TileGrid,
        corner: [u32; 2],
    ) -> impl Iterator<Item = Self> {
        let level = MipLevel(self.level.0 + 1);
        let counts = if level > grid.root().level { [0, 0] } else { count_patches(grid, level) };
        let to_parents =
            |vertex: u32, count: u32| vertex.saturating_sub(1) / 2..count.min(vertex / 2 + 1);
        let columns = to_parents(self.column + corner[0], counts[0]);
        to_parents(self.row + corner[1], counts[1])
            .flat_map(move |row| columns.clone().map(move |column| Self { level, column, row }))
    }

    /// The tiles that hold the children's vertices, and the ring of samples that normals read.
    pub(super) fn finer_tiles(self, grid: TileGrid) -> impl Iterator<Item = TileId> {
        let level = MipLevel(self.level.0 - 1);
        let extent = grid.level_extent(level);
        let to_tiles = |origin: u32, length: u32| {
            let last = (2 * (origin + PATCH_CELLS) + 1).min(length - 1);
            (2 * origin).saturating_sub(1) / TILE_SIZE..=last / TILE_SIZE
        };
        let [x, y] = self.origin();
        let columns = to_tiles(x, extent.width);
        to_tiles(y, extent.height)
            .flat_map(move |row| columns.clone().map(move |column| TileId::new(level, column, row)))
    }

    /// Bounds from the header alone, so that they do not jump when a tile arrives.
    pub(super) fn world_bounds(self, terrain: &Terrain) -> Aabb {
        let shift = PATCHES_PER_TILE_LOG2.saturating_sub(self.level.0);
        let level = MipLevel(self.level.0.saturating_sub(PATCHES_PER_TILE_LOG2));
        let heights =
            terrain.tile_bounds(TileId::new(level, self.column >> shift, self.row >> shift));
        // An area of holes must still split, or its neighbors could not.
        let heights =
            if heights.is_empty() { terrain.tile_bounds(terrain.grid().root()) } else { heights };
        let get_corner = |offset: u32, height: f32| {
            let samples = self.origin().map(|origin| f64::from((origin + offset) << self.level.0));
            let [x, z] = terrain.placement().to_world(samples);
            [x, height.into(), z]
        };
        Aabb { min: get_corner(0, heights.min), max: get_corner(PATCH_CELLS, heights.max) }
    }
}

/// The columns and rows of patches that cover the world's cells at `level`.
fn count_patches(grid: TileGrid, level: MipLevel) -> [u32; 2] {
    let extent = grid.extent();
    [extent.width, extent.height].map(|side| (side - 1).div_ceil(PATCH_CELLS << level.0))
}
