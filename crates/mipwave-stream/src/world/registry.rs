//! The worlds of a cache, and the scheduler's entry for each tile that is requested or resident.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use mipwave_world::{Terrain, TileId};

use super::decoder::DecoderPool;
use super::loader::{HeaderLoader, TileLoader, WorldEvent, WorldLoader};
use super::{WorldFailure, WorldId};
use crate::id::ResourceKey;
use crate::resource::Resource;
use crate::scheduler::{Either, EitherEvent, Loader, Scheduler};
use crate::texture::TextureLoader;
use crate::{Budget, Error, Event, MipLevel, Source, Stats, TextureId};

/// A tile's priority is at least this multiple of its children's, so that none can evict it.
const PARENT_PRIORITY_FACTOR: f32 = 2.0;
/// A tile that is neither resident nor requested loses its entry after this many updates.
const ENTRY_TTL_FRAMES: u64 = 16;

#[derive(Default)]
pub struct Worlds {
    worlds: BTreeMap<WorldId, World>,
    /// The world of each entry, and its tile unless it is the header's.
    owners: HashMap<ResourceKey, (WorldId, Option<TileId>)>,
    pub failures: Vec<WorldFailure>,
    last_id: u64,
    frame: u64,
    /// The number of the scheduler's entries that were not textures in the last update.
    entry_count: usize,
    /// Whether the last update made further tiles loadable.
    has_progressed: bool,
}

struct World {
    header_key: ResourceKey,
    source: Source,
    terrain: Option<Terrain>,
    pool: DecoderPool,
    tiles: BTreeMap<TileId, TileEntry>,
}

struct TileEntry {
    key: ResourceKey,
    state: TileState,
    request_frame: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TileState {
    Missing,
    Resident,
    /// The parent that the entry refers to was evicted. The next request makes a new entry.
    Orphaned,
    Failed,
}

impl Worlds {
    pub fn add(
        &mut self,
        scheduler: &mut Scheduler<Resource>,
        source: Source,
        loader: HeaderLoader,
    ) -> WorldId {
        self.last_id += 1;
        let id = WorldId(self.last_id);
        let loader = Either::Second(WorldLoader::Header(Box::new(loader)));
        let header_key = scheduler.add(loader, source.clone());
        self.owners.insert(header_key, (id, None));
        let pool = DecoderPool::default();
        self.worlds
            .insert(id, World { header_key, source, terrain: None, pool, tiles: BTreeMap::new() });
        id
    }

    pub fn remove(
        &mut self,
        scheduler: &mut Scheduler<Resource>,
        id: WorldId,
    ) -> Result<(), Error> {
        let world = self.worlds.remove(&id).ok_or(Error::UnknownWorld(id))?;
        for key in world.tiles.values().map(|entry| entry.key).chain([world.header_key]) {
            scheduler.remove(key);
            self.owners.remove(&key);
        }
        Ok(())
    }

    pub fn retry(&mut self, scheduler: &mut Scheduler<Resource>, id: WorldId) -> Result<(), Error> {
        let world = self.worlds.get_mut(&id).ok_or(Error::UnknownWorld(id))?;
        scheduler.retry(world.header_key);
        for entry in world.tiles.values_mut().filter(|entry| entry.state == TileState::Failed) {
            scheduler.retry(entry.key);
            entry.state = TileState::Missing;
        }
        Ok(())
    }

    /// Whether `key` is the entry of a world's header or tile.
    #[inline]
    pub fn owns(&self, scheduler: &Scheduler<Resource>, key: ResourceKey) -> bool {
        !self.worlds.is_empty() && matches!(scheduler.loader(key), Some(Either::Second(_)))
    }

    /// Counts only textures as textures, and is not settled while further tiles can be requested.
    pub fn adjust_stats(&self, stats: Stats) -> Stats {
        let settled = stats.settled && !self.has_progressed;
        Stats { textures: stats.textures - self.entry_count, settled, ..stats }
    }

    /// `Ok(None)` until the header is parsed.
    pub fn terrain(&self, id: WorldId) -> Result<Option<&Terrain>, Error> {
        Ok(self.worlds.get(&id).ok_or(Error::UnknownWorld(id))?.terrain.as_ref())
    }

    pub fn terrain_mut(&mut self, id: WorldId) -> Option<&mut Terrain> {
        self.worlds.get_mut(&id)?.terrain.as_mut()
    }

    /// Requests `tile` and its ancestors. One whose parent is missing gets no entry yet.
    pub fn request(
        &mut self,
        scheduler: &mut Scheduler<Resource>,
        id: WorldId,
        mut tile: TileId,
        mut priority: f32,
    ) -> Result<(), Error> {
        let world = self.worlds.get_mut(&id).ok_or(Error::UnknownWorld(id))?;
        let Some(terrain) = &world.terrain else { return Ok(()) };
        let grid = terrain.grid();
        if !grid.contains(tile) {
            let error = mipwave_world::wavelet::Error::NoSuchTile { tile, extent: grid.extent() };
            return Err(Error::World(error.into()));
        }
        while tile.level <= grid.root().level {
            if !world.tiles.contains_key(&tile)
                && let Some(loader) = create_tile_loader(terrain, tile, &world.pool)
            {
                let key = scheduler.add(loader, world.source.clone());
                self.owners.insert(key, (id, Some(tile)));
                world
                    .tiles
                    .insert(tile, TileEntry { key, state: TileState::Missing, request_frame: 0 });
            }
            if let Some(entry) = world.tiles.get_mut(&tile) {
                entry.request_frame = self.frame;
                let result = scheduler.request(entry.key, |_| MipLevel::FULL, priority);
                debug_assert!(result.is_ok(), "every tile's entry has level 0");
            }
            tile = tile.parent();
            priority *= PARENT_PRIORITY_FACTOR;
        }
        Ok(())
    }

    /// Updates `scheduler`. Terrain events are applied here, and texture events passed on.
    pub fn update(
        &mut self,
        scheduler: &mut Scheduler<Resource>,
        budget: Budget,
        on_texture_event: &mut dyn FnMut(TextureId, Event),
    ) {
        let get_root =
            |(&id, world): (&WorldId, &World)| Some((id, world.terrain.as_ref()?.grid().root()));
        for (id, root) in self.worlds.iter().filter_map(get_root).collect::<Vec<_>>() {
            let result = self.request(scheduler, id, root, f32::MAX);
            debug_assert!(result.is_ok(), "every world has its root");
        }
        self.has_progressed = false;
        self.entry_count = self.owners.len();
        scheduler.update(budget, &mut |key, event| match event {
            EitherEvent::First(event) => on_texture_event(TextureId::from_key(key), event),
            EitherEvent::Second(event) => self.apply_event(key, event),
            EitherEvent::Failed(error) if self.owners.contains_key(&key) => {
                self.record_failure(key, error)
            }
            EitherEvent::Failed(error) => {
                let emit = &mut |event: Event| on_texture_event(TextureId::from_key(key), event);
                TextureLoader::report_error(error, emit);
            }
        });
        self.finish_update(scheduler);
    }

    fn apply_event(&mut self, key: ResourceKey, event: WorldEvent) {
        let Some(&(id, Some(tile))) = self.owners.get(&key) else { return };
        let Some(World { terrain: Some(terrain), tiles, .. }) = self.worlds.get_mut(&id) else {
            return;
        };
        let state = match event {
            WorldEvent::Loaded(resident) => {
                terrain.insert(*resident);
                self.has_progressed = true;
                TileState::Resident
            }
            WorldEvent::Evicted => {
                terrain.remove(tile);
                TileState::Missing
            }
        };
        tiles.entry(tile).and_modify(|entry| entry.state = state);
    }

    fn record_failure(&mut self, key: ResourceKey, error: Error) {
        let (world, tile) = self.owners[&key];
        let is_orphaned = matches!(error, Error::World(mipwave_world::Error::NotResident(_)));
        if let Some(entry) = tile.and_then(|tile| self.worlds.get_mut(&world)?.tiles.get_mut(&tile))
        {
            entry.state = if is_orphaned { TileState::Orphaned } else { TileState::Failed };
        }
        if is_orphaned {
            self.has_progressed = true;
        } else {
            self.failures.push(WorldFailure { world, tile, error });
        }
    }

    /// Takes the newly parsed headers, and removes the entries that are no longer needed.
    fn finish_update(&mut self, scheduler: &mut Scheduler<Resource>) {
        for world in self.worlds.values_mut() {
            if let Some(Either::Second(WorldLoader::Header(header))) =
                scheduler.loader_mut(world.header_key)
                && header.terrain.is_some()
            {
                world.terrain = mem::take(&mut header.terrain);
                self.has_progressed = true;
            }
            world.tiles.retain(|_, entry| {
                let is_needed = match entry.state {
                    TileState::Missing => self.frame - entry.request_frame < ENTRY_TTL_FRAMES,
                    TileState::Resident | TileState::Failed => true,
                    TileState::Orphaned => false,
                };
                if !is_needed {
                    scheduler.remove(entry.key);
                    self.owners.remove(&entry.key);
                }
                is_needed
            });
        }
        self.frame += 1;
    }
}

fn create_tile_loader(terrain: &Terrain, tile: TileId, pool: &DecoderPool) -> Option<Resource> {
    Some(Either::Second(WorldLoader::Tile(Box::new(TileLoader {
        builder: terrain.start_tile(tile)?,
        pool: pool.clone(),
        resident_bytes: terrain.tile_bytes(tile),
        upload_bytes: terrain.upload_bytes(),
        is_resident: false,
    }))))
}
