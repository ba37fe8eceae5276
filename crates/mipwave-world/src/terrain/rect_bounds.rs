//! The height bounds of a rectangle, from the file's pyramid and the tiles' own.

use std::ops::RangeInclusive;

use super::resident::LEAF_SIZE_LOG2;
use super::{ResidentTile, Terrain};
use crate::{HeightBounds, MipLevel, TILE_SIZE, TileId};

/// The first and last columns and rows of samples.
type SampleRange = [RangeInclusive<u32>; 2];

impl Terrain {
    /// Bounds of the full-detail surface between two world-space (x, z) corners, which are clamped
    /// to the world. They are empty if it has only holes there.
    ///
    /// Where mip 0 is resident, they are the extremes of the cells that the rectangle touches.
    /// Elsewhere they are the header's bounds for whole tiles, so they always hold.
    pub fn bounds_in(&self, corner: [f64; 2], opposite: [f64; 2]) -> HeightBounds {
        let [first, second] = [corner, opposite].map(|[x, z]| self.to_clamped_samples(x, z));
        let range = [0, 1].map(|axis| {
            first[axis].min(second[axis]) as u32..=first[axis].max(second[axis]).ceil() as u32
        });
        let mut bounds = HeightBounds::EMPTY;
        for row in range[1].start() / TILE_SIZE..=range[1].end() / TILE_SIZE {
            for column in range[0].start() / TILE_SIZE..=range[0].end() / TILE_SIZE {
                let id = TileId::new(MipLevel::FULL, column, row);
                match self.tile(id) {
                    Some(tile) => add_node(tile, &range, TILE_SIZE.ilog2(), [0, 0], &mut bounds),
                    None => bounds = bounds.union(self.tile_bounds(id)),
                }
            }
        }
        bounds
    }
}

/// Expands `bounds` by the samples of `range` in the square of 2^`size_log2` samples at `position`.
fn add_node(
    tile: &ResidentTile,
    range: &SampleRange,
    size_log2: u32,
    position: [u32; 2],
    bounds: &mut HeightBounds,
) {
    let origin = tile.id().origin();
    let [columns, rows] = [0, 1].map(|axis| {
        let start = origin[axis] + (position[axis] << size_log2);
        start.max(*range[axis].start())..(start + (1 << size_log2)).min(range[axis].end() + 1)
    });
    let node = tile.bounds.get((size_log2 - LEAF_SIZE_LOG2) as usize, position[0], position[1]);
    if columns.is_empty() || rows.is_empty() || bounds.union(node) == *bounds {
        return;
    }
    // A node's bounds include its far edge, so they only prune: leaves are read sample by sample.
    if size_log2 == LEAF_SIZE_LOG2 {
        for y in rows {
            for x in columns.clone() {
                let height = tile.samples().get_height(x % TILE_SIZE, y % TILE_SIZE);
                *bounds = bounds.union(height.into());
            }
        }
        return;
    }
    for [x, y] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
        add_node(tile, range, size_log2 - 1, [2 * position[0] + x, 2 * position[1] + y], bounds);
    }
}
