//! The error that encoding adds.

use std::assert_matches;

use mipwave_heightmap::{Effort, Error, Format, Options, Rect, encode, encode_with_max_error};
use proptest::prelude::*;

use crate::terrain::{
    self, DENSE_FORMATS, TestMap, any_filter, any_map, hill_height, noise, options_with_filter,
    points, to_bit_patterns,
};

proptest! {
    #![proptest_config(terrain::proptest_config(200))]

    #[test]
    fn dense_formats_preserve_holes_and_store_only_normal_floats(
        map in any_map(),
        format in prop::sample::select(&DENSE_FORMATS[..]),
        filter in any_filter(),
    ) {
        let encoded = map.encode(options_with_filter(format, filter));
        let error = map.measure_error(&encoded);
        let low = map.samples.iter().copied().reduce(f32::min);
        let high = map.samples.iter().copied().reduce(f32::max);
        prop_assert_eq!(error.mismatched_holes, 0);
        prop_assert!(error.samples == 0 || error.max <= 4.0 * f64::from(high.unwrap() - low.unwrap()) + 1e-26, "{error:?}");
        let file = encoded.to_bytes();
        let header = mipwave_container::Header::parse(&file, &Default::default()).unwrap();
        let words = file[header.header_len()..].as_chunks().0;
        prop_assert!(words.iter().all(|&word| f32::from_le_bytes(word).is_normal()));
    }

    #[test]
    fn classic_encoding_is_idempotent(map in any_map()) {
        let once = TestMap::decode(&map.fill_holes_for(Format::Classic).encode(Format::Classic), 0);
        let twice = TestMap::decode(&once.encode(Format::Classic), 0);
        prop_assert_eq!(to_bit_patterns(&once.samples), to_bit_patterns(&twice.samples));
    }

    #[test]
    fn constant_blocks_decode_exactly(height in -1e36..1e36f32, is_tiny: bool, format in terrain::any_format()) {
        let height = if is_tiny { height * 1e-36 } else { height };
        let map = TestMap::from_fn(40, 16, |x, y| if x < 16 { height } else { hill_height(x, y) });
        let encoded = map.encode(format);
        prop_assert!(points(Rect::new(0, 0, 16, 16)).all(|(x, y)| encoded.sample(x, y) == height));
    }
}

#[test]
fn error_is_bounded_for_each_format_and_effort() {
    let map = TestMap::hills(128, 128);
    let classic = map.measure_error(&map.encode(Format::Classic)).rms;
    for (format, max_ratio_to_classic) in DENSE_FORMATS.into_iter().zip([0.015, 0.15, 0.5]) {
        let [fast, normal, best] = [Effort::Fast, Effort::Normal, Effort::Best]
            .map(|effort| map.measure_error(&map.encode(Options { effort, ..format.into() })).rms);
        assert!(best <= normal && normal <= fast && fast < 1.6 * normal, "{fast} {normal} {best}");
        assert!(normal < max_ratio_to_classic * classic, "{format}: {}", normal / classic);
    }
}

#[test]
fn generation_loss_is_bounded() {
    let source = TestMap::hills(257, 253);
    for format in DENSE_FORMATS {
        let first = source.encode(format);
        let last = (0..10).fold(first.clone(), |map, _| TestMap::decode(&map, 0).encode(format));
        let growth = source.measure_error(&last).rms / source.measure_error(&first).rms;
        assert!(growth < 1.1, "{format}: {growth}");
    }
}

#[test]
fn outlier_affects_only_its_block() {
    let smooth = TestMap::hills(128, 128);
    for format in DENSE_FORMATS {
        for outlier in [-32768.0, 900.0, 1e30] {
            let mut spiked = smooth.clone();
            spiked.set(3, 2, outlier);
            let expected = smooth.encode(format);
            let found = spiked.encode(format);
            let mut other_blocks = points(smooth.extent.into()).filter(|&(x, y)| x >= 8 || y >= 8);
            assert!(other_blocks.all(|(x, y)| found.sample(x, y) == expected.sample(x, y)));
            assert!((found.sample(3, 2) / outlier - 1.0).abs() < 0.25, "{format} {outlier}");
        }
    }
}

#[test]
fn cliff_adds_little_error_to_other_blocks() {
    let smooth = TestMap::hills(128, 128);
    let cliff =
        TestMap::from_fn(128, 128, |x, y| hill_height(x, y) + if x > 67 { 1000.0 } else { 0.0 });
    for format in DENSE_FORMATS {
        let [before, after] = [&smooth, &cliff].map(|map| {
            let encoded = map.encode(format);
            let outside_cliff_blocks =
                points(map.extent.into()).filter(|(x, _)| !(64..72).contains(x));
            outside_cliff_blocks
                .map(|(x, y)| (encoded.sample(x, y) - map.get(x, y)).powi(2))
                .sum::<f32>()
                .sqrt()
        });
        assert!(after < 1.25 * before, "{format}: {}", after / before);
    }
}

#[test]
fn shallow_ramp_at_3000_m_keeps_its_slope() {
    let ramp = TestMap::from_fn(256, 16, |x, _| 3000.0 + 0.002 * x as f32);
    for format in Format::ALL {
        let map = ramp.encode(format);
        for (x, y) in points(Rect::new(0, 0, 255, 16)) {
            let difference = map.sample(x + 1, y) - map.sample(x, y);
            assert!((difference - 0.002).abs() < 0.0005, "{format}: {difference} at {x}");
        }
    }
}

#[test]
fn edge_error_is_bounded() {
    let basin = TestMap::from_fn(70, 61, |_, _| -50.0);
    for format in Format::ALL {
        assert_eq!(basin.encode(format).height_at(1e9, 1e9), -50.0);
        for side in [513, 515] {
            let map = TestMap::from_fn(side, side, |x, y| {
                x as f32 * 0.3 + (y as f32 / 50.0).sin() - 50.0
            });
            let encoded = map.encode(Options { effort: Effort::Fast, ..format.into() });
            let error = |(x, y)| (encoded.sample(x, y) - map.get(x, y)).abs();
            let max_error = |rect| points(rect).map(error).fold(0.0, f32::max);
            let edges = max_error(Rect::new(side - 1, 0, 1, side)).max(max_error(Rect::new(
                0,
                side - 1,
                side,
                1,
            )));
            assert!(
                edges <= 2.0 * max_error(Rect::new(0, 0, 512, 512)),
                "{format} {side}: {edges}"
            );
        }
    }
}

#[test]
fn holes_round_trip_with_accurate_neighbors() {
    let mut map = TestMap::from_fn(32, 8, |x, y| match x {
        16..24 => f32::NAN,
        _ => 120.0 + 0.7 * x as f32 - 0.4 * y as f32,
    });
    let holes = [(0, 0, f32::NAN), (2, 1, f32::MAX), (1, 3, -9999.0), (9, 5, -3.402823e38)];
    holes.into_iter().for_each(|(x, y, hole)| map.set(x, y, hole));
    let source = map.as_heights().with_nodata(-9999.0);
    for (format, bound) in DENSE_FORMATS.into_iter().zip([0.01, 0.05, 0.15]) {
        let error = mipwave_heightmap::ErrorStats::measure(
            &encode(source, &format.into()).unwrap(),
            source,
        )
        .unwrap();
        assert_eq!((error.holes, error.mismatched_holes), (68, 0));
        assert!(error.max_beside_holes > 0.0 && error.max < bound, "{format}: {error:?}");
    }
    let error = encode(source, &Format::Classic.into()).unwrap_err();
    assert_eq!(error, Error::HoleInClassic { x: 0, y: 0 });
}

#[test]
fn constant_blocks_with_holes_decode_exactly() {
    let lake = TestMap::from_fn(16, 16, |x, y| if noise(x, y, 1) < 0.4 { f32::NAN } else { 12.34 });
    for format in DENSE_FORMATS {
        assert_eq!(
            to_bit_patterns(&TestMap::decode(&lake.encode(format), 0).samples),
            to_bit_patterns(&lake.samples)
        );
    }
}

#[test]
fn max_error_selects_the_smallest_format() {
    let map = TestMap::hills(64, 64);
    let encode_with_bound =
        |bound| encode_with_max_error(map.as_heights(), bound, &Options::default());
    for format in DENSE_FORMATS {
        let bound = map.measure_error(&map.encode(format)).max;
        assert_eq!(encode_with_bound(bound).unwrap().layout().format(), format);
    }
    let Err(Error::BoundNotMet { best, .. }) = encode_with_bound(1e-9) else {
        panic!("1 nm was accepted")
    };
    assert!(map.measure_error(&encode_with_bound(best).unwrap()).max <= best);
}

#[test]
fn fixed_range_gives_equal_constants_and_never_clamps() {
    let options = Options { height_range: Some([0.0, 100.0]), ..Options::default() };
    let maps =
        [TestMap::hills(32, 32), TestMap::from_fn(32, 32, |x, y| hill_height(x, y) - 5000.0)];
    let [a, b] = maps.each_ref().map(|map| map.encode(options));
    assert_eq!(a.layout().shader_constants(), b.layout().shader_constants());
    assert!(maps[0].measure_error(&a).max < 0.02 && maps[1].measure_error(&b).max < 0.02);
    let inverted = Options { height_range: Some([1.0, 0.0]), ..options };
    assert_matches!(encode(maps[0].as_heights(), &inverted), Err(Error::InvalidHeightRange { .. }));
}
