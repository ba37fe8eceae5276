//! The error bound, exact seas and holes, mips, determinism and conversion to blocks.

use std::assert_matches;
use std::io::Cursor;

use mipwave_heightmap::{ErrorStats, Heightmap};
use mipwave_test_support::simd_levels;
use mipwave_world::wavelet::TileDecoder;
use mipwave_world::{
    Error, Format, Limits, MipLevel, Options, Placement, SeaLevel, Terrain, TileFormat, TileId,
};
use proptest::prelude::*;

use crate::reference;
use crate::support::*;

/// Maps a hill's height and a random number to a kind of content that stresses the quantizer.
const CONTENTS: [fn(f32, f32) -> f32; 9] = [
    |hill, _| hill,
    |hill, _| hill.round() - 40.0,
    |hill, _| (hill * 100.0).round() / 100.0,
    |hill, _| 8000.0 + hill,
    |hill, random| if random < 0.3 { f32::NAN } else { hill },
    |hill, random| if random < 0.01 { 1e6 } else { hill },
    |_, random| (random - 0.5) * 9e35,
    |_, random| (random - 0.5) * 1e-38,
    |_, _| f32::NAN,
];

proptest! {
    #![proptest_config(proptest_config(150))]

    #[test]
    fn every_sample_is_within_the_bound_and_matches_the_specification(
        (width, height) in prop_oneof![(1..40u32, 1..40u32), (250..530u32, 1..8u32), (1..8u32, 250..530u32)],
        content in 0..CONTENTS.len(),
        max_error in prop::sample::select(&[0.0, 1e-7, 1e-3, 0.01, 0.1, 0.5, 2.0, 300.0, 1e300]),
        sea_level in prop::sample::select(&[SeaLevel::Detect, SeaLevel::At(0.0), SeaLevel::At(41.3)]),
    ) {
        let map = create_map(width, height, |x, y| CONTENTS[content](get_hill_height(x, y), hash(x, y, 1)));
        let file = encode(&map, &Options { sea_level, ..Options::new(max_error) });
        let decoded = decode(&file).samples;
        let declared_bound = f64::from(parse(&file).metadata().max_error);
        prop_assert!(declared_bound <= max_error);
        prop_assert!(measure_max_error(&map.samples, &decoded) <= declared_bound);
        prop_assert_eq!(measure_max_error(&reference::decode(&file), &decoded), 0.0);
    }
}

#[test]
fn sea_and_holes_are_exact_and_land_uses_the_whole_bound() {
    let map = create_coast(530, 300);
    let file = encode(&map, &Options::new(0.1));
    let decoded = decode(&file).samples;
    assert_eq!(parse(&file).metadata().sea_level, Some(35.25));
    assert!((0.099..=0.1).contains(&measure_max_error(&map.samples, &decoded)));
    let sea: Vec<_> = map.samples.iter().zip(&decoded).filter(|pair| *pair.0 == 35.25).collect();
    assert!(sea.len() > 5000 && sea.iter().all(|pair| *pair.1 == 35.25));
    assert_eq!(measure_max_error(&reference::decode(&file), &decoded), 0.0);
}

#[test]
fn a_prefix_decodes_to_the_point_mip() {
    let file = encode(&create_coast(530, 300), &Options::new(0.01));
    let full = decode(&file);
    let info = parse(&file);
    assert_eq!(info.header().level_count(), 11);
    for level in (1..11).map(MipLevel) {
        let prefix = &file[..info.header().prefix_len(level).unwrap() as usize];
        let extent = info.grid().level_extent(level);
        let expected =
            create_map(extent.width, extent.height, |x, y| full.get(x << level.0, y << level.0));
        assert_eq!(measure_max_error(&expected.samples, &info.decode(prefix, level).unwrap()), 0.0);
        assert!(info.decode(prefix, MipLevel(level.0 - 1)).is_err());
    }
}

#[test]
fn quantized_sources_are_stored_on_their_own_scale() {
    let get_quantizer = |scale: f32, max_error| {
        let map = create_map(64, 64, |x, y| (get_hill_height(x, y) * scale).round() / scale);
        let quantizer = parse(&encode(&map, &Options::new(max_error))).metadata().quantizer;
        (quantizer.scale, quantizer.step())
    };
    assert_eq!(get_quantizer(100.0, 0.0), (100.0, 1));
    assert_eq!(get_quantizer(1.0, 0.1), (1.0, 1));
    assert_eq!(get_quantizer(1.0, 2.0), (1.0, 5));
}

#[test]
fn bytes_and_heights_are_the_same_on_every_instruction_set() {
    let map = create_coast(300, 70);
    for max_error in [0.0, 0.02] {
        let file = encode(&map, &Options::new(max_error));
        let info = parse(&file);
        let expected = decode(&file);
        for (name, simd) in simd_levels::supported() {
            assert!(encode(&map, &Options { simd, ..Options::new(max_error) }) == file, "{name}");
            let mut decoder = TileDecoder::new(simd);
            let mut tile = None;
            for level in (0..info.header().level_count()).rev().map(MipLevel) {
                let id = TileId::new(level, 0, 0);
                let bytes = &file[info.chunk(id).unwrap().range().start as usize..];
                tile = Some(decoder.decode(&info, id, bytes, tile.as_ref()).unwrap());
            }
            let first_tile = create_map(256, 70, |x, y| expected.get(x, y));
            assert_eq!(measure_max_error(&first_tile.samples, &tile.unwrap().to_heights()), 0.0);
        }
    }
}

#[test]
fn loading_gives_the_blocks_whose_error_the_encoder_reports() {
    let mut map = create_coast(512, 264);
    for block_format in [Format::Dense8, Format::Dense4, Format::Dense2] {
        let options = Options { block_format, measure_errors: true, ..Options::new(0.01) };
        let mut file = Vec::new();
        let mut progress = Vec::new();
        let spool = Cursor::new(Vec::new());
        let summary =
            mipwave_world::encode_to(&mut map, &options, spool, &mut file, |f| progress.push(f))
                .unwrap();
        assert!(progress.is_sorted() && progress.last() == Some(&1.0));
        assert_eq!(summary.file_bytes, file.len() as u64);

        let errors = summary.errors.unwrap();
        let blocks = Heightmap::from_bytes(&file, &Limits::default()).unwrap();
        let measured = ErrorStats::measure(&blocks, map.as_view()).unwrap();
        assert_eq!((blocks.layout().format(), blocks.sea_level()), (block_format, Some(35.25)));
        assert_eq!((errors.blocks.max(), measured.mismatched_holes), (measured.max, 0));
        assert!((errors.blocks.rms() / measured.rms - 1.0).abs() < 1e-4);
        assert!(errors.stored.max() <= 0.01 && errors.stored.rms() < errors.blocks.rms());

        let terrain = Terrain::from_bytes(&file, TileFormat::Blocks, &Limits::default()).unwrap();
        let tile = terrain.tile(TileId::new(MipLevel::FULL, 1, 0)).unwrap().blocks().unwrap();
        let expected = create_map(256, 256, |x, y| blocks.sample(256 + x, y));
        assert_eq!(
            measure_max_error(&expected.samples, &tile.decode(MipLevel::FULL).unwrap()),
            0.0
        );
    }
}

#[test]
fn invalid_options_are_refused() {
    let map = create_map(4, 4, get_hill_height);
    let encode = |options| mipwave_world::encode(map.as_view(), &options);
    for max_error in [-1.0, f64::NAN, f64::INFINITY] {
        assert_matches!(encode(Options::new(max_error)), Err(Error::InvalidMaxError(_)));
    }
    let placement = Placement { spacing: [1.0, 0.0], ..Placement::default() };
    assert_matches!(
        encode(Options { placement, ..Options::lossless() }),
        Err(Error::InvalidPlacement(_))
    );
    let block_format = Format::Classic;
    assert_matches!(
        encode(Options { block_format, ..Options::lossless() }),
        Err(Error::ClassicFormat)
    );
    let too_wide = create_map(65537, 1, |_, _| 0.0);
    assert_matches!(mipwave_world::encode(too_wide, &Options::lossless()), Err(Error::File(_)));
}

#[test]
fn the_widest_world_round_trips() {
    let map = create_map(65536, 3, get_hill_height);
    let file = encode(&map, &Options::new(0.05));
    assert!(measure_max_error(&map.samples, &decode(&file).samples) <= 0.05);
    assert!((load(&file).height_at(65535.0, 2.0) - map.get(65535, 2)).abs() <= 0.05);
}
