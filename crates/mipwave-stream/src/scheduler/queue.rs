//! The pending resources, ordered by urgency and partitioned by what they wait for.
//!
//! The order persists between updates, so an update's cost does not depend on the queue's length.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::mem;

use slotmap::SecondaryMap;

use crate::id::ResourceKey;

/// Why a pending resource cannot take its next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitReason {
    /// Its job is on another thread.
    Task,
    /// The reader threads' queue is full.
    ReaderCapacity,
    /// The worker threads' queue is full.
    WorkerCapacity,
    /// Its polled source has no bytes yet.
    Source,
    /// It, or a more urgent resource, needs the memory that a shrink job will free.
    ShrinkJob,
    /// Eviction cannot free enough memory for its next job.
    Memory,
}

/// The most urgent resource is first.
type Partition = BTreeSet<(Reverse<i64>, ResourceKey)>;

/// Locates a pending resource in its partition and in `PendingQueue::keys`.
#[derive(Debug)]
struct Position {
    urgency: i64,
    key_index: usize,
}

/// Each pending resource is in `keys`, in `positions` and in exactly one partition.
#[derive(Debug, Default)]
pub struct PendingQueue {
    keys: Vec<ResourceKey>,
    positions: SecondaryMap<ResourceKey, Position>,
    ready: Partition,
    /// Indexed by [`WaitReason`].
    blocked: [Partition; 6],
}

impl PendingQueue {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn blocked_count(&self, reason: WaitReason) -> usize {
        self.blocked[reason as usize].len()
    }

    pub fn contains(&self, key: ResourceKey) -> bool {
        self.positions.contains_key(key)
    }

    /// All pending keys, in no particular order. Removing one moves only the last.
    pub fn keys(&self) -> &[ResourceKey] {
        &self.keys
    }

    /// Inserts `key` as ready, or changes only its urgency. Returns whether the queue changed.
    pub fn set_urgency(&mut self, key: ResourceKey, urgency: i64) -> bool {
        let partition = match self.positions.get_mut(key) {
            Some(position) if position.urgency == urgency => return false,
            Some(position) => {
                let previous_urgency = mem::replace(&mut position.urgency, urgency);
                self.remove_from_partition(key, previous_urgency)
            }
            None => {
                self.positions.insert(key, Position { urgency, key_index: self.keys.len() });
                self.keys.push(key);
                &mut self.ready
            }
        };
        partition.insert((Reverse(urgency), key))
    }

    /// Removes `key`, and returns whether it was pending.
    pub fn remove(&mut self, key: ResourceKey) -> bool {
        let Some(Position { urgency, key_index }) = self.positions.remove(key) else {
            return false;
        };
        self.remove_from_partition(key, urgency);
        self.keys.swap_remove(key_index);
        if let Some(&moved_key) = self.keys.get(key_index) {
            self.positions[moved_key].key_index = key_index;
        }
        true
    }

    /// Marks `key` as waiting for `reason`, if it is pending.
    pub fn block(&mut self, key: ResourceKey, reason: WaitReason) {
        if let Some(&Position { urgency, .. }) = self.positions.get(key) {
            self.remove_from_partition(key, urgency);
            self.blocked[reason as usize].insert((Reverse(urgency), key));
        }
    }

    /// Marks `key` as ready, if it is pending.
    pub fn unblock(&mut self, key: ResourceKey) {
        if let Some(&Position { urgency, .. }) = self.positions.get(key) {
            self.remove_from_partition(key, urgency);
            self.ready.insert((Reverse(urgency), key));
        }
    }

    /// Marks the most urgent resource that waits for `reason` as ready, if it precedes all ready ones.
    pub fn unblock_if_most_urgent(&mut self, reason: WaitReason) {
        let blocked = &mut self.blocked[reason as usize];
        if let Some(first) = blocked.first()
            && self.ready.first().is_none_or(|first_ready| first < first_ready)
        {
            self.ready.extend(blocked.pop_first());
        }
    }

    /// Marks all resources that wait for `reason` as ready.
    pub fn unblock_all(&mut self, reason: WaitReason) {
        let mut unblocked = mem::take(&mut self.blocked[reason as usize]);
        // Insert the smaller set into the larger one.
        if unblocked.len() > self.ready.len() {
            mem::swap(&mut unblocked, &mut self.ready);
        }
        self.ready.extend(unblocked);
    }

    /// The most urgent resource that is ready.
    pub fn first_ready(&self) -> Option<ResourceKey> {
        self.ready.first().map(|&(_, key)| key)
    }

    /// Removes a pending `key` from its partition, and returns that partition.
    fn remove_from_partition(&mut self, key: ResourceKey, urgency: i64) -> &mut Partition {
        let element = (Reverse(urgency), key);
        if !self.ready.remove(&element) {
            for partition in &mut self.blocked {
                if partition.remove(&element) {
                    return partition;
                }
            }
        }
        &mut self.ready
    }
}
