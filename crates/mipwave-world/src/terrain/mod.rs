//! A world in memory: its header, and whichever of its tiles are resident.

mod builder;
mod cell;
mod edit;
mod query;
mod ray;
mod rect_bounds;
mod resident;
#[cfg(feature = "encoder")]
mod save;

use std::array::from_fn;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use mipwave_heightmap::{Layout, Transcoder};
use mipwave_wavelet::{BoundsPyramid, TileDecoder};

pub use self::builder::TileBuilder;
pub use self::ray::{Hit, Ray};
pub use self::resident::ResidentTile;
use crate::{
    Error, HeightBounds, Limits, MipLevel, Placement, TILE_SIZE, TileGrid, TileId, WorldInfo,
};

/// What a [`Terrain`] keeps of each tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TileFormat {
    /// The decoded heights, and GPU blocks of the file's block format.
    #[default]
    Blocks,
    /// Only the decoded heights, as a server needs. A renderer uploads them as 32-bit floats.
    Heights,
}

/// A world's resident tiles. Queries use the finest one at each position.
pub struct Terrain {
    info: Arc<WorldInfo>,
    grid: TileGrid,
    /// [`WorldInfo::source_bounds`], expanded by edits.
    source_bounds: BoundsPyramid,
    transcoder: Option<Transcoder>,
    /// By level and tile index, up to the root's level.
    tiles: Vec<Vec<Option<Box<ResidentTile>>>>,
    resident_ids: BTreeSet<TileId>,
}

impl Terrain {
    /// A terrain without tiles. [`insert`](Self::insert) adds them.
    pub fn new(info: WorldInfo, format: TileFormat) -> Self {
        let grid = info.grid();
        let source_bounds = info.source_bounds().clone();
        let create_level =
            |level| (0..grid.tile_counts(MipLevel(level)).area()).map(|_| None).collect();
        Self {
            grid,
            transcoder: (format == TileFormat::Blocks)
                .then(|| Transcoder::new(info.metadata(), source_bounds.total())),
            source_bounds,
            tiles: (0..=grid.root().level.0).map(create_level).collect(),
            resident_ids: BTreeSet::new(),
            info: Arc::new(info),
        }
    }

    /// Loads every tile of a file, in about 6 bytes a sample, or 7 with blocks.
    ///
    /// # Errors
    /// If `file` has block storage, is truncated or corrupt, or exceeds `limits` or the memory.
    pub fn from_bytes(file: &[u8], format: TileFormat, limits: &Limits) -> Result<Self, Error> {
        let mut terrain = Self::new(WorldInfo::parse(file, limits)?, format);
        let info = terrain.info.clone();
        let tile_ids = || info.grid().all_tiles();
        // Verify the file first, so that a header alone cannot cause a large allocation.
        for id in tile_ids() {
            info.chunk(id)?.read(file)?;
        }
        let required_bytes = tile_ids().map(|id| terrain.tile_bytes(id));
        if Vec::<u8>::new()
            .try_reserve_exact(required_bytes.fold(0, usize::saturating_add))
            .is_err()
        {
            return Err(mipwave_wavelet::Error::OutOfMemory(info.grid().extent()).into());
        }

        let mut decoder = TileDecoder::default();
        for id in tile_ids().filter(|id| id.level <= info.grid().root().level) {
            let mut builder = terrain.start_tile(id).expect("parents precede their children");
            while let Some(range) = builder.next_range() {
                builder.advance(&file[range.start as usize..], &mut decoder)?;
            }
            terrain.insert(builder.finish().expect("the builder has no further step"));
        }
        Ok(terrain)
    }

    /// The file's header.
    pub fn info(&self) -> &WorldInfo {
        &self.info
    }

    /// The world's extent, levels and tiles.
    #[inline]
    pub fn grid(&self) -> TileGrid {
        self.grid
    }

    /// The world's origin and sample spacing.
    #[inline]
    pub fn placement(&self) -> &Placement {
        &self.info.metadata().placement
    }

    /// The layout that every tile's [blocks](ResidentTile::blocks) have, if the terrain keeps any.
    pub fn block_layout(&self) -> Option<Layout> {
        self.transcoder.map(|transcoder| transcoder.layout(builder::BLOCK_MAP_EXTENT))
    }

    /// Bounds of the surface over `tile` at every level of detail, whether or not it is resident.
    #[inline]
    pub fn tile_bounds(&self, tile: TileId) -> HeightBounds {
        let bounds = self.source_bounds.get(tile.level.index(), tile.column, tile.row);
        bounds.widen(self.info.metadata().max_error)
    }

    /// The tile `id`, if it is resident.
    #[inline]
    pub fn tile(&self, id: TileId) -> Option<&ResidentTile> {
        let slot = self.find_slot(id)?;
        self.tiles[id.level.index()][slot].as_deref()
    }

    /// The resident tiles.
    pub fn tiles(&self) -> impl Iterator<Item = &ResidentTile> {
        self.resident_ids.iter().filter_map(|&id| self.tile(id))
    }

    /// Starts loading tile `id`. It is `None` unless `id` is the root or its parent is resident.
    pub fn start_tile(&self, id: TileId) -> Option<TileBuilder> {
        self.find_slot(id)?;
        let parent =
            if id == self.grid.root() { None } else { Some(&self.tile(id.parent())?.stored) };
        Some(TileBuilder::new(self.info.clone(), id, parent, self.transcoder))
    }

    /// Adds a tile that this terrain [started](Self::start_tile). An edited tile is never replaced.
    pub fn insert(&mut self, tile: ResidentTile) {
        let id = tile.id();
        if let Some(slot) = self.find_unedited_slot(id) {
            self.tiles[id.level.index()][slot] = Some(Box::new(tile));
            self.resident_ids.insert(id);
            self.refresh_shared_edges(id);
        }
    }

    /// Frees tile `id`, unless it has been edited.
    pub fn remove(&mut self, id: TileId) {
        if let Some(slot) = self.find_unedited_slot(id) {
            self.tiles[id.level.index()][slot] = None;
            self.resident_ids.remove(&id);
        }
    }

    /// An upper bound on the memory of tile `id`, which the world must contain, while it is
    /// resident and not edited.
    pub fn tile_bytes(&self, id: TileId) -> usize {
        ResidentTile::required_memory(self.grid.tile_extent(id)) + self.block_bytes().unwrap_or(0)
    }

    /// The size of any one tile on the GPU, as blocks or as 32-bit floats.
    pub fn upload_bytes(&self) -> usize {
        self.block_bytes().unwrap_or(builder::BLOCK_MAP_EXTENT.area() as usize * size_of::<f32>())
    }

    fn block_bytes(&self) -> Option<usize> {
        let layout = self.block_layout()?;
        Some(layout.texture_extent().area() as usize * layout.texel_size() as usize)
    }

    /// The heap memory without the tiles: the header, the bounds and the table of tiles.
    pub fn heap_bytes(&self) -> usize {
        let slot_count: usize = self.tiles.iter().map(Vec::capacity).sum();
        self.info.heap_bytes() + self.source_bounds.heap_bytes() + slot_count * size_of::<usize>()
    }

    #[inline]
    fn find_slot(&self, id: TileId) -> Option<usize> {
        let counts = self.grid.tile_counts(id.level);
        (id.level.index() < self.tiles.len() && id.column < counts.width && id.row < counts.height)
            .then(|| self.grid.tile_index(id))
    }

    fn find_unedited_slot(&self, id: TileId) -> Option<usize> {
        self.find_slot(id).filter(|_| !self.tile(id).is_some_and(ResidentTile::is_edited))
    }

    fn tile_mut(&mut self, id: TileId) -> Option<&mut ResidentTile> {
        let slot = self.find_slot(id)?;
        self.tiles[id.level.index()][slot].as_deref_mut()
    }

    /// Updates the far edges of `id`, and of the three tiles whose far edges `id` holds.
    fn refresh_shared_edges(&mut self, id: TileId) {
        for [left, up] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
            let neighbor =
                TileId::new(id.level, id.column.wrapping_sub(left), id.row.wrapping_sub(up));
            if self.tile(neighbor).is_none() {
                continue;
            }
            let [x, y] = neighbor.origin();
            let right = from_fn(|row| self.sample_mip(id.level, x + TILE_SIZE, y + row as u32));
            let bottom =
                from_fn(|column| self.sample_mip(id.level, x + column as u32, y + TILE_SIZE));
            if let Some(tile) = self.tile_mut(neighbor) {
                tile.set_far_edges(right, bottom);
            }
        }
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terrain")
            .field("extent", &self.grid.extent())
            .field("resident_tile_count", &self.resident_ids.len())
            .finish_non_exhaustive()
    }
}
