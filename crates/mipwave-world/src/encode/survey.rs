//! The first pass over the source: its bounds, its overview mip, and whether it is quantized.

use mipwave_wavelet::{BoundsPyramid, Quantizer};

use super::source::{HeightSource, Window, read_normalized};
use crate::{Error, HeightBounds, MipLevel, Rect, TILE_SIZE, TileGrid};

const ROWS_PER_READ: u32 = 32;

/// The codes per meter that sources commonly have, from the coarsest.
const CANDIDATE_SCALES: [f32; 6] = [1.0, 4.0, 10.0, 100.0, 256.0, 1000.0];

pub struct Survey {
    pub overview: Window,
    /// As [`WorldInfo::source_bounds`](crate::WorldInfo::source_bounds).
    pub bounds: BoundsPyramid,
    /// The lowest candidate scale at which every height is exactly a code.
    pub exact_scale: Option<f32>,
}

impl Survey {
    pub fn run(
        source: &mut dyn HeightSource,
        overview_level: MipLevel,
        report_progress: &mut dyn FnMut(f64),
    ) -> Result<Self, Error> {
        let extent = source.extent();
        let grid = TileGrid::new(extent);
        let tile_counts = grid.tile_counts(MipLevel::FULL);
        let overview_extent = grid.level_extent(overview_level);
        let overview_stride = 1 << overview_level.0;

        let mut overview = Vec::with_capacity(overview_extent.area() as usize);
        let mut leaves = vec![HeightBounds::EMPTY; tile_counts.area() as usize];
        let mut scales = CANDIDATE_SCALES.to_vec();
        let mut strip = Vec::new();
        for top in (0..extent.height).step_by(ROWS_PER_READ as usize) {
            let rect = Rect::new(0, top, extent.width, ROWS_PER_READ.min(extent.height - top));
            read_normalized(source, rect, &mut strip)?;
            for (y, row) in (top..).zip(strip.chunks_exact(extent.width as usize)) {
                if overview_stride == 1 {
                    overview.extend_from_slice(row);
                } else if y.is_multiple_of(overview_stride) {
                    let columns = 0..overview_extent.width as usize;
                    overview.extend(columns.map(|x| row[x << overview_level.0]));
                }
                add_row_to_bounds(&mut leaves, y, row);
                // Whole numbers are exact at every scale, within the magnitude checked below.
                if scales.first() != Some(&1.0) || !is_exact_at_scale(row, 1.0) {
                    scales.retain(|&scale| is_exact_at_scale(row, scale));
                }
            }
            report_progress(f64::from(top + rect.height) / f64::from(extent.height));
        }

        let bounds = BoundsPyramid::new(tile_counts, leaves);
        let HeightBounds { min, max } = bounds.total();
        let is_in_range = |&scale: &f32| max.max(-min) * scale < (1 << 23) as f32;
        Ok(Self {
            overview: Window {
                level: overview_level,
                rect: overview_extent.into(),
                heights: overview,
            },
            bounds,
            exact_scale: scales.first().copied().filter(is_in_range),
        })
    }
}

/// Adds row `y` to its tiles. A tile's first row and column also count for the tile before it.
fn add_row_to_bounds(leaves: &mut [HeightBounds], y: u32, row: &[f32]) {
    let tile_size = TILE_SIZE as usize;
    let column_count = row.len().div_ceil(tile_size);
    for (column, start) in (0..row.len()).step_by(tile_size).enumerate() {
        let bounds = HeightBounds::from_heights(&row[start..row.len().min(start + tile_size + 1)]);
        for tile_row in [y.saturating_sub(1) / TILE_SIZE, y / TILE_SIZE] {
            let leaf = &mut leaves[tile_row as usize * column_count + column];
            *leaf = leaf.union(bounds);
        }
    }
}

fn is_exact_at_scale(row: &[f32], scale: f32) -> bool {
    let quantizer = Quantizer { scale, ..Quantizer::FLOAT_BITS };
    let is_exact = |height: f32| quantizer.to_height(quantizer.to_code(height)) == height;
    row.iter().fold(true, |all, &height| all & (is_exact(height) | height.is_nan()))
}
