//! Writes a world with its edits. Every other sample decodes to the same bits as before.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom, Write};

use mipwave_container::IndexEntry;
use mipwave_wavelet::{SimdLevel, Tile, TileDecoder, TileEncoder};

use super::{ResidentTile, Terrain};
use crate::{Error, TileId, WorldInfo};

/// Reads the verified chunk of a tile from the original file.
type ReadChunk<'a> = dyn FnMut(TileId) -> Result<Vec<u8>, Error> + 'a;

impl Terrain {
    /// Writes the world with its edits to `output`. `original` is the file that it was loaded from,
    /// and must remain its source for later loading and saving.
    ///
    /// Edited tiles, their ancestors and those tiles' children are encoded again, exactly. All other
    /// tiles are copied. No sample outside the edits changes, however often a world is saved.
    ///
    /// # Errors
    /// If `original` is unreadable, corrupt or another file, or if writing fails.
    pub fn save(
        &self,
        mut original: impl Read + Seek,
        mut output: impl Write,
    ) -> Result<(), Error> {
        let mut read_chunk = |id| -> Result<_, Error> {
            let chunk = self.info.chunk(id)?;
            let range = chunk.range();
            let mut bytes = Vec::new();
            original.seek(SeekFrom::Start(range.start)).map_err(Error::Read)?;
            let mut reader = original.by_ref().take(range.end - range.start);
            reader.read_to_end(&mut bytes).map_err(Error::Read)?;
            chunk.verify(&bytes)?;
            Ok(bytes)
        };
        let mut new_chunks = self.encode_changed_tiles(&mut read_chunk)?;

        let mut index = vec![Vec::new(); self.info.header().level_count().into()];
        for id in self.grid.all_tiles() {
            index[id.level.index()].push(match new_chunks.get(&id) {
                Some(chunk) => IndexEntry::new(chunk)?,
                None => self.info.chunk(id)?.into(),
            });
        }
        let header =
            WorldInfo::write_header(self.grid, self.info.metadata(), &self.source_bounds, &index)?;
        output.write_all(&header).map_err(Error::Write)?;
        for id in self.grid.all_tiles() {
            let chunk = new_chunks.remove(&id).map_or_else(|| read_chunk(id), Ok)?;
            output.write_all(&chunk).map_err(Error::Write)?;
        }
        output.flush().map_err(Error::Write)
    }

    fn encode_changed_tiles(
        &self,
        read_chunk: &mut ReadChunk<'_>,
    ) -> Result<BTreeMap<TileId, Vec<u8>>, Error> {
        let mut chunks = BTreeMap::new();
        let Some(root) = self.tile(self.grid.root()).filter(|root| root.is_edited()) else {
            return Ok(chunks);
        };
        let mut decoder = TileDecoder::default();
        let mut decode = |id, parent: Option<&Tile>| -> Result<_, Error> {
            Ok(decoder.decode(&self.info, id, &read_chunk(id)?, parent)?)
        };
        let mut encoder = TileEncoder::new(SimdLevel::new());

        // The levels above the root are not resident. They take the edits from it.
        let mut chain: Vec<Tile> = Vec::new();
        for id in self.grid.all_tiles().take_while(|&id| id != root.id()) {
            chain.push(decode(id, chain.last())?);
        }
        let mut child = root.samples();
        for parent in chain.iter_mut().rev() {
            parent.copy_from_child(child);
            chunks.insert(child.id(), encoder.encode_exact(child, Some(parent)));
            child = parent;
        }
        chunks.insert(child.id(), encoder.encode_exact(child, None));

        for parent in self.tiles().filter(|tile| tile.is_edited()) {
            for id in self.grid.children(parent.id()) {
                let child = match self.tile(id).map(ResidentTile::samples) {
                    Some(child) => child,
                    None => &decode(id, Some(&parent.stored))?,
                };
                chunks.insert(id, encoder.encode_exact(child, Some(parent.samples())));
            }
        }
        Ok(chunks)
    }
}
