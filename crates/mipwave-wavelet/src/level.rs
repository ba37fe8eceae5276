//! Decoding of a whole mip, by a depth-first walk that keeps one tile of each level.

use crate::{Error, MipLevel, Tile, TileDecoder, TileId, WorldInfo};

impl WorldInfo {
    /// Decodes one mip, row by row, with NaN for holes. `prefix` need only reach that mip's end.
    ///
    /// # Errors
    /// If the file has no mip `level`, `prefix` is too short or corrupt, or memory is insufficient.
    pub fn decode(&self, prefix: &[u8], level: MipLevel) -> Result<Vec<f32>, Error> {
        self.check_prefix(prefix, level)?;
        let extent = self.grid().level_extent(level);
        let len = usize::try_from(extent.area()).unwrap_or(usize::MAX);
        let mut heights = Vec::new();
        heights.try_reserve_exact(len).or(Err(Error::OutOfMemory(extent)))?;
        heights.resize(len, 0.0);
        self.decode_into(prefix, level, &mut heights)?;
        Ok(heights)
    }

    /// Like [`decode`](Self::decode), into the caller's buffer.
    ///
    /// # Errors
    /// As for `decode`, and if `output` is not the size of the mip.
    pub fn decode_into(
        &self,
        prefix: &[u8],
        level: MipLevel,
        output: &mut [f32],
    ) -> Result<(), Error> {
        self.check_prefix(prefix, level)?;
        let extent = self.grid().level_extent(level);
        if output.len() as u64 != extent.area() {
            return Err(Error::WrongOutputLength { extent, found: output.len() });
        }
        let width = extent.width as usize;
        self.for_each_tile(prefix, level, |tile| {
            let [x, y] = tile.id.origin();
            tile.copy_heights(&mut output[y as usize * width + x as usize..], width);
        })
    }

    /// Decodes each tile of `level` and passes it to `visit`, in a few megabytes of memory.
    ///
    /// # Errors
    /// If the file has no mip `level`, or `prefix` is too short or corrupt.
    pub fn for_each_tile(
        &self,
        prefix: &[u8],
        level: MipLevel,
        mut visit: impl FnMut(&Tile),
    ) -> Result<(), Error> {
        self.check_prefix(prefix, level)?;
        let grid = self.grid();
        let mut decoder = TileDecoder::default();
        // Element `n` is the latest tile of level `n`, so it is the parent of the next in `n - 1`.
        let mut tiles = vec![Tile::unallocated(); self.header().level_count().into()];
        let mut stack = vec![TileId::new(grid.coarsest_level(), 0, 0)];
        while let Some(id) = stack.pop() {
            let (finer, coarser) = tiles.split_at_mut(id.level.index() + 1);
            let tile = &mut finer[id.level.index()];
            decoder.decode_into(self, id, self.chunk(id)?.read(prefix)?, coarser.first(), tile)?;
            if id.level == level {
                visit(tile);
            } else {
                stack.extend(grid.children(id));
            }
        }
        Ok(())
    }

    fn check_prefix(&self, prefix: &[u8], level: MipLevel) -> Result<(), Error> {
        match self.header().prefix_len(level)?.saturating_sub(prefix.len() as u64) {
            0 => Ok(()),
            missing => Err(mipwave_container::Error::NeedMoreBytes { missing }.into()),
        }
    }
}
