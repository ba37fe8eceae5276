//! Heights and normals at single positions, from the finest resident tile.

use super::cell::Cell;
use super::{ResidentTile, Terrain};
use crate::{MipLevel, TILE_SIZE, TileId};

impl Terrain {
    /// The bilinear height at world-space `x` and `z`, which are clamped to the world.
    ///
    /// It is NaN where a hole has nonzero weight, and while no tile is resident.
    pub fn height_at(&self, x: f64, z: f64) -> f32 {
        self.interpolate(self.to_clamped_samples(x, z), Cell::interpolate_bilinear) as f32
    }

    /// Like [`height_at`](Self::height_at), on the triangles that are drawn and that rays hit.
    ///
    /// A cell's diagonal runs from its corner with the higher x to the one with the higher z.
    pub fn triangle_height_at(&self, x: f64, z: f64) -> f32 {
        self.interpolate(self.to_clamped_samples(x, z), Cell::interpolate_triangles) as f32
    }

    /// The smooth unit normal at world-space `x` and `z`, as (x, up, z).
    ///
    /// It uses central differences, and one-sided differences next to the world's edge or a hole.
    pub fn normal_at(&self, x: f64, z: f64) -> [f32; 3] {
        let center = self.to_clamped_samples(x, z);
        let cell_size = f64::from(1 << self.level_at(x, z).map_or(0, |level| level.0));
        let get_height = |position| self.interpolate(position, Cell::interpolate_bilinear);
        let get_slope = |axis: usize| {
            let [(start, start_height), (end, end_height)] =
                [-cell_size, cell_size].map(|offset| {
                    let mut neighbor = center;
                    neighbor[axis] += offset;
                    let neighbor = self.clamp(neighbor);
                    match get_height(neighbor) {
                        height if height.is_nan() => (center[axis], get_height(center)),
                        height => (neighbor[axis], height),
                    }
                });
            let slope = (end_height - start_height) / (end - start);
            if slope.is_finite() { slope / self.placement().spacing[axis] } else { 0.0 }
        };
        slope_to_normal([get_slope(0), get_slope(1)])
    }

    /// The level that queries use at world-space `x` and `z`, or `None` if no tile is resident.
    pub fn level_at(&self, x: f64, z: f64) -> Option<MipLevel> {
        let [x, y] = self.to_clamped_samples(x, z).map(|coordinate| coordinate as u32);
        Some(self.find_finest_tile(MipLevel::FULL, x, y)?.id().level)
    }

    /// Sample (`x`, `y`) of mip 0, or NaN for a hole. See [`sample_mip`](Self::sample_mip).
    pub fn sample(&self, x: u32, y: u32) -> f32 {
        self.sample_mip(MipLevel::FULL, x, y)
    }

    /// Sample (`x`, `y`) of `level`, clamped to its edge. If its tile is not resident, it is
    /// interpolated on the triangles of the finest coarser one.
    pub fn sample_mip(&self, level: MipLevel, x: u32, y: u32) -> f32 {
        let extent = self.grid.level_extent(level);
        let root_level = self.grid.root().level;
        let [x, y] = [x.min(extent.width - 1), y.min(extent.height - 1)]
            .map(|coordinate| coordinate << level.0.min(16));
        let Some(tile) = self.find_finest_tile(level.min(root_level), x, y) else {
            return f32::NAN;
        };
        let shift = tile.id().level.0;
        if shift <= level.0 {
            return tile.samples().get_height((x >> shift) % TILE_SIZE, (y >> shift) % TILE_SIZE);
        }
        interpolate_in_tile(tile, [x, y].map(f64::from), Cell::interpolate_triangles) as f32
    }

    /// The finest resident tile, from `level` up, that covers sample (`x`, `y`) of mip 0.
    #[inline]
    pub(super) fn find_finest_tile(
        &self,
        level: MipLevel,
        x: u32,
        y: u32,
    ) -> Option<&ResidentTile> {
        (level.0..self.tiles.len() as u8).find_map(|level| {
            self.tile(TileId::from_sample(MipLevel(level), x >> level, y >> level))
        })
    }

    pub(super) fn to_clamped_samples(&self, x: f64, z: f64) -> [f64; 2] {
        self.clamp(self.placement().to_samples([x, z]))
    }

    /// Applies `max` before `min`, so that NaN becomes 0.
    fn clamp(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let extent = self.grid.extent();
        [(x, extent.width), (y, extent.height)]
            .map(|(coordinate, length)| coordinate.max(0.0).min(f64::from(length - 1)))
    }

    fn interpolate(&self, position: [f64; 2], method: impl Fn(&Cell, [f64; 2]) -> f64) -> f64 {
        let tile = self.find_finest_tile(MipLevel::FULL, position[0] as u32, position[1] as u32);
        tile.map_or(f64::NAN, |tile| interpolate_in_tile(tile, position, method))
    }
}

/// `position` counts samples of mip 0, and lies within `tile`.
fn interpolate_in_tile(
    tile: &ResidentTile,
    position: [f64; 2],
    method: impl Fn(&Cell, [f64; 2]) -> f64,
) -> f64 {
    let [x, y] = position.map(|coordinate| coordinate / f64::from(1 << tile.id().level.0));
    let [column, row] = [x as u32, y as u32];
    method(&Cell::load(tile, column, row), [x - f64::from(column), y - f64::from(row)])
}

/// The upward unit normal of a plane that rises by `slope` for each meter of x and z.
pub(super) fn slope_to_normal([x, z]: [f64; 2]) -> [f32; 3] {
    let length = (x * x + 1.0 + z * z).sqrt();
    [-x, 1.0, -z].map(|component| (component / length) as f32)
}
