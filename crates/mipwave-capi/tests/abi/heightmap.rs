//! Encoding, querying, editing and saving heightmaps.

use mipwave::heightmap::{self as rust, Heights};
use mipwave::{Extent, MipLevel};
use mipwave_capi::*;

use crate::{assert_fails, attempt, bytes, handle};

const SIZE: Size = Size { width: 33, height: 20 };

fn generate_hills() -> Vec<f32> {
    (0..33 * 20)
        .map(|index| 40.0 * ((index % 33) as f32 / 5.0).sin() + (index / 33) as f32)
        .collect()
}

fn encode(heights: &[f32], settings: HeightmapSettings) -> Result<Box<Heightmap>, Status> {
    handle(|map| unsafe {
        mipwave_heightmap_encode(heights.as_ptr(), heights.len(), SIZE, Some(&settings), map)
    })
}

fn encode_in_rust(options: rust::Options) -> rust::Heightmap {
    rust::encode(Heights::new(Extent::new(33, 20), &generate_hills()).unwrap(), &options).unwrap()
}

fn save_map(map: &Heightmap) -> Vec<u8> {
    bytes(attempt(|file| mipwave_heightmap_save(Some(map), file)).unwrap())
}

fn info(map: &Heightmap) -> HeightmapInfo {
    attempt(|info| mipwave_heightmap_info(Some(map), info)).unwrap()
}

#[test]
fn settings_match_rust_options() {
    use MipFilter as C;
    use rust::MipFilter::{Max, Mean, Min, Point};
    let filters = [
        (C::Default, None),
        (C::None, Some(rust::MipFilter::None)),
        (C::Point, Some(Point)),
        (C::Max, Some(Max)),
        (C::Min, Some(Min)),
        (C::Mean, Some(Mean)),
    ];
    for ((filter, mip_filter), format) in
        filters.into_iter().zip(rust::Format::ALL.into_iter().cycle())
    {
        let settings = HeightmapSettings {
            format: HeightFormat::from(format) as u32,
            mip_filter: filter as u32,
            height_range: [-100.0, 900.0],
            ..mipwave_heightmap_settings()
        };
        let options =
            rust::Options { mip_filter, height_range: Some([-100.0, 900.0]), ..format.into() };
        assert!(
            save_map(&encode(&generate_hills(), settings).unwrap())
                == encode_in_rust(options).to_bytes(),
            "{settings:?}"
        );
    }

    let bounded =
        HeightmapSettings { max_error: 30.0, nodata: 0.0, ..mipwave_heightmap_settings() };
    let map = encode(&generate_hills(), bounded).unwrap();
    assert_eq!(info(&map).format, HeightFormat::Dense2);
    assert!(
        attempt(|height| mipwave_heightmap_sample(Some(&map), 0, 0, 0, height)).unwrap().is_nan()
    );
}

#[test]
fn queries_and_edits_match_rust() {
    let mut expected = encode_in_rust(rust::Options::default());
    let file = expected.to_bytes();
    let mut map =
        handle(|map| unsafe { mipwave_heightmap_load(file.as_ptr(), file.len(), map) }).unwrap();

    let brush = Rect { x: 5, y: 6, width: 7, height: 3 };
    let pit = [-9.0; 30];
    let dirty = attempt(|dirty| unsafe {
        mipwave_heightmap_edit(Some(&mut map), brush, pit.as_ptr(), 30, dirty)
    })
    .unwrap();
    let mut rects = unsafe { std::slice::from_raw_parts(dirty.rects, dirty.count) }.to_vec();
    assert!(
        rects
            .iter()
            .copied()
            .map(rust::Rect::from)
            .eq(expected.edit(brush.into(), &pit[..21]).unwrap())
    );
    assert_eq!(mipwave_heightmap_finish_edits(Some(&mut map)), Status::Ok);
    assert!(save_map(&map) == expected.to_bytes());

    let Size { width, height } = info(&map).texture_size;
    rects.push(Rect { x: 0, y: 0, width, height });
    for rect in rects {
        let mut texels = [0; 4096];
        assert_eq!(
            unsafe { mipwave_heightmap_texels(Some(&map), rect, texels.as_mut_ptr(), 4096) },
            Status::Ok
        );
        assert!(texels.starts_with(&expected.texels(rect.into()).unwrap()));
    }

    let height = attempt(|height| mipwave_heightmap_height_at(Some(&map), 4.5, 7.25, height));
    assert_eq!(height, Ok(expected.height_at(4.5, 7.25)));
    let Normal { x, y, z } =
        attempt(|normal| mipwave_heightmap_normal_at(Some(&map), 4.5, 7.25, 2.0, normal)).unwrap();
    assert_eq!([x, y, z], expected.normal_at(4.5, 7.25, 2.0));
    let mut heights = [0.0; 200];
    let mip = Rect { x: 0, y: 0, width: 17, height: 10 };
    assert_eq!(
        unsafe { mipwave_heightmap_decode(Some(&map), 1, mip, heights.as_mut_ptr(), 200) },
        Status::Ok
    );
    assert_eq!(heights[..170], expected.decode(MipLevel(1)).unwrap());
}

#[test]
fn invalid_arguments_report_their_cause_and_change_nothing() {
    let mut heights = generate_hills();
    let defaults = mipwave_heightmap_settings();
    for (settings, status, message) in [
        (HeightmapSettings { format: 4, ..defaults }, Status::BadArgument, "MipwaveHeightFormat"),
        (HeightmapSettings { mip_filter: 6, ..defaults }, Status::BadArgument, "MipwaveMipFilter"),
        (HeightmapSettings { max_error: f32::NAN, ..defaults }, Status::BadArgument, "max_error"),
        (
            HeightmapSettings { height_range: [0.0, f32::NAN], ..defaults },
            Status::BadArgument,
            "range",
        ),
        (HeightmapSettings { max_error: 1e-20, ..defaults }, Status::OutOfReach, "best possible"),
    ] {
        assert_fails(encode(&heights, settings).unwrap_err(), status, message);
    }
    assert_fails(
        encode(&heights[1..], defaults).unwrap_err(),
        Status::ShortBuffer,
        "660 are needed",
    );

    let mut map = encode(&heights, defaults).unwrap();
    let before = save_map(&map);
    let data = heights.as_mut_ptr();
    let rect = Rect { x: 0, y: 0, width: 4, height: 4 };
    let outside = Rect { x: u32::MAX, ..rect };
    unsafe {
        assert_fails(
            mipwave_heightmap_edit(Some(&mut map), rect, data, 15, None),
            Status::ShortBuffer,
            "16",
        );
        assert_fails(
            mipwave_heightmap_edit(Some(&mut map), outside, data, 16, None),
            Status::BadArgument,
            "within",
        );
        assert_fails(
            mipwave_heightmap_edit(None, rect, data, 16, None),
            Status::NullPointer,
            "`map`",
        );
        assert_fails(
            mipwave_heightmap_decode(Some(&map), 0, rect, data, 15),
            Status::ShortBuffer,
            "16",
        );
        assert_fails(
            mipwave_heightmap_decode(Some(&map), 0, rect, data.byte_add(1), 16),
            Status::BadArgument,
            "aligned",
        );
        assert_fails(
            mipwave_heightmap_texels(Some(&map), rect, data.cast(), 255),
            Status::ShortBuffer,
            "256",
        );
        let truncated =
            handle(|map| mipwave_heightmap_load(before.as_ptr(), before.len() - 1, map));
        assert_fails(truncated.unwrap_err(), Status::NeedMoreBytes, "1 more");
    }
    assert!(save_map(&map) == before && heights == generate_hills());
}
