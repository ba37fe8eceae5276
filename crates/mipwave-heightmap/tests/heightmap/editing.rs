//! In-place edits.

use mipwave_heightmap::{Error, Format, Heightmap, MipFilter, MipLevel, Rect};
use proptest::prelude::*;

use crate::mips::assert_bounds;
use crate::terrain::{self, TestMap, any_filter, any_format, noise, options_with_filter, points};

/// Copies rectangles of the map's texture into `texture`, as a game would to the GPU.
pub fn upload_rects(texture: &mut [u8], map: &Heightmap, rects: &[Rect]) {
    let texel_size = map.layout().texel_size() as usize;
    let width = map.layout().texture_extent().width;
    for &rect in rects {
        for ((x, y), texel) in points(rect).zip(map.texels(rect).unwrap().chunks(texel_size)) {
            texture[(y * width + x) as usize * texel_size..][..texel_size].copy_from_slice(texel);
        }
    }
}

proptest! {
    #![proptest_config(terrain::proptest_config(100))]

    #[test]
    fn edit_changes_only_its_blocks_and_reports_every_dirty_texel(
        format in any_format(),
        filter in any_filter(),
        strokes in prop::collection::vec((0..45u32, 0..37u32, 1..20u32, 1..20u32, -4000.0..4000f32), 1..4),
    ) {
        let mut map = TestMap::hills(45, 37).encode(options_with_filter(format, filter));
        let mut texture = map.texture().into_owned();
        for (x, y, width, height, base_height) in strokes {
            let rect = Rect::new(x, y, width.min(45 - x), height.min(37 - y));
            let before = TestMap::decode(&map, 0);
            let heights: Vec<_> = points(rect).map(|(x, y)| base_height + noise(x, y, 0)).collect();
            let dirty = map.edit(rect, &heights).unwrap();
            upload_rects(&mut texture, &map, &dirty);
            prop_assert!(texture == *map.texture());

            let after = TestMap::decode(&map, 0);
            let block = format.block_extent();
            let shares_block = |coordinate: u32, from: u32, len: u32, side: u32| (from / side..=(from + len - 1) / side).contains(&(coordinate / side));
            for (x, y) in points(after.extent.into()) {
                let is_touched = shares_block(x, rect.x, rect.width, block.width) && shares_block(y, rect.y, rect.height, block.height);
                prop_assert!(is_touched || after.get(x, y) == before.get(x, y));
            }
            if matches!(filter, MipFilter::Max | MipFilter::Min) {
                assert_bounds(&map, &after);
            }
        }
    }
}

#[test]
fn out_of_range_edit_is_not_clamped_and_updates_every_mip() {
    for format in Format::ALL {
        for filter in &MipFilter::ALL[1..] {
            let mut map = TestMap::hills(32, 32).encode(options_with_filter(format, *filter));
            let raised = TestMap::from_fn(32, 32, |x, y| 90_000.0 + (x + y) as f32);
            map.edit(raised.extent.into(), &raised.samples).unwrap();
            let reference = raised.encode(options_with_filter(format, *filter));
            for level in 0..map.layout().level_count() {
                let found = TestMap::decode(&map, level);
                let expected = TestMap::decode(&reference, level);
                let errors =
                    found.samples.iter().zip(&expected.samples).map(|(a, b)| (a - b).abs());
                assert!(errors.fold(0.0, f32::max) < 2.0, "{format} {filter} mip {level}");
            }
        }
    }
}

#[test]
fn repeated_edits_do_not_drift() {
    for format in Format::ALL {
        let mut map = TestMap::hills(32, 32).encode(format);
        let before = TestMap::decode(&map, 0);
        let rect = Rect::new(9, 9, 5, 5);
        let is_under_brush = |x: u32, y: u32| x.abs_diff(11) + y.abs_diff(11) <= 2;
        let mut drifts = Vec::new();
        for stroke in 0..1000 {
            // The brush reads its rectangle, and writes all of it back.
            let mut heights = [0.0; 25];
            map.decode_rect(MipLevel::FULL, rect, &mut heights).unwrap();
            for (height, (x, y)) in heights.iter_mut().zip(points(rect)) {
                if is_under_brush(x, y) {
                    *height = before.get(x, y) + noise(x, y, stroke);
                }
            }
            map.edit(rect, &heights).unwrap();
            let neighbors = points(Rect::new(8, 8, 8, 8)).filter(|&(x, y)| !is_under_brush(x, y));
            drifts.push(
                neighbors.map(|(x, y)| (map.sample(x, y) - before.get(x, y)).abs()).sum::<f32>(),
            );
        }
        let [early, late] =
            [&drifts[..20], &drifts[980..]].map(|drifts| drifts.iter().sum::<f32>());
        assert!(late < 1.3 * early, "{format}: {early} grew to {late}");
    }
}

#[test]
fn edits_add_and_remove_holes() {
    let mut map = TestMap::hills(16, 16).encode(Format::Dense4);
    let rect = Rect::new(4, 4, 1, 1);
    let original = map.sample(4, 4);
    map.edit(rect, &[f32::MAX]).unwrap();
    assert!(map.sample(4, 4).is_nan() && map.sample_mip(MipLevel(2), 1, 1).unwrap().is_nan());
    map.finish_edits();
    map.edit(rect, &[original]).unwrap();
    assert!((map.sample(4, 4) - original).abs() < 0.05);
}

#[test]
fn failed_edit_changes_nothing() {
    let mut map = TestMap::hills(16, 16).encode(Format::Classic);
    let before = map.to_bytes();
    let hole = map.edit(Rect::new(3, 7, 2, 1), &[1.0, f32::NAN]);
    assert_eq!(hole, Err(Error::HoleInClassic { x: 4, y: 7 }));
    let outside = map.edit(Rect::new(15, 0, 2, 1), &[1.0; 2]).unwrap_err();
    assert_eq!(outside.to_string(), "2x1 at (15, 0) does not lie within 16x16");
    assert!(map.edit(Rect::new(0, 0, 2, 2), &[1.0]).is_err() && map.to_bytes() == before);
}
