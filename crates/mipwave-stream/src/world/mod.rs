//! Terrain in a [`Cache`]: worlds whose tiles load under the same budgets as its textures.

mod decoder;
mod loader;
mod registry;

use std::{fmt, mem};

use mipwave_world::{Rect, TILE_SIZE, Terrain, TileFormat, TileId, TileRequest};

use self::loader::HeaderLoader;
pub use self::loader::WorldLoader;
pub use self::registry::Worlds;
use crate::{Cache, Error, MipLevel, Source};

/// Identifies a world in the [`Cache`] that added it. It is not reused after removal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorldId(u64);

impl WorldId {
    /// The id as a nonzero integer, for other languages.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The inverse of [`to_bits`](Self::to_bits). The cache rejects the id of any other integer.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

impl fmt::Display for WorldId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "world {}", self.0)
    }
}

/// A header or a tile that could not be loaded. A failed tile leaves its parent in use.
#[derive(Debug)]
#[non_exhaustive]
pub struct WorldFailure {
    /// The world that it belongs to.
    pub world: WorldId,
    /// The tile, or `None` for the header.
    pub tile: Option<TileId>,
    /// The cause.
    pub error: Error,
}

impl Cache {
    /// Adds a `.mwh` file with wavelet storage. The following updates load its header and its root
    /// tile, which covers the whole world, without a request.
    pub fn add_world(&mut self, source: Source, format: TileFormat) -> WorldId {
        let thread_count = self.config().workers.saturating_add(1);
        let loader = HeaderLoader::new(format, self.config().limits, thread_count);
        self.worlds.add(&mut self.scheduler, source, loader)
    }

    /// Removes a world, with any unsaved edits.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownWorld`] if `id` is not in this cache.
    pub fn remove_world(&mut self, id: WorldId) -> Result<(), Error> {
        self.worlds.remove(&mut self.scheduler, id)
    }

    /// The world's resident tiles, for queries and drawing, once its header is parsed.
    pub fn terrain(&self, id: WorldId) -> Option<&Terrain> {
        self.worlds.terrain(id).ok()?
    }

    /// Applies [`Terrain::edit`]. Edited tiles stay in memory, whatever the budget.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownWorld`] if `id` is not in this cache or its header is not parsed yet, and
    /// [`Error::World`] if the edit is refused.
    pub fn edit_world(&mut self, id: WorldId, rect: Rect, heights: &[f32]) -> Result<(), Error> {
        Ok(self.worlds.terrain_mut(id).ok_or(Error::UnknownWorld(id))?.edit(rect, heights)?)
    }

    /// Requests tiles, and their ancestors, for the next update. Renew the requests every frame.
    ///
    /// [`LodSelector::requests`](mipwave_world::LodSelector::requests) gives those of a camera. Their
    /// priorities, times `priority`, compete with those of textures.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownWorld`] if `id` is not in this cache, and [`Error::World`] if the world has
    /// no such tile. Until its header is parsed, requests are ignored.
    pub fn request_tiles(
        &mut self,
        id: WorldId,
        requests: &[TileRequest],
        priority: f32,
    ) -> Result<(), Error> {
        self.worlds.terrain(id)?;
        requests.iter().try_for_each(|request| {
            self.worlds.request(&mut self.scheduler, id, request.tile, request.priority * priority)
        })
    }

    /// Requests full detail in the square within `radius` of the world-space x and z of `center`, as
    /// a server does around each player. Renew it every frame. Returns whether it is all resident.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownWorld`] if `id` is not in this cache.
    pub fn request_area(
        &mut self,
        id: WorldId,
        center: [f64; 2],
        radius: f64,
        priority: f32,
    ) -> Result<bool, Error> {
        let Some(terrain) = self.worlds.terrain(id)? else { return Ok(false) };
        let extent = terrain.grid().extent();
        // Two more samples complete the cells at the border, and their normals.
        let [first, last] = [(-radius, -2.0), (radius, 2.0)].map(|(offset, margin)| {
            let [x, y] = terrain.placement().to_samples(center.map(|meters| meters + offset));
            [(x, extent.width), (y, extent.height)]
                .map(|(position, len)| ((position + margin) as u32).min(len - 1) / TILE_SIZE)
        });
        let mut is_resident = true;
        for row in first[1]..=last[1] {
            for column in first[0]..=last[0] {
                let tile = TileId::new(MipLevel::FULL, column, row);
                self.worlds.request(&mut self.scheduler, id, tile, priority)?;
                is_resident &= self.terrain(id).is_some_and(|terrain| terrain.tile(tile).is_some());
            }
        }
        Ok(is_resident)
    }

    /// The failures since the last call. Each header or tile fails once, until it is retried.
    pub fn take_world_failures(&mut self) -> Vec<WorldFailure> {
        mem::take(&mut self.worlds.failures)
    }

    /// Clears a world's failures, so that its header and tiles load again.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownWorld`] if `id` is not in this cache.
    pub fn retry_world(&mut self, id: WorldId) -> Result<(), Error> {
        self.worlds.retry(&mut self.scheduler, id)
    }
}
