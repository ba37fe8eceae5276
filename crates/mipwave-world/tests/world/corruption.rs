//! Damaged and truncated files give errors, never panics.

use std::assert_matches;

use mipwave_container::{FileKind, Header};
use mipwave_heightmap::Heightmap;
use mipwave_world::{
    Limits, MipLevel, Options, Ray, Rect, Terrain, TileFormat, WorldInfo, wavelet,
};
use proptest::prelude::*;

use crate::support::*;

#[test]
fn every_truncation_and_bit_flip_is_detected() {
    let file = encode(&create_coast(40, 30), &Options::new(0.05));
    let is_refused =
        |file: &[u8]| Terrain::from_bytes(file, TileFormat::Heights, &Limits::default()).is_err();
    for index in 0..file.len() {
        assert!(is_refused(&file[..index]), "a prefix of {index} bytes loads");
        let mut damaged = file.clone();
        damaged[index] ^= 1 << (index % 8);
        assert!(is_refused(&damaged), "a change of byte {index} is not detected");
    }
}

#[test]
fn block_storage_is_told_apart() {
    let map = create_map(8, 8, get_hill_height);
    let blocks = mipwave_heightmap::encode(map.as_view(), &Default::default()).unwrap().to_bytes();
    assert_matches!(WorldInfo::parse(&blocks, &Limits::default()), Err(wavelet::Error::NotWavelet));
    let info =
        mipwave_heightmap::FileInfo::parse(&encode(&map, &Options::lossless()), &Limits::default());
    assert_matches!(info, Err(mipwave_heightmap::Error::WaveletStorage));
}

proptest! {
    #![proptest_config(proptest_config(400))]

    #[test]
    fn damage_behind_valid_checksums_does_not_panic(
        max_error in prop::sample::select(&[0.0, 0.05]),
        changes in prop::collection::vec(any::<(u8, prop::sample::Index, u8)>(), 1..4),
    ) {
        let file = encode(&create_coast(40, 30), &Options::new(max_error));
        let header = Header::parse(&file, &Limits::default()).unwrap();
        let read_level = |level| vec![header.chunks(MipLevel(level)).unwrap()[0].read(&file).unwrap().to_vec()];
        let mut levels: Vec<_> = (0..header.level_count()).map(read_level).collect();
        let mut metadata = header.metadata().to_vec();
        let mut tags = header.tags().to_vec();
        for (target, index, value) in changes {
            let bytes = match usize::from(target % 10) {
                7 | 8 => &mut metadata,
                9 => &mut tags[0].value,
                level => &mut levels[level][0],
            };
            *index.get_mut(bytes) = value;
        }
        let kind = FileKind::Heightmap;
        let file = mipwave_container::write_with_tags(kind, header.extent(), &metadata, &tags, &levels).unwrap();

        let terrain = Terrain::from_bytes(&file, TileFormat::Heights, &Limits::default());
        if metadata[0] == 4 {
            prop_assert_eq!(Heightmap::from_bytes(&file, &Limits::default()).is_ok(), terrain.is_ok());
        }
        if let Ok(mut terrain) = terrain {
            terrain.cast_ray(&Ray { origin: [1.0, 90.0, 2.0], direction: [1.0, -1.5, 0.7], max_distance: 1e9 });
            terrain.normal_at(3.5, 4.5);
            _ = terrain.edit(Rect::new(1, 1, 1, 1), &[5.0]);
            terrain.save(std::io::Cursor::new(&file), Vec::new()).unwrap();
        }
    }
}
