//! Temporary storage that reorders chunks from the order of encoding to that of the file.

use std::io::{self, Read, Seek, SeekFrom, Write};

use mipwave_container::IndexEntry;

use crate::{Error, MipLevel, TileGrid, TileId};

pub trait Storage: Read + Write + Seek {}

impl<T: Read + Write + Seek> Storage for T {}

pub struct Spool<'a> {
    grid: TileGrid,
    storage: &'a mut dyn Storage,
    len: u64,
    /// By level and tile index.
    index: Vec<Vec<IndexEntry>>,
    /// The offset and length of each chunk in `storage`, in the same order.
    locations: Vec<Vec<(u64, usize)>>,
}

impl<'a> Spool<'a> {
    pub fn new(grid: TileGrid, storage: &'a mut dyn Storage) -> Self {
        let levels = (0..=grid.coarsest_level().0).map(MipLevel);
        let tile_counts = levels.map(|level| grid.tile_counts(level).area() as usize);
        Self {
            grid,
            storage,
            len: 0,
            index: tile_counts.clone().map(|count| vec![IndexEntry::default(); count]).collect(),
            locations: tile_counts.map(|count| vec![(0, 0); count]).collect(),
        }
    }

    pub fn append(&mut self, chunks: &[(TileId, Vec<u8>)]) -> Result<(), Error> {
        for (tile, chunk) in chunks {
            let tile_index = self.grid.tile_index(*tile);
            self.index[tile.level.index()][tile_index] = IndexEntry::new(chunk)?;
            self.locations[tile.level.index()][tile_index] = (self.len, chunk.len());
            self.storage.write_all(chunk).map_err(Error::Write)?;
            self.len += chunk.len() as u64;
        }
        Ok(())
    }

    pub fn index(&self) -> &[Vec<IndexEntry>] {
        &self.index
    }

    /// Writes the chunks from coarse to fine, and returns their total length.
    pub fn copy_to(self, output: &mut dyn Write) -> io::Result<u64> {
        let mut chunk = Vec::new();
        for &(offset, len) in self.locations.iter().rev().flatten() {
            chunk.resize(len, 0);
            self.storage.seek(SeekFrom::Start(offset))?;
            self.storage.read_exact(&mut chunk)?;
            output.write_all(&chunk)?;
        }
        Ok(self.len)
    }
}
