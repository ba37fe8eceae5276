//! The memory budget, and the reservations that count against it until they are dropped.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The categories of memory that have their own totals.
#[derive(Clone, Copy, Debug)]
pub enum MemoryKind {
    /// Levels that are resident or being uploaded.
    Levels,
    /// Decoder state between jobs, which can be freed at any time.
    ResumeState,
    /// Running jobs, scratch, headers and bookkeeping.
    Overhead,
}

/// The reserved bytes of each [`MemoryKind`]. It is atomic as reservations move between threads.
type Totals = [AtomicUsize; 3];

#[derive(Debug)]
pub struct MemoryBudget {
    limit: usize,
    totals: Arc<Totals>,
}

impl MemoryBudget {
    pub fn new(limit: usize) -> Self {
        Self { limit, totals: Arc::default() }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
    }

    pub fn reserved_bytes(&self, kind: MemoryKind) -> usize {
        self.totals[kind as usize].load(Relaxed)
    }

    pub fn total_bytes(&self) -> usize {
        self.totals.iter().map(|total| total.load(Relaxed)).sum()
    }

    /// The number of bytes that must be freed before `additional_bytes` fit within the limit.
    pub fn deficit(&self, additional_bytes: usize) -> usize {
        // No allocation exceeds `isize::MAX`, so a size that has saturated never fits.
        let limit = self.limit.min(isize::MAX as usize);
        self.total_bytes().saturating_add(additional_bytes).saturating_sub(limit)
    }

    /// Reserves `bytes` unconditionally. A caller that can wait checks [`deficit`](Self::deficit).
    pub fn reserve(&self, kind: MemoryKind, bytes: usize) -> Reservation {
        let mut reservation = Reservation { totals: self.totals.clone(), kind, bytes: 0 };
        reservation.resize(bytes);
        reservation
    }
}

/// Bytes that count against a [`MemoryBudget`] until this value is dropped.
#[derive(Debug)]
pub struct Reservation {
    totals: Arc<Totals>,
    kind: MemoryKind,
    bytes: usize,
}

impl Reservation {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn resize(&mut self, bytes: usize) {
        // The addition wraps, so it also subtracts.
        self.totals[self.kind as usize].fetch_add(bytes.wrapping_sub(self.bytes), Relaxed);
        self.bytes = bytes;
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.resize(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reservations_count_until_dropped() {
        let budget = MemoryBudget::new(100);
        let mut levels = budget.reserve(MemoryKind::Levels, 70);
        let overhead = budget.reserve(MemoryKind::Overhead, 20);
        assert_eq!([budget.deficit(10), budget.deficit(15)], [0, 5]);

        levels.resize(30);
        assert_eq!([budget.reserved_bytes(MemoryKind::Levels), budget.total_bytes()], [30, 50]);
        drop((levels, overhead));
        assert_eq!(budget.total_bytes(), 0);
    }

    #[test]
    fn saturated_size_exceeds_an_unlimited_budget() {
        assert!(MemoryBudget::new(usize::MAX).deficit(usize::MAX) > 0);
    }
}
