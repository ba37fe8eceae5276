//! Reading and writing rectangles of mip 0.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Terrain;
use crate::{Error, HeightBounds, Heights, MipLevel, Rect, TILE_SIZE, TileId};

impl Terrain {
    /// Copies `rect` of mip 0 into `heights`, row by row, as for a collision shape.
    ///
    /// # Errors
    /// If `rect` is not within the world, `heights` is not its size, or a tile is not resident.
    pub fn read_rect(&self, rect: Rect, heights: &mut [f32]) -> Result<(), Error> {
        self.check_rect(rect, heights.len())?;
        self.check_resident(rect)?;
        for tile in list_tiles(rect, MipLevel::FULL).filter_map(|id| self.tile(id)) {
            let samples = tile.samples();
            for_each_sample(rect, tile.id(), |index, x, y| {
                heights[index] = samples.get_height(x, y)
            });
        }
        Ok(())
    }

    /// Checks that `rect` of mip 0 can be read.
    ///
    /// # Errors
    /// If `rect` is not within the world, or one of its tiles is not resident.
    pub fn check_resident(&self, rect: Rect) -> Result<(), Error> {
        self.check_rect(rect, rect.extent().area() as usize)?;
        let missing = list_tiles(rect, MipLevel::FULL).find(|&id| self.tile(id).is_none());
        missing.map_or(Ok(()), |id| Err(Error::NotResident(id)))
    }

    /// Writes `heights`, row by row, over `rect` of mip 0, and updates the coarser levels, the
    /// bounds and the blocks. NaN is a hole.
    ///
    /// Heights are rounded to the file's resolution, and no other sample changes. The touched tiles
    /// and their ancestors stay in memory from then on.
    ///
    /// # Errors
    /// As for [`read_rect`](Self::read_rect), and if the file cannot store one of the heights. The
    /// terrain is then unchanged.
    pub fn edit(&mut self, rect: Rect, heights: &[f32]) -> Result<(), Error> {
        self.check_rect(rect, heights.len())?;
        let quantizer = self.info.metadata().quantizer;
        let is_hole = |height: f32| height.is_nan() || height.abs() >= Heights::HOLE_MAGNITUDE;
        let is_storable = |&height: &f32| is_hole(height) || quantizer.can_represent(height);
        if let Some(&height) = heights.iter().find(|height| !is_storable(height)) {
            return Err(Error::HeightOutOfRange(height));
        }
        let levels = (0..=self.grid.root().level.0).map(MipLevel);
        let touched: BTreeSet<_> = levels.flat_map(|level| list_tiles(rect, level)).collect();
        if let Some(&id) = touched.iter().find(|&&id| self.tile(id).is_none()) {
            return Err(Error::NotResident(id));
        }

        // The set is ordered by level, so children change before their parent copies from them.
        let transcoder = self.transcoder;
        for &id in &touched {
            let slot = self.grid.tile_index(id);
            let mut tile = self.tiles[id.level.index()][slot].take().expect("checked above");
            let [_, rows] = clip_to_tile(rect, id);
            tile.edit(transcoder.as_ref(), rows, |samples| {
                if id.level == MipLevel::FULL {
                    for_each_sample(rect, id, |index, x, y| {
                        let height = heights[index];
                        samples.set_height(x, y, if is_hole(height) { f32::NAN } else { height });
                    });
                }
                let children = self.grid.children(id).filter(|child| touched.contains(child));
                for child in children.filter_map(|child| self.tile(child)) {
                    samples.copy_from_child(child.samples());
                }
            });
            self.tiles[id.level.index()][slot] = Some(tile);
        }
        for &id in touched.iter().rev() {
            self.refresh_shared_edges(id);
        }
        self.expand_bounds(rect);
        Ok(())
    }

    /// Expands the bounds of each tile whose cells have a corner in the edited `rect`.
    fn expand_bounds(&mut self, rect: Rect) {
        let [x, y] = [rect.x.saturating_sub(1), rect.y.saturating_sub(1)];
        let cells = Rect::new(x, y, rect.x + rect.width - x, rect.y + rect.height - y);
        for id in list_tiles(cells, MipLevel::FULL) {
            let [left, top] = id.origin();
            let mut bounds: HeightBounds = self.source_bounds.get(0, id.column, id.row);
            for y in rect.y.max(top)..(rect.y + rect.height).min(top + TILE_SIZE + 1) {
                for x in rect.x.max(left)..(rect.x + rect.width).min(left + TILE_SIZE + 1) {
                    bounds = bounds.union(self.sample(x, y).into());
                }
            }
            self.source_bounds.set_leaf(id.column, id.row, bounds);
        }
    }

    fn check_rect(&self, rect: Rect, len: usize) -> Result<(), Error> {
        let extent = self.grid.extent();
        let fits =
            |start: u32, length, limit| start.checked_add(length).is_some_and(|end| end <= limit);
        if !(fits(rect.x, rect.width, extent.width) && fits(rect.y, rect.height, extent.height)) {
            Err(Error::OutOfBounds { rect, extent })
        } else if len as u64 != rect.extent().area() {
            Err(Error::WrongLength { rect, found: len })
        } else {
            Ok(())
        }
    }
}

/// The tiles of `level` that cover `rect` of mip 0.
fn list_tiles(rect: Rect, level: MipLevel) -> impl Iterator<Item = TileId> {
    let size = TILE_SIZE << level.0;
    let to_tiles = move |start: u32, length: u32| match length {
        0 => 0..0,
        _ => start / size..(start + length).div_ceil(size),
    };
    to_tiles(rect.y, rect.height).flat_map(move |row| {
        to_tiles(rect.x, rect.width).map(move |column| TileId::new(level, column, row))
    })
}

/// The columns and rows of tile `id` that cover `rect` of mip 0.
fn clip_to_tile(rect: Rect, id: TileId) -> [Range<u32>; 2] {
    let clip = |start: u32, length: u32, origin: u32| {
        let end = ((start + length - 1) >> id.level.0) + 1;
        (start >> id.level.0).saturating_sub(origin)..(end - origin).min(TILE_SIZE)
    };
    let [left, top] = id.origin();
    [clip(rect.x, rect.width, left), clip(rect.y, rect.height, top)]
}

/// Calls `visit` with the index within `rect`, and the position within the mip 0 tile `id`, of each
/// sample that they share.
fn for_each_sample(rect: Rect, id: TileId, mut visit: impl FnMut(usize, u32, u32)) {
    let [left, top] = id.origin();
    let [columns, rows] = clip_to_tile(rect, id);
    for y in rows {
        let row_start = (top + y - rect.y) as usize * rect.width as usize;
        columns.clone().for_each(|x| visit(row_start + (left + x - rect.x) as usize, x, y));
    }
}
