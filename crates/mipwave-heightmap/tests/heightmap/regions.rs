//! Worlds split into regions.

use mipwave_heightmap::{
    Error, Format, Heightmap, MipFilter, Options, Rect, Region, RegionSize, Side, encode_regions,
};

use crate::editing::upload_rects;
use crate::mips::assert_bounds;
use crate::terrain::{TestMap, options_with_filter, points};

fn encode_world(world: &TestMap, side: u32, options: Options) -> Vec<Region> {
    encode_regions(world.as_heights(), RegionSize::new(side).unwrap(), &options).unwrap()
}

/// Whether the shared edge has the same heights at every mip that has edges.
fn is_seamless(map: &Heightmap, side: Side, neighbor: &Heightmap) -> bool {
    (0..map.layout().level_count() - 1).all(|level| {
        let heights = TestMap::decode(map, level);
        let neighbor_heights = TestMap::decode(neighbor, level);
        (0..heights.extent.width).all(|index| match side {
            Side::Right => heights.get(u32::MAX, index) == neighbor_heights.get(0, index),
            Side::Below => heights.get(index, u32::MAX) == neighbor_heights.get(index, 0),
        })
    })
}

#[test]
fn shared_edges_agree_at_every_mip() {
    let world = TestMap::hills(97, 50);
    for format in Format::ALL {
        for &filter in &MipFilter::ALL[1..] {
            let regions = encode_world(&world, 33, options_with_filter(format, filter));
            assert_eq!(regions.len(), 6);
            for (index, side, next) in
                [(0, Side::Right, 1), (4, Side::Right, 5), (2, Side::Below, 5)]
            {
                assert!(
                    is_seamless(&regions[index].map, side, &regions[next].map),
                    "{format} {filter}"
                );
            }
        }
    }
}

#[test]
fn regions_match_the_world_and_share_one_layout() {
    let world = TestMap::hills(70, 33);
    for (side, count) in [(32, 6), (33, 3), (9, 36), (128, 1)] {
        let regions =
            encode_world(&world, side, options_with_filter(Format::Dense8, MipFilter::Max));
        assert_eq!(regions.len(), count);
        for Region { column, row, map } in &regions {
            let stride = RegionSize::new(side).unwrap().stride();
            let expected = TestMap::from_fn(side, side, |x, y| {
                world.get(column * stride + x, row * stride + y)
            });
            assert!(expected.measure_error(map).max < 0.02);
            assert_bounds(map, &expected);
            assert_bounds(map, &TestMap::decode(map, 0));
            assert_eq!(map.layout(), regions[0].map.layout());
        }
    }
}

#[test]
fn stitch_restores_the_shared_edge_after_an_edit() {
    let mut regions = encode_world(&TestMap::hills(65, 33), 33, Format::Dense4.into());
    let [left, right] = &mut regions[..] else { panic!("expected two regions") };
    let rect = Rect::new(0, 14, 3, 5);
    right.map.edit(rect, &points(rect).map(|(x, y)| (x * y) as f32).collect::<Vec<_>>()).unwrap();
    assert!(!is_seamless(&left.map, Side::Right, &right.map));

    let mut texture = left.map.texture().into_owned();
    let dirty = left.map.stitch(Side::Right, &right.map).unwrap();
    upload_rects(&mut texture, &left.map, &dirty);
    assert!(is_seamless(&left.map, Side::Right, &right.map) && texture == *left.map.texture());
    let other_world = TestMap::hills(32, 32).encode(Format::Dense4);
    assert_eq!(
        left.map.stitch(Side::Below, &other_world),
        Err(Error::RegionMismatch { field: "size" })
    );
}

#[test]
fn invalid_region_sizes_are_rejected() {
    for side in [0, 4, 5, 10, 1000, 65537] {
        assert_eq!(RegionSize::new(side), Err(Error::InvalidRegionSize(side)));
    }
}
