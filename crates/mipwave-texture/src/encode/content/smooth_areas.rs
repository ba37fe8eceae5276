//! Finds the areas that consist of noise-free gradients, such as the charts of a lightmap.

use std::ops::{Add, Range};

use mipwave_coefficients::{BLOCK_HEIGHT, BLOCK_WIDTH};
use mipwave_types::{Extent, MipLevel};

use super::tile::{TILE_SIZE, Tile, TilePlane};

/// Areas are classified in square cells of this many texels of mip 0 a side.
const CELL_SIZE: usize = 32;

/// The most that a planar tile deviates from its plane, as a variance in 8-bit units. Rounding alone
/// gives 1/12.
const MAX_PLANAR_VARIANCE: f32 = 0.25;

/// The least slope of a gradient, in 8-bit units a texel.
const MIN_SLOPE: f32 = 0.3;

/// The fraction of tiles that are gradients in a smooth area. It is lower for a whole texture,
/// because the edges of its charts take many of the tiles.
const MIN_LOCAL_GRADIENT_FRACTION: f32 = 0.8;
const MIN_OVERALL_GRADIENT_FRACTION: f32 = 0.4;

/// Counts of the sampled tiles that are not constant.
#[derive(Clone, Copy, Default)]
struct TileCounts {
    total: u32,
    planar: u32,
    /// The planar ones with a slope.
    gradient: u32,
}

impl Add for TileCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            planar: self.planar + other.planar,
            gradient: self.gradient + other.gradient,
        }
    }
}

impl TileCounts {
    fn has_gradients(self, min_fraction: f32) -> bool {
        const MIN_GRADIENT_COUNT: u32 = 12;
        self.gradient >= MIN_GRADIENT_COUNT
            && self.gradient as f32 >= min_fraction * self.total as f32
    }
}

pub(super) struct SmoothnessCounts {
    column_count: usize,
    cells: Vec<TileCounts>,
}

impl SmoothnessCounts {
    pub fn new(extent: Extent) -> Self {
        let column_count = (extent.width as usize).div_ceil(CELL_SIZE);
        let row_count = (extent.height as usize).div_ceil(CELL_SIZE);
        Self { column_count, cells: vec![TileCounts::default(); column_count * row_count] }
    }

    pub fn add_tile(&mut self, tile: &Tile) {
        let mut slopes = tile.color_planes().iter().map(fit_plane);
        let max_slope = slopes.try_fold(0.0, |max: f32, slope| Some(max.max(slope?)));
        let cell = &mut self.cells[tile.y / CELL_SIZE * self.column_count + tile.x / CELL_SIZE];
        cell.total += 1;
        cell.planar += u32::from(max_slope.is_some());
        cell.gradient += u32::from(max_slope.is_some_and(|slope| slope >= MIN_SLOPE));
    }

    /// A cell is smooth if it and its neighbors have mostly gradients. In a texture that has mostly
    /// gradients, they need only be planar.
    pub fn into_areas(self) -> SmoothAreas {
        let Self { column_count, cells } = self;
        let row_count = cells.len() / column_count;
        let overall = cells.iter().copied().fold(TileCounts::default(), Add::add);
        let list_neighbors = |index: usize, len: usize| index.saturating_sub(1)..len.min(index + 2);
        let classify_cell = |index: usize| {
            let columns = list_neighbors(index % column_count, column_count);
            let rows = list_neighbors(index / column_count, row_count);
            let neighbors = rows.flat_map(|row| &cells[row * column_count..][columns.clone()]);
            let counts = neighbors.copied().fold(TileCounts::default(), Add::add);
            counts.has_gradients(MIN_LOCAL_GRADIENT_FRACTION)
                || overall.has_gradients(MIN_OVERALL_GRADIENT_FRACTION)
                    && 4 * counts.planar >= counts.total
        };
        let is_smooth: Vec<bool> = (0..cells.len()).map(classify_cell).collect();
        let smooth_cells = cells.iter().zip(&is_smooth).filter(|&(_, &is_smooth)| is_smooth);
        let smooth_count: u32 = smooth_cells.map(|(cell, _)| cell.total).sum();
        let fraction = smooth_count as f32 / overall.total.max(1) as f32;
        SmoothAreas { fraction, column_count, is_smooth }
    }
}

/// The slope of the least-squares plane through `values`, or `None` if they are not planar.
fn fit_plane(values: &TilePlane) -> Option<f32> {
    // Twice each coordinate, relative to the center.
    const COORDINATES: [i32; TILE_SIZE] = [-3, -1, 1, 3];
    const COORDINATE_ENERGY: f32 = 80.0;
    const DEGREES_OF_FREEDOM: f32 = 13.0;
    let mut sums = [0; 4];
    for (index, &value) in values.iter().enumerate() {
        let value = i32::from(value - values[0]);
        sums[0] += value;
        sums[1] += value * value;
        sums[2] += value * COORDINATES[index % TILE_SIZE];
        sums[3] += value * COORDINATES[index / TILE_SIZE];
    }
    let [sum, energy, x_moment, y_moment] = sums.map(|sum| sum as f32);
    let slope_energy = (x_moment * x_moment + y_moment * y_moment) / COORDINATE_ENERGY;
    let residual_energy = energy - sum * sum / values.len() as f32 - slope_energy;
    // Steep gradients are also more curved.
    let max_energy = MAX_PLANAR_VARIANCE * DEGREES_OF_FREEDOM + slope_energy / 30.0;
    (residual_energy <= max_energy).then(|| (4.0 * slope_energy / COORDINATE_ENERGY).sqrt())
}

pub struct SmoothAreas {
    /// The fraction of the texels outside constant areas that lie in smooth cells.
    pub fraction: f32,
    column_count: usize,
    is_smooth: Vec<bool>,
}

impl SmoothAreas {
    /// Sets whether each block in `block_row` of `level` overlaps a smooth cell.
    pub fn mark_blocks(&self, level: MipLevel, block_row: usize, is_smooth: &mut [bool]) {
        let list_cells = |block: usize, block_size: usize, cell_count: usize| -> Range<usize> {
            let texel_count = (2 * block_size) << level.0;
            let end = ((block + 1) * texel_count).div_ceil(CELL_SIZE).min(cell_count);
            (block * texel_count / CELL_SIZE).min(end)..end
        };
        let rows = list_cells(block_row, BLOCK_HEIGHT, self.is_smooth.len() / self.column_count);
        for (column, is_smooth) in is_smooth.iter_mut().enumerate() {
            let columns = list_cells(column, BLOCK_WIDTH, self.column_count);
            *is_smooth = rows.clone().any(|row| {
                self.is_smooth[row * self.column_count..][columns.clone()].contains(&true)
            });
        }
    }
}
