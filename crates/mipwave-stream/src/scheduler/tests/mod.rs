//! Tests of the scheduler with a loader that is not a texture's.

mod scaling;
mod tile_loader;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use self::tile_loader::{QUERY_COUNT, TileEvent, TileLoader, level_range};
use super::Scheduler;
use crate::id::ResourceKey;
use crate::{Budget, MipLevel, Source};

/// The time that passes with each read of the clock. The default budget allows 100.
const TICK: Duration = Duration::from_micros(20);

static TILE_FILE: LazyLock<Vec<u8>> =
    LazyLock::new(|| (0..level_range(MipLevel::FULL).end).map(|index| index as u8).collect());

struct TileHarness {
    scheduler: Scheduler<TileLoader>,
    tick_count: Arc<AtomicU32>,
    /// The requests that each update renews, with priority 1.
    requests: Vec<(ResourceKey, MipLevel)>,
    /// A description of each event.
    events: Vec<String>,
    /// The number of clock reads and loader queries in each update.
    update_costs: Vec<usize>,
}

impl TileHarness {
    fn new(worker_count: usize) -> Self {
        let tick_count = Arc::new(AtomicU32::new(0));
        let counter = tick_count.clone();
        let clock = move || TICK * counter.fetch_add(1, Ordering::Relaxed);
        Self {
            scheduler: Scheduler::new(usize::MAX, worker_count, Box::new(clock)),
            tick_count,
            requests: Vec::new(),
            events: Vec::new(),
            update_costs: Vec::new(),
        }
    }

    fn add_tiles(&mut self, count: usize, source: &Source) -> Vec<ResourceKey> {
        (0..count).map(|_| self.scheduler.add(TileLoader::default(), source.clone())).collect()
    }

    fn request_only(&mut self, keys: &[ResourceKey], level: u8) {
        self.requests = keys.iter().map(|&key| (key, MipLevel(level))).collect();
    }

    fn update(&mut self, budget: Budget) {
        for &(key, level) in &self.requests {
            self.scheduler.request(key, |_| level, 1.0).unwrap();
        }
        let count_operations =
            || self.tick_count.load(Ordering::Relaxed) as usize + QUERY_COUNT.get();
        let initial_count = count_operations();
        self.scheduler.update(budget, &mut |_, event| {
            self.events.push(match event {
                TileEvent::Samples(level, samples) => {
                    assert_eq!(samples, &TILE_FILE[level_range(level)]);
                    format!("loaded {level}")
                }
                TileEvent::Evicted(level) => format!("evicted {level}"),
                TileEvent::Unloaded => "unloaded".to_owned(),
                TileEvent::Failed(error) => error.to_string(),
            });
        });
        self.update_costs.push(count_operations() - initial_count);
    }

    fn update_until_settled(&mut self, budget: Budget) {
        self.update(budget);
        while !self.scheduler.stats().settled {
            assert!(self.update_costs.len() < 10_000_000, "the scheduler does not settle");
            if !self.scheduler.runtime.is_idle() {
                thread::sleep(Duration::from_micros(50));
            }
            self.update(budget);
        }
    }
}

fn tile_source() -> Source {
    Source::bytes(TILE_FILE.as_slice())
}

#[test]
fn tiles_load_coarse_to_fine_and_are_evicted_fine_to_coarse() {
    for worker_count in [0, 1] {
        let mut harness = TileHarness::new(worker_count);
        let keys = harness.add_tiles(1, &tile_source());
        harness.request_only(&keys, 1);
        harness.update_until_settled(Budget::default());
        assert_eq!(harness.scheduler.stats().mip_bytes, 16 + 64 + 256);

        harness.scheduler.set_memory_limit(0);
        harness.update(Budget::default());
        harness.scheduler.remove(keys[0]).unwrap();
        harness.requests.clear();
        harness.update(Budget::default());
        let loads = ["loaded mip 3", "loaded mip 2", "loaded mip 1"];
        let evictions = ["evicted mip 1", "evicted mip 2", "unloaded"];
        assert_eq!(harness.events, [loads, evictions].concat());
        assert_eq!(harness.scheduler.stats().mip_bytes, 0);
    }
}

#[test]
fn truncated_tile_keeps_its_coarser_levels() {
    let mut harness = TileHarness::new(0);
    let keys = harness.add_tiles(1, &Source::bytes(&TILE_FILE[..100]));
    harness.request_only(&keys, 0);
    harness.update_until_settled(Budget::default());
    let expected = ["loaded mip 3", "loaded mip 2", "the file is truncated at byte 100"];
    assert_eq!(harness.events, expected);
}
