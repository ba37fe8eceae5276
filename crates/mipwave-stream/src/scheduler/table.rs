//! The entries, and the indexes that spare an update from visiting the idle ones.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use slotmap::{SecondaryMap, SlotMap};

use super::entry::Entry;
use super::job::JobId;
use super::loader::Loader;
use super::memory::{MemoryBudget, MemoryKind, Reservation};
use super::queue::PendingQueue;
use super::ranking::Candidate;
use crate::id::ResourceKey;

/// An upper bound of one slot's share of the indexes and the eviction ranking, with a file path.
const SLOT_BYTES: usize = 768;
/// An upper bound of the threads' and the channels' heap memory.
const BASE_BYTES: usize = 64 << 10;
/// The number of pending resources whose requests one update checks for expiry.
const EXPIRY_CHECKS_PER_UPDATE: usize = 256;

/// After changing an entry through `IndexMut`, call [`reindex`](Self::reindex).
pub struct ResourceTable<L: Loader> {
    entries: SlotMap<ResourceKey, Box<Entry<L>>>,
    pub pending: PendingQueue,
    /// The index in `pending.keys()` of the last check for an expired request.
    expiry_cursor: usize,
    evictable: BTreeSet<ResourceKey>,
    /// The entries with a resume state, by whether they are pending and then by age.
    resumable: SortedIndex<(bool, JobId)>,
    /// The entries with a job, by the size of its scratch.
    running: SortedIndex<usize>,
    /// Covers the peak number of slots, as the slot map never shrinks.
    slot_memory: Reservation,
}

impl<L: Loader> ResourceTable<L> {
    pub fn new(budget: &MemoryBudget) -> Self {
        Self {
            entries: SlotMap::with_key(),
            pending: PendingQueue::default(),
            expiry_cursor: 0,
            evictable: BTreeSet::new(),
            resumable: SortedIndex::new(),
            running: SortedIndex::new(),
            slot_memory: budget.reserve(MemoryKind::Overhead, BASE_BYTES),
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, key: ResourceKey) -> Option<&Entry<L>> {
        self.entries.get(key).map(Box::as_ref)
    }

    pub fn get_mut(&mut self, key: ResourceKey) -> Option<&mut Entry<L>> {
        self.entries.get_mut(key).map(Box::as_mut)
    }

    pub fn insert(&mut self, entry: Entry<L>, frame: u64) -> ResourceKey {
        let key = self.entries.insert(Box::new(entry));
        self.slot_memory.resize(self.slot_memory.bytes().max(BASE_BYTES + self.len() * SLOT_BYTES));
        self.reindex(key, frame);
        key
    }

    pub fn remove(&mut self, key: ResourceKey) -> Option<Box<Entry<L>>> {
        let entry = self.entries.remove(key)?;
        self.pending.remove(key);
        self.evictable.remove(&key);
        self.resumable.set(key, None);
        self.running.set(key, None);
        Some(entry)
    }

    /// Updates every index after a change to the job state or the resident levels of `key`.
    pub fn reindex(&mut self, key: ResourceKey, frame: u64) {
        let entry = &self.entries[key];
        if entry.is_evictable() {
            self.evictable.insert(key);
        } else {
            self.evictable.remove(&key);
        }
        self.running.set(key, entry.state.job().map(|job| job.scratch_bytes));
        self.reindex_demand(key, frame);
    }

    /// Updates the indexes that depend on requests. Returns whether the pending queue changed.
    pub fn reindex_demand(&mut self, key: ResourceKey, frame: u64) -> bool {
        let entry = &mut self.entries[key];
        let is_pending = entry.is_pending(frame);
        self.resumable.set(key, entry.state.resume_state().map(|state| (is_pending, state.job_id)));
        if !is_pending {
            return self.pending.remove(key);
        }
        if !self.pending.contains(key) {
            entry.wait_start_frame = frame;
        }
        self.pending.set_urgency(key, entry.urgency(frame))
    }

    /// Removes resources whose requests have expired from the pending queue, in round-robin order.
    pub fn expire_requests(&mut self, frame: u64) {
        let key_count = self.pending.len();
        if self.expiry_cursor == 0 || self.expiry_cursor > key_count {
            self.expiry_cursor = key_count;
        }
        let end_index = self.expiry_cursor;
        self.expiry_cursor = end_index.saturating_sub(EXPIRY_CHECKS_PER_UPDATE);
        // In reverse order, a removal never moves a key that is yet to be checked.
        for index in (self.expiry_cursor..end_index).rev() {
            self.reindex_demand(self.pending.keys()[index], frame);
        }
    }

    pub fn eviction_candidates(&self, frame: u64) -> impl Iterator<Item = Candidate> {
        self.evictable.iter().flat_map(move |&key| self[key].eviction_candidates(key, frame))
    }

    /// The entries with a resume state, oldest first, and those that are pending last.
    pub fn resumable_keys(&self) -> impl Iterator<Item = ResourceKey> {
        self.resumable.sorted.iter().map(|&(_, key)| key)
    }

    /// The largest scratch that a job needs.
    pub fn required_scratch_bytes(&self) -> usize {
        self.running.sorted.last().map_or(0, |&(scratch_bytes, _)| scratch_bytes)
    }
}

impl<L: Loader> Index<ResourceKey> for ResourceTable<L> {
    type Output = Entry<L>;

    fn index(&self, key: ResourceKey) -> &Entry<L> {
        &self.entries[key]
    }
}

impl<L: Loader> IndexMut<ResourceKey> for ResourceTable<L> {
    fn index_mut(&mut self, key: ResourceKey) -> &mut Entry<L> {
        &mut self.entries[key]
    }
}

/// A subset of the keys, sorted by a value that can change.
struct SortedIndex<V> {
    values: SecondaryMap<ResourceKey, V>,
    sorted: BTreeSet<(V, ResourceKey)>,
}

impl<V: Copy + Ord> SortedIndex<V> {
    fn new() -> Self {
        Self { values: SecondaryMap::new(), sorted: BTreeSet::new() }
    }

    /// Sets the value of `key`, or removes `key` if `value` is `None`.
    fn set(&mut self, key: ResourceKey, value: Option<V>) {
        if self.values.get(key) == value.as_ref() {
            return;
        }
        if let Some(previous) = self.values.remove(key) {
            self.sorted.remove(&(previous, key));
        }
        if let Some(value) = value {
            self.values.insert(key, value);
            self.sorted.insert((value, key));
        }
    }
}
