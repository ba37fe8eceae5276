//! A semaphore, counted in bytes, that limits the memory of concurrent jobs.

use std::sync::{Condvar, Mutex, PoisonError};

pub struct MemoryBudget {
    capacity: u64,
    reserved: Mutex<u64>,
    released: Condvar,
}

/// Releases its bytes when it is dropped.
pub struct Reservation<'a> {
    budget: &'a MemoryBudget,
    bytes: u64,
}

impl MemoryBudget {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, reserved: Mutex::new(0), released: Condvar::new() }
    }

    /// Blocks until `bytes` are free. A request above the capacity is granted once nothing else is
    /// reserved.
    pub fn reserve(&self, bytes: u64) -> Reservation<'_> {
        let is_full =
            |reserved: &mut u64| *reserved > 0 && reserved.saturating_add(bytes) > self.capacity;
        let reserved = self.reserved.lock().unwrap_or_else(PoisonError::into_inner);
        *self.released.wait_while(reserved, is_full).unwrap_or_else(PoisonError::into_inner) +=
            bytes;
        Reservation { budget: self, bytes }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        *self.budget.reserved.lock().unwrap_or_else(PoisonError::into_inner) -= self.bytes;
        self.budget.released.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    #[test]
    fn only_a_single_reservation_exceeds_the_capacity() {
        let budget = MemoryBudget::new(100);
        let bytes_in_use = &AtomicU64::new(0);
        std::thread::scope(|scope| {
            for bytes in [60, 30, 250, 10, 100, 45, 55, 1].repeat(8) {
                let reservation = budget.reserve(bytes);
                let total = bytes_in_use.fetch_add(bytes, SeqCst) + bytes;
                assert!(total <= 100 || total == bytes, "{total} in use after reserving {bytes}");
                scope.spawn(move || {
                    bytes_in_use.fetch_sub(bytes, SeqCst);
                    drop(reservation);
                });
            }
        });
    }
}
