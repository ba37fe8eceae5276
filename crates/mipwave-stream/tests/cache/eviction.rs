//! The memory budget, and the order of eviction under it.

use std::assert_matches;

use mipwave_stream::{Config, Error, Format, FormatChoice, Options, TextureId};

use crate::files::TestFile;
use crate::harness::CacheHarness;

#[test]
fn resume_states_are_evicted_before_the_lowest_scoring_mips() {
    let mut harness = CacheHarness::default();
    let [high_priority, low_priority, unrequested] = [8.0, 1.0, 1.0]
        .map(|priority| harness.add_and_request(TestFile::color(512, 512), 1, priority));
    harness.run_until_settled();
    harness.requests.remove(&unrequested);
    harness.run_frames(20);

    let mut shown_levels = Vec::new();
    for _ in 0..9 {
        harness.cache.set_memory_bytes(harness.cache.stats().memory_bytes - 1);
        harness.run_frame();
        assert!(harness.cache.stats().memory_bytes <= harness.cache.config().memory_bytes);
        shown_levels.push(
            [high_priority, low_priority, unrequested].map(|id| harness.shown_level(id).unwrap()),
        );
    }
    // Three resume states and the scratch are freed before any mip.
    assert_eq!(shown_levels[..4], [[1; 3]; 4]);
    assert_eq!(shown_levels[4..], [[1, 1, 2], [1, 1, 3], [1, 1, 4], [1, 1, 5], [1, 2, 5]]);
}

#[test]
fn resume_states_are_bounded_and_the_newest_is_kept() {
    let mut harness = CacheHarness::default();
    let file = TestFile::color(512, 512);
    let load = |_| {
        let id = harness.add_and_request(file, 1, 1.0);
        harness.run_until_settled();
        id
    };
    let ids: Vec<_> = (0..40).map(load).collect();
    let settled = harness.cache.stats();
    assert!(settled.memory_bytes - settled.mip_bytes < 10 << 20, "{settled:?}");
    harness.run_frames(3);
    assert_eq!(harness.cache.stats(), settled);

    let texel_counts = [ids[39], ids[0]].map(|id| {
        let before = harness.cache.stats().texels_decoded;
        harness.request(id, 0, 1.0);
        harness.run_until_settled();
        harness.cache.stats().texels_decoded - before
    });
    assert_eq!(texel_counts, [512 * 512, file.chain_texel_count()]);
}

#[test]
fn lowered_budget_frees_the_scratch_of_every_thread() {
    for workers in [0, 2] {
        let mut harness = CacheHarness::new(Config { workers, ..Config::default() });
        let id = harness.add_and_request(TestFile::color(512, 512), 0, 1.0);
        harness.run_until_settled();
        let limit = harness.cache.stats().mip_bytes + (100 << 10);
        assert!(harness.cache.stats().memory_bytes > limit);
        harness.cache.set_memory_bytes(limit);
        harness.run_frame();
        assert!(harness.cache.stats().memory_bytes <= limit);
        assert_eq!(harness.shown_level(id), Some(0));
    }
}

#[test]
fn scratch_of_a_removed_texture_is_freed_for_others() {
    let mut harness = CacheHarness::default();
    let large = harness.add_and_request(TestFile::color(512, 512), 0, 1.0);
    harness.run_until_settled();
    harness.remove(large);
    harness.run_frame();
    harness.cache.set_memory_bytes(harness.cache.stats().memory_bytes + 2000);
    let small = harness.add_and_request(TestFile::color(64, 64), 0, 1.0);
    harness.run_until_settled();
    assert_eq!(harness.shown_level(small), Some(0));
    assert!(harness.textures[&small].errors.is_empty());
}

#[test]
fn constant_requests_over_the_budget_converge_despite_jitter() {
    for file in [TestFile::color(512, 512), TestFile::color(500, 500)] {
        let options = Options { format: FormatChoice::Fixed(Format::Bc7), srgb: None };
        let requested_bytes = 24 * Format::Bc7.image_bytes(file.texture.extent()) * 4 / 3;
        let mut harness = CacheHarness::with_memory(requested_bytes * 10 / 11);
        let ids: Vec<_> = (0..24).map(|_| harness.add_with(file, file.source(), options)).collect();
        (1..).zip(&ids).for_each(|(rank, &id)| harness.request(id, 0, rank as f32));
        harness.run_until_settled();
        let settled = harness.cache.stats();
        assert!(
            settled.waiting > 0 && settled.peak_memory_bytes <= harness.cache.config().memory_bytes
        );
        assert_eq!(harness.shown_level(ids[23]), Some(0));

        harness.run_frames(100);
        for frame in 0..300 {
            for (rank, &id) in (1..).zip(&ids) {
                harness.request(id, u8::from((frame + rank) % 7 < 3), rank as f32);
            }
            harness.run_frame();
        }
        let stats = harness.cache.stats();
        assert_eq!(
            (stats.texels_decoded, stats.evictions),
            (settled.texels_decoded, settled.evictions)
        );
    }
}

#[test]
fn expired_requests_are_evicted_for_new_ones() {
    let mut harness = CacheHarness::with_memory(4 << 20);
    let ids: Vec<_> = (0..30).map(|_| harness.add(TestFile::color(512, 512))).collect();
    for &id in &ids {
        harness.requests.clear();
        harness.request(id, 0, 1.0);
        harness.run_until(|harness| harness.shown_level(id) == Some(0));
    }
    assert!(harness.cache.stats().peak_memory_bytes <= 4 << 20);
    assert!(
        ids.iter().all(|&id| harness.shown_level(id).is_some())
            && harness.shown_level(ids[0]) > Some(0)
    );
}

#[test]
fn no_room_is_reported_once_and_loading_resumes_with_a_higher_budget() {
    let mut harness = CacheHarness::with_memory(1000);
    let id = harness.add(TestFile::color(64, 64));
    harness.run_frames(20);
    assert_matches!(harness.textures[&id].errors[..], [Error::NoRoom { budget: 1000 }]);
    harness.cache.set_memory_bytes(1 << 20);
    harness.run_frames(10);
    assert_eq!(harness.shown_level(id), Some(2));
}

#[test]
fn removal_during_an_upload_frees_all_images() {
    let mut harness = CacheHarness::default();
    harness.budget.upload_bytes = 4096;
    let id = harness.add_and_request(TestFile::color(512, 512), 0, 1.0);
    harness.run_frames(40);
    harness.remove(id);
    harness.run_frame();
    assert_eq!((harness.cache.stats().mip_bytes, harness.cache.stats().textures), (0, 0));

    let next = harness.add(TestFile::color(64, 64));
    assert_eq!(TextureId::from_bits(next.to_bits()), next);
    let without_version = next.to_bits() & u64::from(u32::MAX);
    for bits in [id.to_bits(), 0, without_version, next.to_bits() - (1 << 32), u64::MAX] {
        assert_matches!(
            harness.cache.remove(TextureId::from_bits(bits)),
            Err(Error::UnknownTexture(_))
        );
    }
}
