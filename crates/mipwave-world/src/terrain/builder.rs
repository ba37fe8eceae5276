//! Loading of one tile in short steps, on any thread.

use std::ops::Range;
use std::sync::{Arc, Weak};

use mipwave_heightmap::{Heightmap, Transcoder};
use mipwave_wavelet::{Tile, TileDecoder};

use super::ResidentTile;
use crate::{Error, Extent, MipLevel, TILE_SIZE, TileId, WorldInfo};

/// Every tile's blocks have this size, so that they fit the layers of one texture array.
pub(super) const BLOCK_MAP_EXTENT: Extent = Extent::new(TILE_SIZE, TILE_SIZE);
/// Along a coast, transcoding this many rows takes about as long as decoding a tile.
const ROWS_PER_STEP: u32 = 8;

/// A tile that is being loaded. See [`Terrain::start_tile`](crate::Terrain::start_tile).
///
/// It holds no reference that keeps the parent tile's memory alive.
#[derive(Clone)]
pub struct TileBuilder {
    info: Arc<WorldInfo>,
    id: TileId,
    transcoder: Option<Transcoder>,
    stage: Stage,
}

#[derive(Clone)]
enum Stage {
    /// A tile below the root, which is predicted from a resident one.
    Child { parent: Weak<Tile> },
    /// The root, which is the last in a chain of single-tile levels.
    Root { level: MipLevel, parent: Option<Box<Tile>> },
    /// The blocks are complete once `next_row` is [`TILE_SIZE`].
    Transcode { tile: Box<ResidentTile>, next_row: u32 },
}

impl TileBuilder {
    /// An upper bound on the memory of a step, apart from the tile and the decoder: the root's
    /// parent, or the rows that are being transcoded.
    pub const WORKING_BYTES: usize = 96 << 10;

    pub(super) fn new(
        info: Arc<WorldInfo>,
        id: TileId,
        parent: Option<&Arc<Tile>>,
        transcoder: Option<Transcoder>,
    ) -> Self {
        let stage = match parent {
            Some(parent) => Stage::Child { parent: Arc::downgrade(parent) },
            None => Stage::Root { level: info.grid().coarsest_level(), parent: None },
        };
        Self { info, id, transcoder, stage }
    }

    /// The tile that is being loaded.
    pub fn id(&self) -> TileId {
        self.id
    }

    /// The file bytes that all remaining steps read.
    pub fn input_range(&self) -> Range<u64> {
        let last = self.get_range(self.id);
        self.next_range().map_or(last.end, |next| next.start)..last.end
    }

    /// The file bytes that the next step needs, which may be none, or `None` after the last step.
    pub fn next_range(&self) -> Option<Range<u64>> {
        match self.stage {
            Stage::Child { .. } => Some(self.get_range(self.id)),
            Stage::Root { level, .. } => Some(self.get_range(TileId::new(level, 0, 0))),
            Stage::Transcode { next_row: TILE_SIZE, .. } => None,
            Stage::Transcode { .. } => {
                let end = self.get_range(self.id).end;
                Some(end..end)
            }
        }
    }

    /// Takes one step of up to about 0.5 ms, and returns the number of samples that it decoded. `bytes`
    /// start at [`next_range`](Self::next_range).
    ///
    /// # Errors
    /// If `bytes` are truncated or corrupt, or [`Error::NotResident`] if the parent was removed.
    pub fn advance(&mut self, bytes: &[u8], decoder: &mut TileDecoder) -> Result<u64, Error> {
        let tile = match &mut self.stage {
            Stage::Child { parent } => {
                let parent = parent.upgrade().ok_or(Error::NotResident(self.id.parent()))?;
                decoder.decode(&self.info, self.id, bytes, Some(&parent))?
            }
            Stage::Root { level, parent } => {
                decoder.decode(&self.info, TileId::new(*level, 0, 0), bytes, parent.as_deref())?
            }
            Stage::Transcode { tile, next_row } => {
                let rows = *next_row..TILE_SIZE.min(*next_row + ROWS_PER_STEP);
                *next_row = rows.end;
                tile.transcode_rows(self.transcoder.as_ref(), rows);
                return Ok(0);
            }
        };
        let sample_count = tile.extent().area();
        self.stage = match tile.id().level.finer().filter(|_| tile.id() != self.id) {
            Some(level) => Stage::Root { level, parent: Some(Box::new(tile)) },
            None => {
                let blocks: Option<Heightmap> =
                    self.transcoder.map(|transcoder| transcoder.create_map(BLOCK_MAP_EXTENT));
                let next_row = if blocks.is_some() { 0 } else { TILE_SIZE };
                Stage::Transcode { tile: Box::new(ResidentTile::new(tile, blocks)), next_row }
            }
        };
        Ok(sample_count)
    }

    /// The tile, or `None` if steps remain.
    pub fn finish(self) -> Option<ResidentTile> {
        match self.stage {
            Stage::Transcode { tile, next_row: TILE_SIZE } => Some(*tile),
            _ => None,
        }
    }

    fn get_range(&self, id: TileId) -> Range<u64> {
        self.info.chunk(id).expect("the terrain has checked the tile's position").range()
    }
}
