//! Samples at the sea level decode exactly, at no cost to the land.

use std::assert_matches;

use mipwave_heightmap::{
    Error, FileInfo, Format, Heightmap, Limits, MipFilter, Options, Rect, RegionSize, SeaLevel,
    Side, encode, encode_regions,
};
use proptest::prelude::*;

use crate::determinism::assert_matches_reference;
use crate::mips::assert_bounds;
use crate::terrain::{
    self, DENSE_FORMATS, TestMap, any_filter, any_map, hill_height, noise, options_with_filter,
    points,
};

/// Not a multiple of any map's fixed-point unit.
const LEVEL: f32 = 203.37;

fn generate_coast(width: u32, height: u32) -> TestMap {
    TestMap::from_fn(width, height, |x, y| hill_height(3 * x, 3 * y).max(LEVEL))
}

/// A coast whose sea borders on land below sea level, which in turn borders on higher land.
fn generate_coast_with_lowland(width: u32, height: u32) -> TestMap {
    TestMap::from_fn(width, height, |x, y| {
        hill_height(3 * x, 3 * y).max(if x % 50 < 27 { LEVEL } else { 0.0 })
    })
}

/// Checks each mip's samples whose whole footprint is at `level`, or for `Point`, whose first is.
fn assert_sea_is_exact(map: &Heightmap, source: &TestMap, level: f32) {
    let is_point = map.layout().mip_filter() == MipFilter::Point;
    for mip in 0..map.layout().level_count() {
        let decoded = TestMap::decode(map, mip);
        let side = if is_point { 1 } else { 1 << mip };
        for (x, y) in points(decoded.extent.into()) {
            if points(Rect::new(x << mip, y << mip, side, side))
                .all(|(x, y)| source.get(x, y) == level)
            {
                assert_eq!(decoded.get(x, y), level, "({x}, {y}) of mip {mip}");
            }
        }
    }
}

/// The RMS and maximum error of the samples that are not at [`LEVEL`].
fn measure_land_error(map: &Heightmap, source: &TestMap) -> [f32; 2] {
    let land = points(source.extent.into()).filter(|&(x, y)| source.get(x, y) != LEVEL);
    let errors: Vec<_> = land.map(|(x, y)| (map.sample(x, y) - source.get(x, y)).abs()).collect();
    let mean_square = errors.iter().map(|error| error * error).sum::<f32>() / errors.len() as f32;
    [mean_square.sqrt(), errors.into_iter().fold(0.0, f32::max)]
}

proptest! {
    #![proptest_config(terrain::proptest_config(300))]

    #[test]
    fn sea_is_exact_in_any_map(
        mut source in any_map(),
        format in prop::sample::select(&DENSE_FORMATS[..]),
        filter in any_filter(),
        sea_shape in 0..4u32,
        seed: u32,
    ) {
        let level = source.samples[seed as usize % source.samples.len()];
        let level = if level.is_normal() { level } else { 0.0 };
        for (x, y) in points(source.extent.into()) {
            let height = source.get(x, y);
            let is_sea = [height < level, height > level, x + 2 * y < seed % 50, noise(x, y, seed) < 0.5];
            if is_sea[sea_shape as usize] {
                source.set(x, y, level);
            }
        }
        let map = source.encode(Options { sea_level: SeaLevel::At(level), ..options_with_filter(format, filter) });
        assert_sea_is_exact(&map, &source, level);
        assert_matches_reference(&map.to_bytes());
        prop_assert_eq!(source.measure_error(&map).mismatched_holes, 0);
        if matches!(filter, MipFilter::Max | MipFilter::Min) {
            assert_bounds(&map, &source);
            assert_bounds(&map, &TestMap::decode(&map, 0));
        }
    }
}

#[test]
fn sea_is_exact_by_default_and_land_error_does_not_grow() {
    for source in [generate_coast(150, 131), generate_coast_with_lowland(150, 131)] {
        for format in DENSE_FORMATS {
            let map = source.encode(format);
            assert_eq!(map.sea_level(), Some(LEVEL));
            assert_sea_is_exact(&map, &source, LEVEL);
            let without_sea = source.encode(Options { sea_level: SeaLevel::Off, ..format.into() });
            let [rms, max] = measure_land_error(&map, &source);
            let [baseline_rms, baseline_max] = measure_land_error(&without_sea, &source);
            assert!(rms <= baseline_rms, "{format}: RMS {rms} against {baseline_rms}");
            assert!(max <= baseline_max, "{format}: maximum {max} against {baseline_max}");
        }
    }
}

#[test]
fn only_maps_with_a_sea_have_version_2() {
    let read_header = |source: &TestMap, options: Options| {
        let info = FileInfo::parse(&source.encode(options).to_bytes(), &Limits::default()).unwrap();
        (info.header().version(), info.sea_level())
    };
    let coast = generate_coast(64, 64);
    assert_eq!(read_header(&coast, Options::default()), (2, Some(LEVEL)));
    assert_eq!(read_header(&coast, Format::Classic.into()), (1, None));
    assert_eq!(
        read_header(&coast, Options { sea_level: SeaLevel::Off, ..Options::default() }),
        (1, None)
    );
    let without_sea = [
        TestMap::hills(64, 64),
        TestMap::from_fn(200, 200, |x, y| (hill_height(x, y) / 8.0).round()),
        TestMap::from_fn(64, 64, |_, y| (y / 4) as f32),
        TestMap::from_fn(64, 64, |x, _| if x < 9 { f32::NAN } else { 5.0 }),
    ];
    for source in &without_sea {
        assert_eq!(read_header(source, Options::default()), (1, None), "{source:?}");
    }
}

#[test]
fn detection_finds_small_islands_and_quantized_coasts() {
    let island = TestMap::from_fn(40, 1100, |x, y| if (x, y) == (17, 5) { 9.0 } else { -0.0 });
    let quantized =
        TestMap::from_fn(150, 150, |x, y| (hill_height(3 * x, 3 * y) - LEVEL).max(0.0).round());
    for source in [island, quantized] {
        assert_eq!(source.encode(Format::Dense2).sea_level(), Some(0.0));
    }
}

#[test]
fn invalid_sea_levels_are_rejected() {
    for level in [f32::NAN, f32::INFINITY, -1e36, 1e-40] {
        let options = Options { sea_level: SeaLevel::At(level), ..Options::default() };
        assert_matches!(
            encode(TestMap::hills(8, 8).as_heights(), &options),
            Err(Error::InvalidSeaLevel(_))
        );
    }
}

#[test]
fn digging_below_sea_level_keeps_the_surrounding_sea_exact() {
    for (format, max_error) in DENSE_FORMATS.into_iter().zip([0.3, 3.0, 9.0]) {
        let mut source = TestMap::from_fn(48, 32, |x, _| LEVEL + (x as f32 - 30.0).max(0.0));
        let mut map = source.encode(format);
        // A channel from the open sea into the land.
        let rect = Rect::new(5, 10, 33, 9);
        let heights: Vec<_> = points(rect).map(|(x, y)| LEVEL - 12.0 - noise(x, y, 0)).collect();
        points(rect).zip(&heights).for_each(|((x, y), &height)| source.set(x, y, height));
        map.edit(rect, &heights).unwrap();
        assert_sea_is_exact(&map, &source, LEVEL);
        assert!(
            source.measure_error(&map).max < max_error,
            "{format}: {:?}",
            source.measure_error(&map)
        );
    }
}

#[test]
fn repeated_edits_on_a_coast_do_not_drift() {
    let source = TestMap::from_fn(24, 24, |x, y| {
        if x < 11 { LEVEL } else { LEVEL + 0.3 * x as f32 + noise(x, y, 0) }
    });
    for format in DENSE_FORMATS {
        let mut map = source.encode(format);
        let before = TestMap::decode(&map, 0);
        let mut drifts = Vec::new();
        for stroke in 0..400 {
            map.edit(Rect::new(11, 11, 1, 1), &[LEVEL + 6.0 * noise(0, 0, stroke) - 3.0]).unwrap();
            assert_sea_is_exact(&map, &source, LEVEL);
            let neighbors = points(Rect::new(8, 8, 8, 8)).filter(|&position| position != (11, 11));
            drifts.push(
                neighbors.map(|(x, y)| (map.sample(x, y) - before.get(x, y)).abs()).sum::<f32>(),
            );
        }
        let [early, late] =
            [&drifts[..100], &drifts[300..]].map(|drifts| drifts.iter().sum::<f32>());
        assert!(late < 1.3 * early, "{format}: {early} grew to {late}");
    }
}

#[test]
fn regions_share_the_sea_level() {
    let world = generate_coast_with_lowland(97, 65);
    let size = RegionSize::new(33).unwrap();
    let mut regions = encode_regions(world.as_heights(), size, &Format::Dense2.into()).unwrap();
    for region in &regions {
        let source =
            TestMap::from_fn(33, 33, |x, y| world.get(32 * region.column + x, 32 * region.row + y));
        assert_eq!(region.map.sea_level(), Some(LEVEL));
        assert_sea_is_exact(&region.map, &source, LEVEL);
    }
    let options = Options { sea_level: SeaLevel::Off, ..Format::Dense2.into() };
    let without_sea = encode_regions(world.as_heights(), size, &options).unwrap();
    let error = regions[0].map.stitch(Side::Right, &without_sea[1].map);
    assert_eq!(error, Err(Error::RegionMismatch { field: "sea level" }));
}
