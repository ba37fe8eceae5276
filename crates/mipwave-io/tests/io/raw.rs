//! Headerless height files: their size, sample type and byte order.

use std::assert_matches;

use mipwave_container::Extent;
use mipwave_io::{ByteOrder, Error, HeightOptions, SampleType};

use crate::support::*;

/// Hills from `low` to `high`, rounded to whole numbers.
fn generate_terrain(extent: Extent, low: f32, high: f32) -> Vec<f32> {
    let generate = |index: u32| {
        let x = (index % extent.width) as f32 / extent.width as f32;
        let y = (index / extent.width) as f32 / extent.height as f32;
        let relief = 0.35 * (7.0 * x).sin() * (5.0 * y).cos() + 0.15 * (11.0 * (x + y)).sin();
        (low + (high - low) * (0.5 + relief)).round()
    };
    (0..extent.width * extent.height).map(generate).collect()
}

fn encode_samples(samples: &[f32], sample_type: SampleType, order: ByteOrder) -> Vec<u8> {
    let encode = |&sample: &f32| {
        let mut bytes = match sample_type {
            SampleType::U8 => vec![sample as u8],
            SampleType::U16 => (sample as u16).to_le_bytes().to_vec(),
            SampleType::I16 => (sample as i16).to_le_bytes().to_vec(),
            SampleType::I32 => (sample as i32).to_le_bytes().to_vec(),
            SampleType::F32 => sample.to_le_bytes().to_vec(),
            SampleType::F64 => f64::from(sample).to_le_bytes().to_vec(),
            other => unreachable!("no case uses {other}"),
        };
        if order == ByteOrder::Big {
            bytes.reverse();
        }
        bytes
    };
    samples.iter().flat_map(encode).collect()
}

#[test]
fn another_layout_is_refused_by_default_and_read_when_it_is_stated() {
    use ByteOrder::{Big, Little};
    use SampleType::{F32, F64, I16, I32, U8, U16};

    for (name, sample_type, order, low, high) in [
        ("a.raw", U16, Big, 0.0, 65535.0),
        ("a.raw", U16, Big, 390.0, 750.0),
        ("a.raw", I16, Little, -200.0, 900.0),
        ("a.r16", I16, Big, -200.0, 900.0),
        ("a.raw", U8, Little, 0.0, 255.0),
        ("a.raw", F32, Little, 390.0, 750.0),
        ("a.raw", F64, Little, 390.0, 750.0),
        ("a.r32", F32, Big, 390.0, 750.0),
        ("a.r32", I32, Little, 390.0, 750.0),
    ] {
        // Twice as wide, 32-bit samples have the length of a square of 16-bit ones.
        for extent in [Extent::new(33, 33), Extent::new(64, 32), Extent::new(257, 257)] {
            if sample_type == U8 && extent.width != extent.height {
                continue;
            }
            let terrain = generate_terrain(extent, low, high);
            let file = encode_samples(&terrain, sample_type, order);
            assert_matches!(
                read_default(name, &file).map(|heights| heights.extent),
                Err(Error::WrongRawLayout { .. } | Error::RawNotSquare { .. }),
                "{extent} {order} {sample_type} from {low}"
            );
            let options = HeightOptions {
                size: Some(extent),
                sample_type: Some(sample_type),
                byte_order: Some(order),
                ..HeightOptions::default()
            };
            assert!(read_with("a.bin", &file, &options).unwrap().samples == terrain);
        }
    }
}

#[test]
fn the_refusal_names_the_likely_layout() {
    let terrain = generate_terrain(Extent::new(32, 32), 0.0, 65535.0);
    let error = read_default("a.raw", &encode_samples(&terrain, SampleType::U16, ByteOrder::Big));
    assert_eq!(
        error.unwrap_err().to_string(),
        "its samples look like big-endian u16, not little-endian u16"
    );
}

#[test]
fn unusual_terrain_in_the_conventional_layout_is_accepted() {
    let hills = generate_terrain(Extent::new(65, 65), 0.0, 255.0);
    let hash = |index: usize| {
        (index as u32).wrapping_mul(2_654_435_761).rotate_left(13).wrapping_mul(40_503)
    };
    let transforms: [&dyn Fn(usize, f32) -> f32; 7] = [
        &|_, height| height,
        &|_, height| height * 256.0,
        &|_, _| 32768.0,
        &|index, height| if index % 97 == 0 { 65535.0 } else { height },
        &|index, height| if index % 97 == 0 { 0.0 } else { 30000.0 + height },
        &|_, height| if height > 128.0 { 65535.0 } else { 0.0 },
        &|index, _| (hash(index) >> 16) as f32,
    ];
    for transform in transforms {
        let terrain: Vec<_> =
            hills.iter().enumerate().map(|(index, &height)| transform(index, height)).collect();
        for (name, sample_type) in [("a.r16", SampleType::U16), ("a.r32", SampleType::F32)] {
            let file = encode_samples(&terrain, sample_type, ByteOrder::Little);
            assert!(read_default(name, &file).unwrap().samples == terrain);
        }
    }
}

#[test]
fn the_size_comes_from_the_option_then_the_name_then_the_square() {
    let describe = |name, size| {
        read_with(name, &[0; 32], &HeightOptions { size, ..HeightOptions::default() })
            .map_or_else(|error| error.to_string(), |heights| heights.extent.to_string())
    };
    assert_eq!(describe("a_8x2.r16", Some(Extent::new(2, 8))), "2x8");
    assert_eq!(describe("Onyx8X2_4x1km.raw", None), "8x2");
    for name in ["a.r16", "alps_8x8km.r16", "alps_8x2km.r16", "tile_2x3.r16"] {
        assert_eq!(describe(name, None), "4x4", "{name}");
    }
    assert_eq!(describe("a_8x8.r16", None), "8x8 u16 samples take 128 bytes, but the file has 32");
    assert_eq!(describe("a.r32", None), "32 bytes are not a square of f32 samples");
}

#[test]
fn hgt_is_big_endian_with_voids() {
    let file = [-5, i16::MIN, 300, 0].map(i16::to_be_bytes).concat();
    assert_samples(read_default("N0E0.HGT", &file), &[-5.0, HOLE, 300.0, 0.0]);
}
