//! Time and upload budgets, and the order of work under them.

use std::time::Duration;

use mipwave_stream::{Budget, Footprint, MipLevel};

use crate::files::TestFile;
use crate::harness::{CacheHarness, TICK};

#[test]
fn pausing_between_updates_repeats_no_work() {
    let mut harness = CacheHarness::default();
    let file = TestFile::color(512, 512);
    harness.budget.time = Duration::from_nanos(1);
    let id = harness.add_and_request(file, 0, 1.0);
    harness.run_until_settled();
    assert_eq!(harness.shown_level(id), Some(0));
    assert_eq!(harness.cache.stats().texels_decoded, file.chain_texel_count());
    assert_eq!(harness.cache.stats().bytes_read, file.bytes.len() as u64);
}

#[test]
fn zero_budgets_do_no_work() {
    let mut harness = CacheHarness::default();
    let id = harness.add_and_request(TestFile::color(64, 64), 0, 1.0);
    harness.budget = Budget { time: Duration::ZERO, ..Budget::default() };
    harness.run_frames(3);
    assert_eq!(harness.cache.stats().bytes_read, 0);
    harness.budget = Budget { upload_bytes: 0, ..Budget::default() };
    harness.run_frames(3);
    assert_eq!((harness.shown_level(id), harness.cache.stats().bytes_uploaded), (None, 0));
}

#[test]
fn unrequested_texture_reads_only_its_mip_tail() {
    let mut harness = CacheHarness::default();
    let file = TestFile::color(512, 512);
    let id = harness.add(file);
    let prefix_bytes = file.texture.header().prefix_len(MipLevel(5)).unwrap();
    harness.run_frame();
    assert_eq!(
        (harness.shown_level(id), harness.cache.stats().bytes_read),
        (Some(5), prefix_bytes.max(2048))
    );
}

#[test]
fn large_and_small_textures_share_the_upload_budget() {
    let mut harness = CacheHarness::default();
    harness.budget = Budget { upload_bytes: 1 << 20, ..Budget::UNLIMITED };
    let large = harness.add_and_request(TestFile::gray(4096, 4096), 0, 1000.0);
    for _ in 0..200 {
        harness.add_and_request(TestFile::color(128, 128), 0, 1.0);
    }
    let mut frame_count = 0;
    while !harness.cache.stats().settled {
        assert!(harness.run_frame() <= 1 << 20);
        frame_count += 1;
    }
    assert!(
        frame_count <= (harness.cache.stats().bytes_uploaded >> 20) + 2,
        "{frame_count} frames"
    );
    assert_eq!(harness.shown_level(large), Some(0));
    for texture in harness.textures.values() {
        assert!(
            texture.history.is_sorted_by(|earlier, later| earlier.first_level > later.first_level)
        );
        assert_eq!(texture.history.last().unwrap().first_level.0, 0);
    }
}

#[test]
fn upload_budget_smaller_than_a_strip_is_respected() {
    let mut harness = CacheHarness::default();
    harness.budget.upload_bytes = 5000;
    let id = harness.add_and_request(TestFile::color(512, 512), 0, 1.0);
    while harness.shown_level(id) != Some(0) {
        assert!(harness.run_frame() <= 5000);
    }
}

#[test]
fn higher_priority_loads_first() {
    let mut harness = CacheHarness::default();
    let [low_priority, high_priority] = [(); 2].map(|()| harness.add(TestFile::color(512, 512)));
    harness.run_until_settled();
    harness.budget.time = 10 * TICK;
    harness.request(low_priority, 0, 0.001);
    harness.request(high_priority, 0, 1.0);
    harness.run_until(|harness| harness.shown_level(high_priority) == Some(0));
    assert_eq!(harness.shown_level(low_priority), Some(5));
}

#[test]
fn aging_prevents_starvation() {
    let mut harness = CacheHarness::default();
    harness.budget.time = 6 * TICK;
    let low_priority = harness.add_and_request(TestFile::color(256, 256), 0, 0.0);
    let mut urgent = harness.add_and_request(TestFile::color(256, 256), 0, f32::INFINITY);
    for _ in 0..10_000 {
        harness.run_frame();
        if harness.shown_level(urgent) == Some(0) {
            harness.remove(urgent);
            urgent = harness.add_and_request(TestFile::color(256, 256), 0, f32::INFINITY);
        }
        if harness.shown_level(low_priority) == Some(0) {
            return;
        }
    }
    panic!("the low-priority texture starved");
}

#[test]
fn expired_request_stops_counting_as_waiting() {
    let mut harness = CacheHarness::default();
    let id = harness.add(TestFile::color(64, 64));
    harness.run_until_settled();
    harness.budget.time = Duration::ZERO;
    harness.cache.request(id, MipLevel::FULL, 1.0).unwrap();
    harness.run_frames(9);
    assert_eq!(harness.cache.stats().waiting, 1);
    harness.run_frame();
    assert_eq!(harness.cache.stats().waiting, 0);
}

#[test]
fn footprint_requested_before_the_header_is_parsed_applies() {
    let mut harness = CacheHarness::default();
    let id = harness.add(TestFile::color(256, 256));
    harness.budget = Budget::UNLIMITED;
    for footprint in [1.0 / 128.0, 1.0 / 32.0] {
        harness.cache.request_footprint(id, Footprint(footprint), 1.0).unwrap();
    }
    harness.run_frame();
    assert_eq!(harness.shown_level(id), Some(1));
}
