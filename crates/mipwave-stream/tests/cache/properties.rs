//! Any order of requests, evictions, short reads and faults converges to the right texels.
//!
//! [`CacheHarness`] compares every upload with a direct decode, so the test only generates actions.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed};

use mipwave_stream::{Budget, Config, Error, Extent, Options, Source, TextureId};
use mipwave_texture::{Channels, Kind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::files::TestFile;
use crate::harness::{CacheHarness, TICK};

const TEXTURE_COUNT: usize = 8;
/// The faults that can be injected into a read.
const NO_FAULT: u8 = 0;
const READ_ERROR: u8 = 1;
const BIT_FLIP: u8 = 2;

#[derive(Clone, Debug)]
enum Action {
    Request {
        texture: usize,
        level: u8,
        priority: f32,
    },
    StopRequesting(usize),
    Replace(usize),
    /// Injects a fault into the next read.
    InjectFault(usize, u8),
    Retry(usize),
    SetMemory(usize),
    RunFrames {
        count: usize,
        ticks: u32,
        upload_bytes: usize,
    },
}

fn action_strategy() -> impl Strategy<Value = Action> {
    let texture = || 0..TEXTURE_COUNT;
    prop_oneof![
        8 => (texture(), 0..4u8, -6.0..6.0f32).prop_map(|(texture, level, log2_priority)| {
            Action::Request { texture, level, priority: log2_priority.exp2() }
        }),
        2 => texture().prop_map(Action::StopRequesting),
        1 => texture().prop_map(Action::Replace),
        1 => (texture(), READ_ERROR..=BIT_FLIP).prop_map(|(texture, fault)| Action::InjectFault(texture, fault)),
        1 => texture().prop_map(Action::Retry),
        2 => (1_500_000..4_000_000usize).prop_map(Action::SetMemory),
        8 => (1..30usize, 1..100u32, 4096..300_000usize).prop_map(|(count, ticks, upload_bytes)| {
            Action::RunFrames { count, ticks, upload_bytes }
        }),
    ]
}

fn get_file(texture: usize) -> &'static TestFile {
    let (width, height, channels, kind) = [
        (256, 256, Channels::Rgb, Kind::Color),
        (512, 512, Channels::Rgb, Kind::Color),
        (500, 500, Channels::Rgb, Kind::Color),
        (373, 256, Channels::Rgba, Kind::Color),
        (260, 520, Channels::Rgb, Kind::Normal),
        (512, 512, Channels::Gray, Kind::Data),
        (1024, 8, Channels::GrayAlpha, Kind::Data),
        (1, 300, Channels::Rgb, Kind::Color),
    ][texture];
    TestFile::get_or_encode(Extent::new(width, height), channels, kind)
}

/// Adds a texture whose reads are delayed and short. The returned value holds its next fault.
fn add_unreliable_texture(
    harness: &mut CacheHarness,
    texture: usize,
    seed: u32,
) -> (TextureId, Arc<AtomicU8>) {
    let file = get_file(texture);
    let fault = Arc::new(AtomicU8::new(NO_FAULT));
    let call_count = AtomicU32::new(seed);
    let next_fault = fault.clone();
    let reader = move |offset, buffer: &mut [u8]| {
        let random = call_count.fetch_add(1, Relaxed).wrapping_mul(0x9E37_79B9) >> 8;
        if random.is_multiple_of(4) {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let len = buffer.len().min(1 << (random / 4 % 18));
        let len = file.read_at(offset, &mut buffer[..len])?;
        match next_fault.swap(NO_FAULT, Relaxed) {
            READ_ERROR => return Err(io::ErrorKind::Other.into()),
            BIT_FLIP => buffer[0] ^= 0x10,
            _ => {}
        }
        Ok(len)
    };
    let source = match harness.cache.config().workers {
        #[cfg(feature = "threads")]
        1.. => Source::blocking(reader),
        _ => Source::polled(reader),
    };
    (harness.add_with(file, source, Options::default()), fault)
}

fn apply_actions(harness: &mut CacheHarness, seed: u32, actions: &[Action]) -> Vec<TextureId> {
    let mut textures: Vec<_> =
        (0..TEXTURE_COUNT).map(|texture| add_unreliable_texture(harness, texture, seed)).collect();
    for action in actions {
        match *action {
            Action::Request { texture, level, priority } => {
                harness.request(textures[texture].0, level, priority)
            }
            Action::StopRequesting(texture) => _ = harness.requests.remove(&textures[texture].0),
            Action::Replace(texture) => {
                harness.remove(textures[texture].0);
                textures[texture] = add_unreliable_texture(harness, texture, seed);
            }
            Action::InjectFault(texture, fault) => textures[texture].1.store(fault, Relaxed),
            Action::Retry(texture) => check_errors_and_retry(harness, textures[texture].0),
            Action::SetMemory(bytes) => {
                harness.cache.set_memory_bytes(bytes * (1 + harness.cache.config().workers))
            }
            Action::RunFrames { count, ticks, upload_bytes } => {
                harness.budget = Budget { time: TICK * ticks, upload_bytes };
                for _ in 0..count {
                    let before = harness.cache.stats().memory_bytes;
                    let uploaded = harness.run_frame();
                    let limit = harness.cache.config().memory_bytes;
                    // Only enforcing a lowered memory budget may exceed the upload budget.
                    assert!(uploaded <= upload_bytes || before + 8192 > limit);
                    assert!(
                        harness.cache.stats().memory_bytes <= limit
                            || harness.cache.config().workers > 0
                    );
                }
            }
        }
    }
    for (_, fault) in &textures {
        fault.store(NO_FAULT, Relaxed);
    }
    textures.into_iter().map(|(id, _)| id).collect()
}

fn check_errors_and_retry(harness: &mut CacheHarness, id: TextureId) {
    let errors = std::mem::take(&mut harness.textures.get_mut(&id).unwrap().errors);
    let no_room_count = errors.iter().filter(|error| matches!(error, Error::NoRoom { .. })).count();
    assert!(no_room_count <= 1 && errors.len() - no_room_count <= 1, "{errors:?}");
    harness.cache.retry(id).unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        cases: 96,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_action_sequence_settles_and_can_load_every_mip(
        seed: u32,
        workers in prop_oneof![3 => Just(0), 1 => Just(2usize)],
        actions in prop::collection::vec(action_strategy(), 20..80),
    ) {
        let memory_bytes = 3_000_000 * (1 + workers);
        let mut harness = CacheHarness::new(Config { workers, memory_bytes, ..Config::default() });
        let ids = apply_actions(&mut harness, seed, &actions);

        harness.budget = Budget::default();
        harness.run_frames(70);
        harness.run_until_settled();
        let settled = harness.cache.stats();
        harness.run_frames(20);
        prop_assert_eq!(harness.cache.stats(), settled);

        harness.cache.set_memory_bytes(usize::MAX);
        // Corrupt bytes that were read ahead can fail once more.
        for _ in 0..2 {
            for &id in &ids {
                check_errors_and_retry(&mut harness, id);
                harness.request(id, 0, 1.0);
            }
            harness.run_until(|harness| harness.cache.stats().waiting == 0);
        }
        prop_assert!(ids.iter().all(|&id| harness.shown_level(id) == Some(0)));
    }
}
