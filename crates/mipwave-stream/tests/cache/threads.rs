//! Files, blocking readers and workers.

use std::assert_matches;
use std::sync::{Arc, Mutex};
use std::thread;

use mipwave_stream::{Cache, Config, Error, Options, Source};

use crate::files::TestFile;
use crate::harness::CacheHarness;

#[test]
fn cache_is_send_and_sync() {
    fn assert_send_and_sync<T: Send + Sync>() {}
    assert_send_and_sync::<Cache>();
}

#[test]
fn files_stream_on_workers_and_a_missing_one_is_reported() {
    let directory = tempfile::tempdir().unwrap();
    let file = TestFile::color(1000, 1000);
    std::fs::write(directory.path().join("wall.mwt"), &file.bytes).unwrap();
    let mut harness = CacheHarness::new(Config { workers: 2, ..Config::default() });
    let [wall, missing] = ["wall.mwt", "missing.mwt"].map(|name| {
        harness.add_with(file, Source::file(directory.path().join(name)), Options::default())
    });
    harness.request(wall, 0, 1.0);
    harness.run_until_settled();
    assert_eq!(harness.shown_level(wall), Some(0));
    assert_matches!(harness.textures[&missing].errors[..], [Error::Read { offset: 0, .. }]);
}

/// Creates a source whose reads block while `gate` is locked.
fn create_gated_source(file: &'static TestFile, gate: &Arc<Mutex<()>>) -> Source {
    let gate = gate.clone();
    let update_thread = thread::current().id();
    Source::blocking(move |offset, buffer: &mut [u8]| {
        assert_ne!(thread::current().id(), update_thread);
        drop(gate.lock());
        file.read_at(offset, buffer)
    })
}

#[test]
fn blocked_reader_delays_no_other_texture_and_can_be_removed() {
    let mut harness = CacheHarness::default();
    let file = TestFile::color(256, 256);
    let gate = Arc::default();
    let blocked = harness.add_with(file, create_gated_source(file, &gate), Options::default());
    let unblocked =
        harness.add_with(file, create_gated_source(file, &Arc::default()), Options::default());
    let guard = gate.lock().unwrap();
    harness.request(unblocked, 0, 1.0);
    harness.run_until(|harness| harness.shown_level(unblocked) == Some(0));

    harness.cache.remove(blocked).unwrap();
    harness.run_frames(20);
    let with_task = harness.cache.stats();
    assert!(with_task.waiting == 0 && !with_task.settled);
    drop(guard);
    harness.run_until_settled();
    assert!(harness.cache.stats().memory_bytes < with_task.memory_bytes);
}

#[test]
fn memory_of_an_outstanding_read_is_awaited_without_reporting_no_room() {
    let mut harness = CacheHarness::default();
    let file = TestFile::color(64, 64);
    let gate = Arc::default();
    let blocked = harness.add_with(file, create_gated_source(file, &gate), Options::default());
    let guard = gate.lock().unwrap();
    harness.run_frame();
    harness.cache.set_memory_bytes(harness.cache.stats().memory_bytes);
    harness.cache.remove(blocked).unwrap();
    let next = harness.add(file);
    harness.run_frames(20);
    assert!(!harness.cache.stats().settled && harness.textures[&next].errors.is_empty());
    drop(guard);
    harness.run_until_settled();
    assert!(harness.cache.texture(next).is_some());
}
