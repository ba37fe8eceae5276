//! Terrain in the cache: its order of loading, its budgets and its failures.

use std::assert_matches;
use std::collections::BTreeSet;
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use mipwave_stream::{
    Budget, Cache, Config, Error, Extent, Limits, MipLevel, Source, TextureId, WorldId,
};
use mipwave_world::{
    Camera, Heights, LodSelector, Options, Rect, Terrain, TileFormat, TileId, TileRequest,
};

use crate::files::TestFile;
use crate::harness::CacheHarness;

/// A world of 16x2 tiles, whose root is in mip 4.
static FILE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let get_height =
        |i: u32| (i % 4096 % 300).abs_diff(150) as f32 * 0.3 + (i / 4096 % 41) as f32 * 0.11;
    let heights =
        Heights::new(Extent::new(4096, 300), (0..4096 * 300).map(get_height).collect::<Vec<_>>());
    mipwave_world::encode(heights.unwrap(), &Options::new(0.05)).unwrap()
});
static COMPLETE: LazyLock<Terrain> =
    LazyLock::new(|| Terrain::from_bytes(&FILE, TileFormat::Heights, &Limits::default()).unwrap());

fn add_world(cache: &mut Cache, format: TileFormat) -> WorldId {
    cache.add_world(Source::bytes(FILE.as_slice()), format)
}

/// Updates `cache`, renewing the requests in `request`, until it is settled.
fn settle(cache: &mut Cache, mut request: impl FnMut(&mut Cache)) {
    for _ in 0..100_000 {
        request(cache);
        cache.update(Budget::default(), |_, _| {});
        if cache.stats().settled {
            return;
        }
        std::thread::sleep(Duration::from_micros(100));
    }
    panic!("the cache does not settle: {cache:?}");
}

fn load_area(cache: &mut Cache, world: WorldId, x: f64) -> bool {
    settle(cache, |cache| _ = cache.request_area(world, [x, 100.0], 20.0, 1.0).unwrap());
    cache.request_area(world, [x, 100.0], 20.0, 1.0).unwrap()
}

fn list_resident(cache: &Cache, world: WorldId) -> BTreeSet<TileId> {
    cache.terrain(world).into_iter().flat_map(Terrain::tiles).map(|tile| tile.id()).collect()
}

#[test]
fn only_the_header_and_the_root_load_without_a_request() {
    let mut cache = Cache::new(Config::default());
    let world = add_world(&mut cache, TileFormat::Blocks);
    settle(&mut cache, |_| {});
    assert_eq!(list_resident(&cache, world), BTreeSet::from([TileId::new(MipLevel(4), 0, 0)]));
    let prefix_len = COMPLETE.info().header().prefix_len(MipLevel(4)).unwrap();
    assert!(cache.stats().bytes_read <= prefix_len + (8 << 10));
    assert_eq!(cache.stats().textures, 0);

    cache.remove_world(world).unwrap();
    settle(&mut cache, |_| {});
    assert!(cache.stats().mip_bytes == 0 && cache.stats().memory_bytes < 100 << 10);
    assert_matches!(cache.request_tiles(world, &[], 1.0), Err(Error::UnknownWorld(_)));
}

#[test]
fn an_area_loads_coarse_to_fine_with_or_without_threads() {
    for workers in [0, 2] {
        let mut cache = Cache::new(Config { workers, ..Config::default() });
        let read = |offset: u64, buffer: &mut [u8]| {
            FILE.get(offset as usize..).unwrap_or_default().read(buffer)
        };
        let source = match workers {
            #[cfg(feature = "threads")]
            2 => Source::blocking(read),
            _ => Source::polled(read),
        };
        let world = cache.add_world(source, TileFormat::Heights);
        let mut levels = Vec::new();
        settle(&mut cache, |cache| {
            cache.request_area(world, [1020.0, 100.0], 20.0, 1.0).unwrap();
            levels.extend(cache.terrain(world).and_then(|terrain| terrain.level_at(1000.0, 90.0)));
        });
        levels.dedup();
        assert_eq!(levels, [4, 3, 2, 1, 0].map(MipLevel));
        assert_eq!(list_resident(&cache, world).len(), 2 + 2 + 2 + 1 + 1);
        assert_eq!(
            cache.terrain(world).unwrap().height_at(1023.5, 99.3),
            COMPLETE.height_at(1023.5, 99.3)
        );
    }
}

#[test]
fn a_flight_stays_within_the_memory_and_upload_budgets() {
    let memory_bytes = 8 << 20;
    let mut cache = Cache::new(Config { memory_bytes, ..Config::default() });
    let world = add_world(&mut cache, TileFormat::Blocks);
    let mut selector = LodSelector::default();
    let mut full_detail_count = 0;
    for frame in 0..400 {
        let x = 10.0 * f64::from(frame);
        let uploaded_bytes = cache.stats().bytes_uploaded;
        cache.request_tiles(world, selector.requests(), 1.0).unwrap();
        cache.update(Budget { upload_bytes: 100 << 10, ..Budget::UNLIMITED }, |_, _| {});
        assert!(cache.stats().bytes_uploaded - uploaded_bytes <= 100 << 10);
        let terrain = cache.terrain(world).unwrap();
        let camera = Camera::perspective([x, 60.0, 100.0], [1.0, -0.2, 0.0], 0.9, [640, 360], 0.5);
        selector.update(terrain, &camera, 1.0 / 60.0);
        full_detail_count += u32::from(terrain.level_at(x, 100.0) == Some(MipLevel::FULL));
        let tile_bytes: usize = terrain.tiles().map(|tile| terrain.tile_bytes(tile.id())).sum();
        assert!(tile_bytes <= cache.stats().mip_bytes);
    }
    let stats = cache.stats();
    assert!(stats.peak_memory_bytes <= memory_bytes && stats.evictions > 10, "{stats:?}");
    assert!(full_detail_count > 380, "{full_detail_count} frames had full detail");
    assert!(cache.take_world_failures().is_empty());
}

#[test]
fn tiles_and_textures_compete_for_one_budget() {
    let mut harness = CacheHarness::with_memory(2 << 20);
    let world = add_world(&mut harness.cache, TileFormat::Heights);
    assert!(load_area(&mut harness.cache, world, 100.0));
    let terrain_bytes = harness.cache.stats().memory_bytes;
    harness.cache.set_memory_bytes(terrain_bytes + (16 << 10));

    let texture = harness.add_and_request(TestFile::color(256, 256), 0, 1.0);
    // The requests for the tiles expire within these frames.
    harness.run_frames(100);
    assert_eq!(harness.cache.shown(texture).unwrap().first_level, MipLevel::FULL);
    assert_eq!(harness.cache.stats().textures, 1);
    assert!(harness.cache.terrain(world).unwrap().level_at(100.0, 100.0) > Some(MipLevel::FULL));
    // The world's entries were added first, and hold the keys of these ids.
    assert!(harness.cache.remove(TextureId::from_bits(1 << 32 | 1)).is_err());
}

#[test]
fn a_damaged_tile_leaves_its_parent_showing_until_it_is_retried() {
    let damaged_tile = TileId::new(MipLevel(1), 1, 0);
    let damaged_offset = COMPLETE.info().chunk(damaged_tile).unwrap().range().start;
    let is_damaged = Arc::new(AtomicBool::new(true));
    let flag = is_damaged.clone();
    let read = move |offset: u64, buffer: &mut [u8]| {
        let len = FILE.get(offset as usize..).unwrap_or_default().read(buffer)?;
        buffer[0] ^= u8::from(offset == damaged_offset && flag.load(Ordering::Relaxed));
        Ok(len)
    };
    let mut cache = Cache::new(Config::default());
    let world = cache.add_world(Source::polled(read), TileFormat::Heights);
    assert!(!load_area(&mut cache, world, 510.0));
    let get_level = |cache: &Cache, x| cache.terrain(world).unwrap().level_at(x, 100.0).unwrap().0;
    assert_eq!([500.0, 520.0].map(|x| get_level(&cache, x)), [0, 2]);
    let failures = cache.take_world_failures();
    assert_eq!(
        failures.iter().map(|failure| failure.tile).collect::<Vec<_>>(),
        [Some(damaged_tile)]
    );
    assert!(failures[0].error.to_string().contains("checksum of mip 1"));

    is_damaged.store(false, Ordering::Relaxed);
    cache.retry_world(world).unwrap();
    assert!(load_area(&mut cache, world, 510.0));
    assert!(cache.take_world_failures().is_empty());
}

#[test]
fn invalid_files_and_tiles_are_reported() {
    let mut cache = Cache::new(Config::default());
    let worlds = [&FILE[..50], b"plain text".as_slice()]
        .map(|file| cache.add_world(Source::bytes(file), TileFormat::Heights));
    let valid_world = add_world(&mut cache, TileFormat::Heights);
    settle(&mut cache, |_| {});
    let failures: BTreeSet<_> =
        cache.take_world_failures().iter().map(|f| (f.world, f.error.to_string())).collect();
    let messages = ["the file is truncated at byte 50", "not a mipwave file"].map(String::from);
    assert_eq!(failures, worlds.into_iter().zip(messages).collect());
    let outside = TileRequest { tile: TileId::new(MipLevel::FULL, 16, 0), priority: 1.0 };
    assert_matches!(cache.request_tiles(valid_world, &[outside], 1.0), Err(Error::World(_)));
}

#[test]
fn edits_survive_eviction_and_do_not_disturb_tiles_that_load_later() {
    let mut cache = Cache::new(Config::default());
    let world = add_world(&mut cache, TileFormat::Heights);
    assert!(load_area(&mut cache, world, 200.0));
    cache.edit_world(world, Rect::new(250, 100, 6, 1), &[300.0; 6]).unwrap();
    cache.set_memory_bytes(0);
    cache.update(Budget::default(), |_, _| {});
    cache.set_memory_bytes(64 << 20);
    assert!(load_area(&mut cache, world, 300.0));
    let terrain = cache.terrain(world).unwrap();
    assert!((terrain.sample(254, 100) - 300.0).abs() < 0.01);
    assert_eq!(terrain.sample(257, 100), COMPLETE.sample(257, 100));
}
