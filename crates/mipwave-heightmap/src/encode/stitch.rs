//! Synchronization of the edge that two regions share, after an edit.

use super::dirty_rects::find_dirty_rects;
use super::regions::RegionSize;
use crate::{Error, Extent, Heightmap, Rect};

/// The position of a neighboring region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// In the next column.
    Right,
    /// In the next row.
    Below,
}

impl Heightmap {
    /// Copies the shared edge from `neighbor`, at every mip, to close the crack after an edit.
    ///
    /// Returns the rectangles of the [texture](Self::texels) to upload. Stitch `neighbor` to its
    /// own neighbors first, so that the corner sample propagates.
    ///
    /// # Errors
    /// If the maps are not regions of one world, or their size has no shared edge.
    pub fn stitch(&mut self, side: Side, neighbor: &Self) -> Result<Vec<Rect>, Error> {
        let extent = self.extent();
        let Extent { width, height } = extent;
        if width != height || width % 2 == 0 || RegionSize::new(width).is_err() {
            return Err(Error::NoSharedEdge { extent });
        }
        self.check_same_world(neighbor)?;
        let mut dirty_rects = Vec::new();
        for level in self.layout.levels.iter().filter(|level| level.extent.area() > 1) {
            let Extent { width, height } = level.grid;
            let edge = match side {
                Side::Right => Rect::new(width - 1, 0, 1, height),
                Side::Below => Rect::new(0, height - 1, width, 1),
            };
            for (x, y) in edge.points() {
                let index = level.block_index(x, y);
                self.blocks[index] = neighbor.blocks[level.block_index(x - edge.x, y - edge.y)];
                self.edit_cache.remove(index);
            }
            dirty_rects.extend(find_dirty_rects(&self.layout, level, edge));
        }
        Ok(dirty_rects)
    }

    /// Checks that a block of `other` decodes to the same heights in this map.
    fn check_same_world(&self, other: &Self) -> Result<(), Error> {
        let comparisons = [
            ("size", self.extent() == other.extent()),
            ("format", self.layout.format == other.layout.format),
            ("mip filter", self.layout.mip_filter == other.layout.mip_filter),
            ("height range", self.layout == other.layout),
            ("sea level", self.sea == other.sea),
        ];
        match comparisons.into_iter().find(|(_, is_equal)| !is_equal) {
            Some((field, _)) => Err(Error::RegionMismatch { field }),
            None => Ok(()),
        }
    }
}
