//! Error statistics and height ranges.

use mipwave_heightmap::{
    Error, ErrorStats, FileInfo, Format, Limits, MipFilter, RegionSize, encode, encode_regions,
};

use crate::terrain::{TestMap, options_with_filter};

#[test]
fn stats_count_errors_slopes_and_holes() {
    let a = TestMap::from_fn(4, 2, |x, y| if (x, y) == (0, 0) { f32::NAN } else { 0.0 });
    let errors = [f32::NAN, 0.125, 0.0, -1.0, 0.0, 0.0, 0.0625, 0.0];
    let b = TestMap::from_fn(4, 2, |x, y| errors[(4 * y + x) as usize]);
    let stats = ErrorStats::compare(a.as_heights(), b.as_heights()).unwrap();
    assert_eq!((stats.samples, stats.holes, stats.mismatched_holes), (7, 1, 0));
    assert_eq!((stats.max, stats.mean, stats.max_beside_holes), (1.0, 1.1875 / 7.0, 0.125));
    assert_eq!(stats.rms, (1.01953125f64 / 7.0).sqrt());
    assert_eq!((stats.slope_max, stats.slope_rms), (1.0, (2.04296875f64 / 8.0).sqrt()));
    assert_eq!(stats.shares_under, [4.0, 4.0, 5.0, 6.0].map(|count| count / 7.0));
    assert_eq!(stats.share_over, 1.0 / 7.0);
}

#[test]
fn each_mip_is_measured_against_the_downsampled_source() {
    let source = TestMap::hills(70, 37);
    let map = source.encode(Format::Dense2);
    let stats = ErrorStats::measure_mips(&map, source.as_heights()).unwrap();
    assert_eq!(stats.len(), 8);
    for (actual, level) in stats.iter().zip(0..) {
        let decoded = TestMap::decode(&map, level);
        let reference = TestMap::from_fn(decoded.extent.width, decoded.extent.height, |x, y| {
            source.get(x << level, y << level)
        });
        assert_eq!(
            *actual,
            ErrorStats::compare(reference.as_heights(), decoded.as_heights()).unwrap()
        );
    }
}

#[test]
fn regions_measure_like_one_map_of_the_world() {
    for (side, world) in [(32, TestMap::hills(96, 64)), (33, TestMap::hills(97, 65))] {
        let size = RegionSize::new(side).unwrap();
        let options = options_with_filter(Format::Dense4, MipFilter::Mean);
        let regions = encode_regions(world.as_heights(), size, &options).unwrap();
        let actual = ErrorStats::measure_regions(&regions, size, world.as_heights()).unwrap();
        let expected =
            ErrorStats::measure_mips(&world.encode(options), world.as_heights()).unwrap();
        assert_eq!(actual, expected[..6]);
        let error = ErrorStats::measure_regions(&regions[1..], size, world.as_heights());
        assert_eq!(error, Err(Error::RegionCountMismatch { expected: 6, found: 5 }));
    }
}

#[test]
fn region_padding_is_not_measured() {
    let world = TestMap::hills(70, 33);
    for side in [8, 9, 32, 33, 128] {
        let size = RegionSize::new(side).unwrap();
        let regions = encode_regions(world.as_heights(), size, &Format::Dense8.into()).unwrap();
        let stats = ErrorStats::measure_regions(&regions, size, world.as_heights()).unwrap();
        assert_eq!([stats[0].samples, stats[1].samples], [70 * 33, 35 * 17]);
        assert!(stats.iter().all(|level| level.max < 0.5), "{side}: {stats:?}");
    }
}

#[test]
fn height_range_ignores_holes() {
    let terraces = TestMap::from_fn(12, 20, |x, _| [-3.5, f32::NAN, 700.25][x as usize / 4]);
    for (source, expected) in
        [(terraces, Some([-3.5, 700.25])), (TestMap::from_fn(3, 3, |_, _| f32::NAN), None)]
    {
        let owned = mipwave_types::Heights::new(source.extent, source.samples).unwrap();
        let map = encode(owned, &Format::Dense8.into()).unwrap();
        let file = map.to_bytes();
        assert_eq!(map.height_range(), expected);
        assert_eq!(
            FileInfo::parse(&file, &Limits::default()).unwrap().height_range(&file),
            Ok(expected)
        );
    }
}
