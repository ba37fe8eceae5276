//! Height and normal queries.

use std::assert_matches;

use mipwave_heightmap::{Error, Format, MipLevel, Rect};

use crate::terrain::TestMap;

fn plane(x: u32, y: u32) -> f32 {
    0.5 * x as f32 - 0.25 * y as f32
}

#[test]
fn positions_are_clamped_and_rects_are_checked() {
    let map = TestMap::from_fn(1024, 4, plane).encode(Format::Dense8);
    let first = map.sample(0, 0);
    let last = map.sample(1023, 0);
    for x in [-0.00001, 0.0, f32::NEG_INFINITY, f32::NAN] {
        assert_eq!(map.height_at(x, x), first);
    }
    for x in [1023.0, 1024.0 - 0.00001, 1024.0, f32::INFINITY] {
        assert_eq!(map.height_at(x, 0.0), last);
    }
    assert_eq!(map.sample(u32::MAX, 0), last);
    let outside = map.decode_rect(MipLevel::FULL, Rect::new(u32::MAX, 0, 2, 1), &mut [0.0; 2]);
    assert_matches!(outside, Err(Error::OutOfBounds { .. }));
    let short = map.decode_rect(MipLevel::FULL, Rect::new(0, 0, 2, 2), &mut [0.0; 2]);
    assert_eq!(short.unwrap_err().to_string(), "the buffer holds 2 values, but 2x2 needs 4");
}

#[test]
fn heights_and_normals_match_a_plane_next_to_edges_and_holes() {
    let mut source = TestMap::from_fn(16, 16, plane);
    source.set(9, 9, f32::NAN);
    let map = source.encode(Format::Dense8);
    for (x, y) in [(3.25, 7.5), (0.0, 0.0), (15.0, 14.5), (8.0, 9.0), (9.5, 10.0)] {
        assert!((map.height_at(x, y) - (0.5 * x - 0.25 * y)).abs() < 0.005);
        let [normal_x, up, normal_z] = map.normal_at(x, y, 2.0);
        assert!((normal_x / up + 0.25).abs() < 0.005 && (normal_z / up - 0.125).abs() < 0.005);
        assert!((normal_x.hypot(up).hypot(normal_z) - 1.0).abs() < 1e-6);
    }
    assert!(map.height_at(8.01, 9.0).is_nan());
}
