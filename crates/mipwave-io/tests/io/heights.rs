//! What all height formats share, RGB encodings, ASC, and the writers.

use std::assert_matches;
use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, RgbImage, RgbaImage};
use mipwave_container::{Extent, Limits};
use mipwave_io::{
    DecodedHeights, Error, HeightFormat, HeightOptions, RgbEncoding, SampleType, write_heights,
    write_heights_in_range,
};
use tiff::tags::Tag;

use crate::support::*;

const ASC: &str = "ncols 3\nnrows 2\nxllcorner 0.5\nyllcorner 0.5\ncellsize 30\nNODATA_value -1\n\
                   1.5 2 3\n4 -1 6e1\n";
const FLOAT_FORMATS: [(&str, HeightFormat); 3] =
    [("a_5x2.r32", HeightFormat::R32), ("a.exr", HeightFormat::Exr), ("a.tif", HeightFormat::Tiff)];

fn encode_heights(format: HeightFormat, extent: Extent, samples: &[f32]) -> Vec<u8> {
    write_to_memory(|file| write_heights(file, format, extent, samples).unwrap())
}

fn with_encoding(encoding: RgbEncoding) -> HeightOptions {
    HeightOptions { rgb_encoding: Some(encoding), ..HeightOptions::default() }
}

#[test]
fn one_ramp_agrees_in_every_format() {
    let extent = Extent::new(64, 64);
    let codes: Vec<u16> = (0..4096).map(|index| index * 16 + index / 273).collect();
    let normalized: Vec<f32> = codes.iter().map(|&code| f32::from(code) / 65535.0).collect();
    let meters: Vec<f32> = normalized.iter().map(|value| value * 1000.0 - 200.0).collect();
    let gray = ImageBuffer::<Luma<u16>, _>::from_raw(64, 64, codes.clone()).unwrap();
    let rgb = DynamicImage::from(gray.clone()).to_rgb16();
    let ranged = &with_range("-200:800");
    for (name, file, options) in [
        ("normalized.exr", encode_heights(HeightFormat::Exr, extent, &normalized), ranged),
        ("meters.exr", encode_heights(HeightFormat::Exr, extent, &meters), &Default::default()),
        ("gray.png", encode_image(gray.clone(), ImageFormat::Png), ranged),
        ("png.raw", encode_image(rgb.clone(), ImageFormat::Png), ranged),
        ("gray.tif", encode_image(gray, ImageFormat::Tiff), ranged),
        ("rgb.tif", encode_image(rgb, ImageFormat::Tiff), ranged),
        ("ramp.R16", codes.iter().flat_map(|code| code.to_le_bytes()).collect(), ranged),
    ] {
        let heights = read_with(name, &file, options).unwrap();
        assert_eq!(heights.extent, extent);
        assert!(heights.samples.iter().zip(&meters).all(|(a, b)| (a - b).abs() < 2e-4), "{name}");
    }
}

#[test]
fn float_formats_round_trip_with_every_kind_of_hole() {
    let samples = [0.1, -7.25, HOLE, f32::MAX, f32::MIN, f32::INFINITY, -0.3, 8848.86, 1e-9, 0.0];
    let options = HeightOptions { nodata: Some(-0.3), ..HeightOptions::default() };
    for (name, format) in FLOAT_FORMATS {
        let file = encode_heights(format, Extent::new(5, 2), &samples);
        let expected = [0.1, -7.25, HOLE, HOLE, HOLE, HOLE, HOLE, 8848.86, 1e-9, 0.0];
        assert_samples(read_with(name, &file, &options), &expected);
    }
}

#[test]
fn sixteen_bit_formats_round_trip_within_half_a_step() {
    for samples in [
        [389.5, 752.8, 560.0, 389.51],
        [-11_034.0, 8848.86, HOLE, 0.0],
        [0.0, 0.001, 0.0005, HOLE],
        [-7.0; 4],
    ] {
        for (name, format) in [("a.png", HeightFormat::Png16), ("a.r16", HeightFormat::R16)] {
            let range = format.fit_range(&samples).unwrap();
            let has_hole_code =
                format == HeightFormat::R16 && samples.iter().any(|sample| sample.is_nan());
            let options = HeightOptions {
                nodata: has_hole_code.then_some(0.0),
                ..with_range(&range.to_string())
            };
            let file = encode_heights(format, Extent::new(2, 2), &samples);
            let tolerance = (0.51 * (range.high - range.low) / 65535.0) as f32;
            for (found, expected) in
                read_with(name, &file, &options).unwrap().samples.iter().zip(samples)
            {
                let is_close = (found - expected).abs() <= tolerance;
                assert!(
                    is_close || (found.is_nan() && expected.is_nan()),
                    "{name}: {found}, not {expected}"
                );
            }
        }
    }
}

#[test]
fn a_given_output_range_is_used_and_never_clamps() {
    let write = |format, range: &str| {
        let mut file = Cursor::new(Vec::new());
        let range = Some(range.parse().unwrap());
        write_heights_in_range(&mut file, format, Extent::new(2, 1), &[1.0, 258.0], range)
            .map(|()| file.into_inner())
    };
    assert_eq!(write(HeightFormat::R16, "0:65535").unwrap(), [1, 0, 2, 1]);
    assert_matches!(write(HeightFormat::Png16, "0:100"), Err(Error::HeightsOutOfRange { .. }));
    assert_matches!(write(HeightFormat::R32, "0:300"), Err(Error::InapplicableOption { .. }));
}

#[test]
fn a_truncated_file_is_an_error_unless_every_height_survives() {
    let samples: Vec<f32> = (1..=10u8).map(f32::from).collect();
    for (name, format) in FLOAT_FORMATS {
        let file = encode_heights(format, Extent::new(5, 2), &samples);
        for heights in (0..file.len()).filter_map(|len| read_default(name, &file[..len]).ok()) {
            assert_eq!(heights.samples, samples, "{name}");
        }
    }
}

#[test]
fn color_is_refused_unless_its_encoding_is_given() {
    let texels = [[9, 9, 9, 0], [1, 134, 160, 255], [1, 137, 171, 255]].concat();
    let image = RgbaImage::from_raw(3, 1, texels).unwrap();
    let options = with_encoding(RgbEncoding::TerrainRgb);
    for format in [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Tiff] {
        let file = encode_image(image.clone(), format);
        assert_matches!(read_default("a", &file), Err(Error::NotGrayscale { x: 1, y: 0 }));
        assert_samples(read_with("a", &file, &options), &[HOLE, 0.0, 77.9]);
    }
    assert_matches!(read_with("a.r16", &[0; 8], &options), Err(Error::NotRgbEncoded { .. }));
}

#[test]
fn each_rgb_encoding_refuses_the_other() {
    let read = |texel: [u8; 3], encoding| {
        let file = encode_image(RgbImage::from_pixel(1, 1, texel.into()), ImageFormat::Png);
        read_with("a.png", &file, &with_encoding(encoding))
    };
    assert_samples(read([130, 48, 128], RgbEncoding::Terrarium), &[560.5]);
    assert_matches!(
        read([130, 48, 128], RgbEncoding::TerrainRgb),
        Err(Error::ImplausibleHeight { .. })
    );
    assert_matches!(
        read([1, 137, 171], RgbEncoding::Terrarium),
        Err(Error::ImplausibleHeight { .. })
    );
}

#[test]
fn a_map_of_only_holes_is_refused() {
    let transparent = RgbaImage::from_pixel(2, 2, [9, 9, 9, 0].into());
    let file = encode_image(transparent, ImageFormat::Png);
    assert_matches!(read_default("a.png", &file), Err(Error::AllHoles));
}

#[test]
fn only_unscaled_floats_within_the_unit_range_are_normalized() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let is_normalized = |image: TiffImage, options: HeightOptions| {
        std::fs::write(&file, image.encode()).unwrap();
        DecodedHeights::read(&file, &options).unwrap().is_normalized
    };
    let build = |samples: [f32; 3]| TiffImage::from_floats([3, 1], &samples);
    let unit_range = build([HOLE, 0.0, 0.9]);
    assert!(is_normalized(unit_range.clone(), HeightOptions::default()));
    assert!(!is_normalized(unit_range.clone(), with_range("0:1")));
    let in_meters =
        unit_range.with_shorts(Tag::GeoKeyDirectoryTag, &[1, 1, 0, 1, 4099, 0, 1, 9001]);
    for image in [in_meters, build([0.0, 0.5, 2.0]), build([0.0; 3])] {
        assert!(!is_normalized(image, HeightOptions::default()));
    }
}

#[test]
fn asc_accepts_common_encodings_locales_and_keys() {
    let utf16 = format!("\u{feff}{ASC}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        ASC.to_owned(),
        ASC.to_uppercase(),
        format!("\u{feff}{}", ASC.replace('\n', "\r\n").replace(' ', "\t")),
        ASC.replace('.', ","),
        ASC.replace("NODATA_value -1\n", "").replace("-1", "-9999"),
        ASC.replace("1.5", "byteorder LSBFIRST\n1.5"),
    ];
    for file in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_samples(read_default("a.txt", &file), &[1.5, 2.0, 3.0, 4.0, HOLE, 60.0]);
    }
}

#[test]
fn asc_errors_name_the_line_and_the_cause() {
    for (from, to, message) in [
        ("1.5", "1,500", r#"line 7: "1,500" is not a number like -12.5"#),
        (" 6e1", "", "line 8: it ends after 5 of 6 heights"),
        ("6e1", "6 7", "line 8: there are more heights than 3x2 holds"),
        ("nrows 2\n", "", "line 6: the header ends without nrows"),
        ("nrows 2", "nrows 60000", "the file is truncated"),
        ("ncols", "notes", "nor named .raw, .r16, .r32 or .hgt"),
    ] {
        let file = ASC.replace(from, to);
        let error = read_default("a.asc", file.as_bytes()).unwrap_err().to_string();
        assert!(error.ends_with(message), "{error}");
    }
}

#[test]
fn limits_and_a_given_size_apply_to_every_format() {
    let limits = Limits { max_heightmap_dimension: 4, ..Limits::default() };
    let size = Some(Extent::new(3, 3));
    for (name, format) in FLOAT_FORMATS {
        let file = encode_heights(format, Extent::new(5, 2), &[0.0; 10]);
        let too_large = read_with(name, &file, &HeightOptions { limits, ..Default::default() });
        assert_matches!(too_large, Err(Error::InvalidExtent(_)));
        let wrong_size = read_with(name, &file, &HeightOptions { size, ..Default::default() });
        assert_matches!(
            wrong_size,
            Err(Error::ExtentMismatch { .. } | Error::RawLengthMismatch { .. })
        );
    }
}

#[test]
fn an_option_for_another_format_is_refused() {
    let raw_options = HeightOptions { sample_type: Some(SampleType::U8), ..Default::default() };
    let png = encode_image(RgbImage::new(1, 1), ImageFormat::Png);
    for options in [raw_options, with_channel("R")] {
        assert_matches!(read_with("a.png", &png, &options), Err(Error::InapplicableOption { .. }));
    }
}
