//! Assignment of keys to a fixed number of slots in GPU memory, with first-in, first-out reuse.

use std::collections::HashMap;
use std::hash::Hash;

struct Slot<K> {
    key: K,
    revision: u64,
    /// The last epoch in which the slot was used. It is not reused within that epoch.
    epoch: u64,
}

pub struct SlotCache<K> {
    slots: Vec<Slot<K>>,
    indices: HashMap<K, usize>,
    capacity: usize,
    next_victim: usize,
    epoch: u64,
}

impl<K: Copy + Eq + Hash> SlotCache<K> {
    pub fn new(capacity: usize) -> Self {
        Self { slots: Vec::new(), indices: HashMap::new(), capacity, next_victim: 0, epoch: 0 }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Allows every slot to be reused.
    pub fn begin_epoch(&mut self) {
        self.epoch += 1;
    }

    /// The slot that holds `revision` of `key`. It then keeps it for this epoch.
    pub fn find(&mut self, key: K, revision: u64) -> Option<u32> {
        let index = *self.indices.get(&key)?;
        self.slots[index].epoch = self.epoch;
        (self.slots[index].revision == revision).then_some(index as u32)
    }

    /// A slot for the caller to fill with `revision` of `key`, or `None` if this epoch uses all.
    pub fn allocate(&mut self, key: K, revision: u64) -> Option<u32> {
        let slot = Slot { key, revision, epoch: self.epoch };
        let index = match self.indices.get(&key) {
            Some(&index) => index,
            None if self.slots.len() < self.capacity => self.slots.len(),
            None => {
                let mut candidates = (self.next_victim..self.capacity).chain(0..self.next_victim);
                let index = candidates.find(|&index| self.slots[index].epoch < self.epoch)?;
                self.next_victim = index + 1;
                self.indices.remove(&self.slots[index].key);
                index
            }
        };
        self.indices.insert(key, index);
        match self.slots.get_mut(index) {
            Some(previous) => *previous = slot,
            None => self.slots.push(slot),
        }
        Some(index as u32)
    }
}
