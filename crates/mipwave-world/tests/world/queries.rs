//! Heights, normals and bounds in world space.

use std::sync::LazyLock;

use mipwave_world::{
    HeightBounds, Heights, MipLevel, Options, Placement, Terrain, TileFormat, TileId,
};
use proptest::prelude::*;

use crate::support::*;

const PLACEMENT: Placement = Placement { origin: [-300.0, 5e6], spacing: [2.0, 0.5] };

static FILE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    encode(&create_coast(530, 513), &Options { placement: PLACEMENT, ..Options::new(0.05) })
});
static DECODED: LazyLock<Heights> = LazyLock::new(|| decode(&FILE));
static TERRAIN: LazyLock<Terrain> = LazyLock::new(|| load(&FILE));

/// A coordinate in samples, often in the cell between two tiles.
fn any_coordinate() -> impl Strategy<Value = f64> {
    prop_oneof![0.01..511.9, 255.01..256.99, 511.01..511.99]
}

proptest! {
    #![proptest_config(proptest_config(300))]

    #[test]
    fn heights_interpolate_the_decoded_samples(x in any_coordinate(), y in any_coordinate()) {
        let [a, b, c, d] = [[0, 0], [1, 0], [0, 1], [1, 1]]
            .map(|[dx, dy]| f64::from(DECODED.get(x as u32 + dx, y as u32 + dy)));
        let [u, v] = [x.fract(), y.fract()];
        let bilinear = (a + (b - a) * u) * (1.0 - v) + (c + (d - c) * u) * v;
        let triangle = if u + v <= 1.0 { a + (b - a) * u + (c - a) * v } else { d + (c - d) * (1.0 - u) + (b - d) * (1.0 - v) };
        let [x, z] = PLACEMENT.to_world([x, y]);
        let actual = [TERRAIN.height_at(x, z), TERRAIN.triangle_height_at(x, z)];
        prop_assert!(measure_max_error(&[bilinear as f32, triangle as f32], &actual) < 1e-4);
    }

    #[test]
    fn bounds_are_the_extremes_of_the_touched_cells(
        [x, y] in [any_coordinate(), any_coordinate()],
        [width, height] in [0.0..90.0f64, 0.0..90.0],
    ) {
        let columns = x as u32..=((x + width).ceil() as u32).min(529);
        let rows = y as u32..=((y + height).ceil() as u32).min(512);
        let samples: Vec<_> = rows.flat_map(|y| columns.clone().map(move |x| DECODED.get(x, y))).collect();
        let expected = HeightBounds::from_heights(&samples);
        let [first, second] = [[x + width, y], [x, y + height]].map(|corner| PLACEMENT.to_world(corner));
        prop_assert_eq!(TERRAIN.bounds_in(first, second), expected);
        let from_header = Terrain::new(TERRAIN.info().clone(), TileFormat::Heights).bounds_in(first, second);
        prop_assert_eq!(from_header.union(expected), from_header);
    }
}

#[test]
fn a_plane_has_one_normal_across_tiles_edges_holes_and_levels() {
    let get_height =
        |x, y| if (x, y) == (101, 101) { f32::NAN } else { 0.5 * x as f32 - 0.25 * y as f32 };
    let file = encode(
        &create_map(513, 257, get_height),
        &Options { placement: PLACEMENT, ..Options::lossless() },
    );
    let expected = [-0.25, 1.0, 0.5].map(|component| component / 1.3125f32.sqrt());
    for terrain in [load(&file), load_partly(&file, |tile| tile.column == 0 && tile.row == 0)] {
        for position in [[0.0, 0.0], [255.5, 255.5], [256.0, 3.0], [512.0, 256.0], [100.0, 101.0]] {
            let [x, z] = PLACEMENT.to_world(position);
            assert!(
                measure_max_error(&expected, &terrain.normal_at(x, z)) < 1e-6,
                "at {position:?}"
            );
        }
    }
}

#[test]
fn queries_fall_back_to_the_finest_resident_level() {
    let mut terrain = Terrain::new(parse(&FILE), TileFormat::Heights);
    let [x, z] = PLACEMENT.to_world([300.0, 200.0]);
    assert!(terrain.height_at(x, z).is_nan() && terrain.level_at(x, z).is_none());
    assert!(terrain.start_tile(TileId::new(MipLevel(0), 1, 0)).is_none());
    for (level, column) in [(2, 0), (1, 0), (0, 1)] {
        load_tile(&mut terrain, &FILE, TileId::new(MipLevel(level), column, 0));
        assert_eq!(terrain.level_at(x, z), Some(MipLevel(level)));
        assert_eq!(terrain.height_at(x, z), DECODED.get(300, 200));
    }
    terrain.remove(TileId::new(MipLevel(0), 1, 0));
    assert_eq!(terrain.level_at(x, z), Some(MipLevel(1)));
    assert_eq!(terrain.sample(301, 200), DECODED.get(300, 200).midpoint(DECODED.get(302, 200)));
}

#[test]
fn positions_outside_the_world_are_clamped() {
    assert_eq!(TERRAIN.height_at(f64::INFINITY, 1e300), DECODED.get(529, 512));
    assert_eq!(TERRAIN.height_at(f64::NAN, 5e6 + 3.0), DECODED.get(0, 6));
    assert_eq!(TERRAIN.sample_mip(MipLevel(5), u32::MAX, 1), DECODED.get(512, 32));
}
