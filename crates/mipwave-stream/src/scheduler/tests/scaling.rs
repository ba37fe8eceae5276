//! The total cost is linear in the number of resources, and an update's cost is independent of it.
//!
//! Costs are counts of clock reads and loader queries, so no test measures time.

use std::io::ErrorKind;

use super::{TileHarness, tile_source};
use crate::scheduler::memory::MemoryKind;
use crate::{Budget, Source};

const SMALL_COUNT: usize = 1000;
const LARGE_COUNT: usize = 8 * SMALL_COUNT;
/// A bound for an update with the default budget, which allows 100 clock reads.
const MAX_UPDATE_COST: usize = 400;

/// Runs `scenario` for both tile counts, and asserts that the cost per tile stays within 25%.
#[track_caller]
fn assert_linear_cost(scenario: impl Fn(&mut TileHarness, usize)) {
    let [small_cost, large_cost] = [SMALL_COUNT, LARGE_COUNT].map(|tile_count| {
        let mut harness = TileHarness::new(0);
        scenario(&mut harness, tile_count);
        harness.update_costs.iter().sum::<usize>() as f64 / tile_count as f64
    });
    assert!(large_cost <= 1.25 * small_cost, "{small_cost} grew to {large_cost} per tile");
}

#[track_caller]
fn assert_bounded_updates(harness: &TileHarness) {
    let max_cost = harness.update_costs.iter().max();
    assert!(max_cost <= Some(&MAX_UPDATE_COST), "an update cost {max_cost:?}");
}

#[test]
fn loading_requested_tiles_is_linear() {
    assert_linear_cost(|harness, tile_count| {
        let keys = harness.add_tiles(tile_count, &tile_source());
        harness.request_only(&keys, 2);
        harness.update_until_settled(Budget::default());
        assert_eq!(harness.events.len(), 2 * tile_count);
        assert_bounded_updates(harness);
    });
}

#[cfg(feature = "threads")]
#[test]
fn loading_from_blocking_sources_is_linear() {
    let source = Source { is_blocking: true, ..tile_source() };
    let mut harness = TileHarness::new(0);
    harness.add_tiles(LARGE_COUNT, &source);
    harness.update_until_settled(Budget::UNLIMITED);
    assert_eq!(harness.events.len(), LARGE_COUNT);
    // The number of updates depends on the threads. One that only waits reads the clock once.
    let total_cost = harness.update_costs.iter().sum::<usize>() - harness.update_costs.len();
    assert!(total_cost <= 10 * LARGE_COUNT, "the total cost is {total_cost}");
}

#[test]
fn reporting_no_room_is_linear() {
    assert_linear_cost(|harness, tile_count| {
        harness.scheduler.set_memory_limit(0);
        harness.add_tiles(tile_count, &tile_source());
        harness.update_until_settled(Budget::default());
        assert_eq!(harness.events.len(), tile_count);
        for _ in 0..20 {
            harness.update(Budget::default());
            assert!(harness.scheduler.stats().settled);
        }
        assert_bounded_updates(harness);
    });
}

#[test]
fn evicting_and_removing_all_tiles_is_linear() {
    assert_linear_cost(|harness, tile_count| {
        let keys = harness.add_tiles(tile_count, &tile_source());
        harness.request_only(&keys, 0);
        harness.update_until_settled(Budget::UNLIMITED);
        harness.requests.clear();
        harness.scheduler.set_memory_limit(0);
        harness.update(Budget::default());
        assert_eq!(harness.scheduler.stats().evictions, 3 * tile_count as u64);
        for key in keys {
            harness.scheduler.remove(key).unwrap();
        }
        harness.update(Budget::default());
        assert_eq!(harness.scheduler.stats().mip_bytes, 0);
    });
}

#[test]
fn idle_tiles_add_little_to_the_cost_of_eviction() {
    const IDLE_TILE_COUNT: usize = 40_000;
    // Idle tiles at level 3 have nothing to evict. Those at level 2 are ranked, but not every update.
    for (idle_level, max_mean_cost) in [(3, MAX_UPDATE_COST), (2, 5000)] {
        let mut harness = TileHarness::new(0);
        let idle_keys = harness.add_tiles(IDLE_TILE_COUNT, &tile_source());
        harness.request_only(&idle_keys, idle_level);
        harness.update_until_settled(Budget::UNLIMITED);
        let keys = harness.add_tiles(200, &tile_source());
        harness.request_only(&keys[..20], 0);
        harness.update_until_settled(Budget::UNLIMITED);
        // The limit excludes the idle resume states, so that every load must evict.
        let resume_bytes = harness.scheduler.runtime.memory.reserved_bytes(MemoryKind::ResumeState);
        harness.scheduler.set_memory_limit(harness.scheduler.stats().memory_bytes - resume_bytes);
        harness.update(Budget::default());

        harness.update_costs.clear();
        for key in &keys[20..] {
            harness.request_only(&[*key], 0);
            harness.update(Budget::default());
        }
        assert!(harness.scheduler.stats().evictions > 180);
        let mean_cost = harness.update_costs.iter().sum::<usize>() / harness.update_costs.len();
        assert!(mean_cost <= max_mean_cost, "level {idle_level}: the mean cost is {mean_cost}");
    }
}

#[test]
fn thousands_of_stalled_sources_neither_overrun_updates_nor_starve_others() {
    let mut harness = TileHarness::new(0);
    let stalled_source = Source::polled(|_, _: &mut [u8]| Err(ErrorKind::WouldBlock.into()));
    harness.add_tiles(SMALL_COUNT, &stalled_source);
    let keys = harness.add_tiles(1, &tile_source());
    harness.request_only(&keys, 0);
    for _ in 0..1000 {
        harness.update(Budget::default());
    }
    assert_eq!(harness.events.last().map(String::as_str), Some("loaded mip 0"));
    assert_bounded_updates(&harness);
}
