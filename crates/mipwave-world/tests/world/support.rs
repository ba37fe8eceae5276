//! Procedural maps, and shorthands for encoding and loading them.

use mipwave_world::wavelet::TileDecoder;
use mipwave_world::{
    Extent, Heights, Limits, MipLevel, Options, Terrain, TileFormat, TileId, WorldInfo,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn proptest_config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(19),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::with_cases(cases)
    }
}

/// A pseudorandom number from 0 to 1.
pub fn hash(x: u32, y: u32, seed: u32) -> f32 {
    let mixed = (x ^ y.rotate_left(16) ^ seed.wrapping_mul(0x632b_e5ab)).wrapping_mul(0x9e37_79b9);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8) as f32 / (1 << 24) as f32
}

/// Hills of about 0 to 100 m, from value noise. It uses only exactly rounded operations.
pub fn get_hill_height(x: u32, y: u32) -> f32 {
    let get_octave = |shift: u32| {
        let smooth = |coordinate: u32| {
            let t = (coordinate % (1 << shift)) as f32 / (1 << shift) as f32;
            t * t * (3.0 - 2.0 * t)
        };
        let get_row = |row| {
            let [left, right] = [0, 1].map(|offset| hash((x >> shift) + offset, row, shift));
            left + (right - left) * smooth(x)
        };
        let [top, bottom] = [y >> shift, (y >> shift) + 1].map(get_row);
        (top + (bottom - top) * smooth(y)) * (1 << shift) as f32
    };
    0.6 * get_octave(7) + 0.5 * get_octave(5) + 0.3 * get_octave(3)
}

pub fn create_map(width: u32, height: u32, get_height: impl Fn(u32, u32) -> f32) -> Heights {
    let samples = (0..width * height).map(|index| get_height(index % width, index / width));
    Heights::new(Extent::new(width, height), samples.collect()).unwrap()
}

/// Hills with a sea at 35.25 m, a lake of holes across a tile's edge, and scattered holes.
pub fn create_coast(width: u32, height: u32) -> Heights {
    create_map(width, height, |x, y| {
        let is_hole = x.abs_diff(250) + y.abs_diff(40) < 17 || hash(x, y, 0) < 0.002;
        if is_hole { f32::NAN } else { get_hill_height(x, y).max(35.25) }
    })
}

pub fn encode(map: &Heights, options: &Options) -> Vec<u8> {
    mipwave_world::encode(map.as_view(), options).unwrap()
}

pub fn parse(file: &[u8]) -> WorldInfo {
    WorldInfo::parse(file, &Limits::default()).unwrap()
}

pub fn decode(file: &[u8]) -> Heights {
    let info = parse(file);
    Heights::new(info.grid().extent(), info.decode(file, MipLevel::FULL).unwrap()).unwrap()
}

pub fn load(file: &[u8]) -> Terrain {
    Terrain::from_bytes(file, TileFormat::Heights, &Limits::default()).unwrap()
}

/// Loads the tiles that satisfy `is_included` and whose parents do.
pub fn load_partly(file: &[u8], is_included: impl Fn(TileId) -> bool) -> Terrain {
    let mut terrain = Terrain::new(parse(file), TileFormat::Heights);
    let grid = terrain.grid();
    for id in grid.all_tiles().filter(|&id| id == grid.root() || is_included(id)) {
        load_tile(&mut terrain, file, id);
    }
    terrain
}

/// Does nothing unless `id` is the root or its parent is resident.
pub fn load_tile(terrain: &mut Terrain, file: &[u8], id: TileId) {
    let Some(mut builder) = terrain.start_tile(id) else { return };
    let mut decoder = TileDecoder::default();
    while let Some(range) = builder.next_range() {
        builder.advance(&file[range.start as usize..range.end as usize], &mut decoder).unwrap();
    }
    terrain.insert(builder.finish().unwrap());
}

/// The maximum error, after asserting that both maps have the same holes.
#[track_caller]
pub fn measure_max_error(expected: &[f32], actual: &[f32]) -> f64 {
    assert_eq!(expected.len(), actual.len());
    let get_error = |(&expected, &actual): (&f32, &f32)| {
        assert_eq!(expected.is_nan(), actual.is_nan(), "{expected} became {actual}");
        (f64::from(expected) - f64::from(actual)).abs()
    };
    expected.iter().zip(actual).map(get_error).fold(0.0, f64::max)
}
