//! Edits, and saving them without drift.

use std::assert_matches;
use std::io::Cursor;

use mipwave_world::{Error, Limits, MipLevel, Options, Ray, Rect, Terrain, TileFormat, TileId};
use proptest::prelude::*;

use crate::support::*;

fn save(terrain: &Terrain, original: &[u8]) -> Vec<u8> {
    let mut saved = Vec::new();
    terrain.save(Cursor::new(original), &mut saved).unwrap();
    saved
}

fn any_rect() -> impl Strategy<Value = Rect> {
    (prop_oneof![0..560u32, 230..258u32, 490..514u32], 0..260u32, 1..40u32, 1..40u32)
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

proptest! {
    #![proptest_config(proptest_config(6))]

    #[test]
    fn repeated_saves_change_only_the_edited_samples(
        rects in prop::collection::vec(any_rect(), 3),
        max_error in prop::sample::select(&[0.0, 0.1]),
    ) {
        let mut file = encode(&create_coast(600, 300), &Options::new(max_error));
        let mut expected = decode(&file);
        for (seed, rect) in (0..).zip(rects) {
            // Only the tiles under the edit are resident, so saving must read their siblings.
            let is_touched = |tile: TileId| {
                let size = 256 << tile.level.0;
                (rect.x / size..=(rect.x + rect.width - 1) / size).contains(&tile.column)
            };
            let mut terrain = load_partly(&file, is_touched);
            let get_height = |x, y| if hash(x, y, seed) < 0.05 { f32::NAN } else { 300.0 * hash(x, y, seed) - 50.0 };
            let brush = create_map(rect.width, rect.height, get_height).samples;
            terrain.edit(rect, &brush).unwrap();

            let mut stored = brush.clone();
            terrain.read_rect(rect, &mut stored).unwrap();
            prop_assert!(measure_max_error(&brush, &stored) <= max_error / 14.0);
            for (y, row) in (rect.y..).zip(stored.chunks(rect.width as usize)) {
                expected.samples[(600 * y + rect.x) as usize..][..row.len()].copy_from_slice(row);
            }
            file = save(&terrain, &file);
            prop_assert_eq!(measure_max_error(&expected.samples, &decode(&file).samples), 0.0);
        }
    }
}

#[test]
fn saving_copies_distant_tiles_and_adds_few_bytes() {
    let file = encode(&create_coast(1100, 300), &Options::new(0.05));
    let mut terrain = load(&file);
    assert!(save(&terrain, &file) == file);
    terrain.edit(Rect::new(20, 20, 8, 8), &[120.0; 64]).unwrap();
    let saved = save(&terrain, &file);
    let read_far_tile =
        |file| parse(file).chunk(TileId::new(MipLevel(0), 2, 0)).unwrap().read(file).unwrap();
    assert_eq!(read_far_tile(&saved), read_far_tile(&file));
    assert!(saved.len() < file.len() + 1500, "{} bytes grew to {}", file.len(), saved.len());
}

#[test]
fn an_edit_updates_rays_bounds_coarser_levels_and_blocks() {
    let file = encode(&create_coast(530, 300), &Options::new(0.05));
    let mut terrain = Terrain::from_bytes(&file, TileFormat::Blocks, &Limits::default()).unwrap();
    let ray = Ray { origin: [200.0, 400.0, 297.0], direction: [1.0, 0.0, 0.0], max_distance: 1e3 };
    assert_eq!(terrain.cast_ray(&ray), None);
    let edited_id = TileId::new(MipLevel(0), 1, 1);
    let revision = terrain.tile(edited_id).unwrap().revision();
    // The wall's near side lies in the cells of a tile that the edit does not touch.
    terrain.edit(Rect::new(256, 296, 1, 4), &[500.0; 4]).unwrap();
    assert!((55.0..56.0).contains(&terrain.cast_ray(&ray).unwrap().distance));
    assert!((terrain.sample_mip(MipLevel(2), 64, 74) - 500.0).abs() < 0.01);
    assert_ne!(terrain.tile(edited_id).unwrap().revision(), revision);
    terrain.remove(edited_id);
    assert!(terrain.tile(edited_id).unwrap().is_edited());

    let reloaded =
        Terrain::from_bytes(&save(&terrain, &file), TileFormat::Heights, &Limits::default())
            .unwrap();
    assert_eq!(reloaded.cast_ray(&ray), terrain.cast_ray(&ray));
    for tile in terrain.tiles() {
        let expected = create_map(256, 256, |x, y| tile.samples().get_height(x, y));
        let blocks = tile.blocks().unwrap().decode(MipLevel::FULL).unwrap();
        assert!(measure_max_error(&expected.samples, &blocks) < 40.0, "{}", tile.id());
    }
}

#[test]
fn invalid_edits_change_nothing() {
    let file = encode(&create_coast(530, 300), &Options::new(0.05));
    let mut terrain = load_partly(&file, |tile| tile.column == 0);
    assert_matches!(terrain.edit(Rect::new(255, 0, 2, 1), &[1.0; 2]), Err(Error::NotResident(_)));
    assert_matches!(
        terrain.edit(Rect::new(u32::MAX, 0, 2, 1), &[1.0; 2]),
        Err(Error::OutOfBounds { .. })
    );
    assert_matches!(terrain.edit(Rect::new(0, 0, 2, 1), &[1.0]), Err(Error::WrongLength { .. }));
    assert_matches!(
        terrain.edit(Rect::new(0, 0, 2, 1), &[1.0, 1e20]),
        Err(Error::HeightOutOfRange(1e20))
    );
    terrain.edit(Rect::new(5, 5, 0, 3), &[]).unwrap();
    assert!(save(&terrain, &file) == file);

    let other = encode(&create_coast(530, 300), &Options::new(0.01));
    assert_matches!(terrain.save(Cursor::new(other), Vec::new()), Err(Error::File(_)));
}
