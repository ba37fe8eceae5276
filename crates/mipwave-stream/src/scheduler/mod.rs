//! Loads and evicts the levels of many resources within time, upload and memory budgets.
//!
//! It knows no file format: a [`Loader`] supplies that. To read it, start with the states in `job`,
//! and then follow `update` into `step` and `eviction`.

mod demand;
#[cfg(feature = "world")]
mod either;
mod entry;
mod eviction;
mod frame_budget;
mod job;
mod lifecycle;
mod loader;
mod memory;
#[cfg_attr(not(feature = "threads"), path = "inline_pool.rs")]
mod pool;
mod queue;
mod ranking;
mod read_buffer;
mod retry;
mod runtime;
mod step;
mod table;
mod task;
#[cfg(test)]
mod tests;
mod update;

use std::mem;

#[cfg(feature = "world")]
pub use self::either::{Either, EitherEvent};
use self::entry::{Entry, Failures};
use self::eviction::KeyedEventSink;
use self::frame_budget::Clock;
pub use self::loader::{
    Chunk, ChunkDecoder, EventSink, Goal, HeaderStatus, LevelGroup, Levels, Loader, Plan,
    PlanContext,
};
use self::memory::MemoryKind;
use self::runtime::Runtime;
use self::table::ResourceTable;
use self::update::{Update, UpdateState};
use crate::id::ResourceKey;
use crate::{Budget, MipLevel, Source, Stats};

#[derive(Clone, Copy, Debug)]
pub enum RequestError {
    UnknownKey,
    NoSuchLevel { level: MipLevel, coarsest: MipLevel },
}

pub struct Scheduler<L: Loader> {
    table: ResourceTable<L>,
    runtime: Runtime<L::Decoder>,
    update_state: UpdateState,
    /// The entries that the next update unloads. Their memory stays reserved until then.
    removed: Vec<(ResourceKey, Box<Entry<L>>)>,
}

impl<L: Loader> Scheduler<L> {
    pub fn new(memory_limit: usize, worker_count: usize, clock: Clock) -> Self {
        let runtime = Runtime::new(memory_limit, worker_count, clock);
        Self {
            table: ResourceTable::new(&runtime.memory),
            runtime,
            update_state: UpdateState::default(),
            removed: Vec::new(),
        }
    }

    pub fn stats(&self) -> Stats {
        self.runtime.stats
    }

    pub fn loader(&self, key: ResourceKey) -> Option<&L> {
        self.table.get(key).map(|entry| &entry.loader)
    }

    /// The caller must not change the loader's levels or memory.
    #[cfg(feature = "world")]
    pub fn loader_mut(&mut self, key: ResourceKey) -> Option<&mut L> {
        self.table.get_mut(key).map(|entry| &mut entry.loader)
    }

    pub fn set_memory_limit(&mut self, limit: usize) {
        if limit != self.runtime.memory.limit() {
            self.runtime.memory.set_limit(limit);
            self.update_state.retry_timer.record_progress();
        }
    }

    /// Adds a resource, whose header and mip tail then load without a request.
    pub fn add(&mut self, loader: L, source: Source) -> ResourceKey {
        self.update_state.retry_timer.record_new_request();
        self.table.insert(Entry::new(loader, source, &self.runtime.memory), self.runtime.frame)
    }

    /// Removes a resource. Returns `None` if `key` is unknown.
    pub fn remove(&mut self, key: ResourceKey) -> Option<()> {
        self.removed.push((key, self.table.remove(key)?));
        self.update_state.retry_timer.record_progress();
        Some(())
    }

    /// Clears a resource's failures. Returns `None` if `key` is unknown.
    pub fn retry(&mut self, key: ResourceKey) -> Option<()> {
        self.table.get_mut(key)?.failures = Failures::default();
        self.table.reindex_demand(key, self.runtime.frame);
        self.update_state.retry_timer.record_progress();
        Some(())
    }

    /// Requests the level that `select_level` returns for the next update.
    #[inline]
    pub fn request(
        &mut self,
        key: ResourceKey,
        select_level: impl FnOnce(&mut L) -> MipLevel,
        priority: f32,
    ) -> Result<(), RequestError> {
        let entry = self.table.get_mut(key).ok_or(RequestError::UnknownKey)?;
        let level = select_level(&mut entry.loader);
        let Levels { coarsest, resident, .. } = entry.levels;
        if level > coarsest {
            return Err(RequestError::NoSuchLevel { level, coarsest });
        }
        entry.demand.add_request(level, priority, self.runtime.frame);
        // Most requests are for resident levels, and change no index.
        if resident.is_some_and(|resident| level < resident) {
            self.mark_pending(key);
        }
        Ok(())
    }

    #[cold]
    fn mark_pending(&mut self, key: ResourceKey) {
        let pending_count = self.table.pending.len();
        self.table.reindex_demand(key, self.runtime.frame);
        if self.table.pending.len() > pending_count {
            self.update_state.retry_timer.record_new_request();
        }
    }

    /// Works within `budget`, and passes each event to `emit`.
    pub fn update(&mut self, budget: Budget, emit: &mut KeyedEventSink<L>) {
        let Self { table, runtime, update_state, removed } = self;
        runtime.frame_budget.begin_update(budget);
        for (key, mut entry) in mem::take(removed) {
            lifecycle::reset_job_state(&mut entry, runtime, &mut |event| emit(key, event));
            entry.loader.unload(&mut |event| emit(key, event));
        }
        let is_settled = Update { table, runtime, state: update_state, emit }.run();

        runtime.record_peak_memory();
        runtime.stats.settled = is_settled;
        runtime.stats.textures = table.len();
        runtime.stats.waiting = table.pending.len();
        runtime.stats.memory_bytes = runtime.memory.total_bytes();
        runtime.stats.mip_bytes = runtime.memory.reserved_bytes(MemoryKind::Levels);
        runtime.stats.bytes_uploaded += runtime.frame_budget.uploaded_bytes() as u64;
        runtime.frame += 1;
    }
}
