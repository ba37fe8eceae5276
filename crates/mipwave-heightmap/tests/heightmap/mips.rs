//! Sizes and filters of the mip chain.

use mipwave_heightmap::{Format, Heightmap, MipFilter, MipLevel};
use proptest::prelude::*;

use crate::terrain::{self, TestMap, any_format, any_map, options_with_filter, points};

/// Checks that every `Max` or `Min` mip bounds `heights`, which are of mip 0's size.
pub fn assert_bounds(map: &Heightmap, heights: &TestMap) {
    let direction = if map.layout().mip_filter() == MipFilter::Max { 1.0 } else { -1.0 };
    for level in 1..map.layout().level_count() {
        let mip = TestMap::decode(map, level);
        for (x, y) in points(heights.extent.into()) {
            let bound = mip.get(x >> level, y >> level);
            let height = heights.get(x, y);
            let is_bounded = height.is_nan() || bound * direction >= height * direction;
            assert!(is_bounded, "mip {level} has {bound} for {height} at ({x}, {y})");
        }
    }
}

proptest! {
    #![proptest_config(terrain::proptest_config(200))]

    #[test]
    fn max_and_min_bound_the_source_and_mip_0(map in any_map(), format in any_format(), is_max: bool) {
        let map = map.fill_holes_for(format);
        let encoded = map.encode(options_with_filter(format, if is_max { MipFilter::Max } else { MipFilter::Min }));
        assert_bounds(&encoded, &map);
        assert_bounds(&encoded, &TestMap::decode(&encoded, 0));
    }
}

#[test]
fn sides_halve_rounding_up() {
    let map = TestMap::from_fn(1025, 3, |_, _| 1.0).encode(Format::Dense2);
    let layout = map.layout();
    let size = |level| layout.level_extent(MipLevel(level)).unwrap().to_string();
    let sizes: Vec<_> = (0..layout.level_count()).map(size).collect();
    assert_eq!(sizes.join(" "), "1025x3 513x2 257x1 129x1 65x1 33x1 17x1 9x1 5x1 3x1 2x1 1x1");
    assert_eq!(
        map.decode(MipLevel(12)).unwrap_err().to_string(),
        "there is no mip 12; the smallest is mip 11"
    );
}

#[test]
fn point_mips_approximate_the_source_vertices() {
    let source = TestMap::hills(65, 50);
    let map = source.encode(Format::Dense8);
    for level in 1..map.layout().level_count() {
        let mip = TestMap::decode(&map, level);
        let bound = if mip.extent.width <= 5 { 0.0 } else { 0.2 };
        for (x, y) in points(mip.extent.into()) {
            assert!((mip.get(x, y) - source.get(x << level, y << level)).abs() <= bound);
        }
    }
}

#[test]
fn filters_ignore_holes() {
    let samples = [1.0, f32::NAN, f32::NAN, 2.0, 6.0, f32::NAN];
    let map = TestMap::from_fn(3, 2, |x, y| samples[(3 * y + x) as usize]);
    for (filter, expected) in [(MipFilter::Mean, 3.0), (MipFilter::Max, 6.0), (MipFilter::Min, 1.0)]
    {
        let mip =
            TestMap::decode(&map.encode(options_with_filter(Format::Dense8, filter)), 1).samples;
        assert!((mip[0] - expected).abs() < 0.1 && mip[1].is_nan(), "{filter}: {mip:?}");
    }
}
