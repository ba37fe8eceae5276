//! Color spaces, and their conversion to sRGB.

use std::assert_matches;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder};
use mipwave_io::{ColorSpace, DecodedImage, Error, ImageOptions, SrgbConversion};
use moxcms::ColorProfile;
use png::chunk::{self, ChunkType};
use png::{BitDepth, ColorType};
use tiff::tags::Tag;

use crate::support::*;

const ADOBE_RGB_COLOR: [u8; 3] = [180, 100, 60];
/// From the matrices and curves in the Adobe RGB (1998) and sRGB specifications.
const ADOBE_RGB_COLOR_IN_SRGB: [u8; 3] = [203, 100, 55];
const LINEAR_CICP: (ChunkType, &[u8]) = (chunk::cICP, &[1, 8, 0, 1]);
const LINEAR_GAMMA: (ChunkType, &[u8]) = (chunk::gAMA, &100_000u32.to_be_bytes());

/// A PNG of one row, with `chunks` before its data.
fn encode_png(
    (color_type, depth): (ColorType, BitDepth),
    samples: &[u8],
    profile: Option<&[u8]>,
    chunks: &[(ChunkType, &[u8])],
) -> Vec<u8> {
    let width = samples.len() * 8 / (color_type.samples() * depth as usize);
    let mut info = png::Info::with_size(width as u32, 1);
    info.color_type = color_type;
    info.bit_depth = depth;
    info.icc_profile = profile.map(Into::into);
    write_to_memory(|file| {
        let mut writer = png::Encoder::with_info(file, info).unwrap().write_header().unwrap();
        chunks.iter().for_each(|&(name, data)| writer.write_chunk(name, data).unwrap());
        writer.write_image_data(samples).unwrap();
    })
}

const GRAY8: (ColorType, BitDepth) = (ColorType::Grayscale, BitDepth::Eight);
const RGB8: (ColorType, BitDepth) = (ColorType::Rgb, BitDepth::Eight);

fn convert(file: &[u8]) -> Result<(SrgbConversion, Vec<u8>), Error> {
    let mut decoded = DecodedImage::decode(file, &ImageOptions::default())?;
    let report = decoded.convert_to_srgb()?;
    assert_eq!(decoded.convert_to_srgb()?, SrgbConversion::Unchanged);
    Ok((report, decoded.image.into_texels()))
}

#[track_caller]
fn assert_converts(file: &[u8], expected: &[u8], tolerance: u8) {
    let (report, texels) = convert(file).unwrap();
    assert_matches!(report, SrgbConversion::Converted { .. });
    let is_close = texels.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= tolerance);
    assert!(is_close, "{texels:?}, not {expected:?}");
}

#[test]
fn adobe_rgb_is_converted_in_every_format_that_embeds_a_profile() {
    fn encode_with(mut encoder: impl ImageEncoder, profile: &[u8]) {
        encoder.set_icc_profile(profile.to_vec()).unwrap();
        encoder.write_image(&ADOBE_RGB_COLOR, 1, 1, ExtendedColorType::Rgb8).unwrap();
    }
    let profile = ColorProfile::new_adobe_rgb().encode().unwrap();
    let png = encode_png(RGB8, &ADOBE_RGB_COLOR, Some(&profile), &[]);
    let tiff = TiffImage::new([1, 1], &[8; 3], RGB, &[&ADOBE_RGB_COLOR])
        .with_bytes(Tag::IccProfile, &profile);
    let webp = write_to_memory(|file| encode_with(WebPEncoder::new_lossless(file), &profile));
    for file in [&png, &tiff.encode(), &webp] {
        assert_converts(file, &ADOBE_RGB_COLOR_IN_SRGB, 1);
    }
    let jpeg =
        write_to_memory(|file| encode_with(JpegEncoder::new_with_quality(file, 100), &profile));
    assert_converts(&jpeg, &ADOBE_RGB_COLOR_IN_SRGB, 3);

    let unconverted = DecodedImage::decode(&png, &ImageOptions::default()).unwrap();
    assert_eq!(unconverted.image.texels(), ADOBE_RGB_COLOR);
    assert_eq!(unconverted.color_space, ColorSpace::Icc(profile));
}

#[test]
fn chromaticities_and_gamma_describe_adobe_rgb() {
    let chromaticities =
        [31270u32, 32900, 64000, 33000, 21000, 71000, 15000, 6000].map(u32::to_be_bytes);
    let chunks =
        [(chunk::cHRM, chromaticities.as_flattened()), (chunk::gAMA, &45471u32.to_be_bytes())];
    assert_converts(
        &encode_png(RGB8, &ADOBE_RGB_COLOR, None, &chunks),
        &ADOBE_RGB_COLOR_IN_SRGB,
        1,
    );
}

#[test]
fn linear_values_get_the_srgb_curve_and_alpha_does_not() {
    let gray_profile = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    let gray_alpha = (ColorType::GrayscaleAlpha, BitDepth::Eight);
    let rgba = (ColorType::Rgba, BitDepth::Eight);
    assert_converts(&encode_png(gray_alpha, &[128, 128], Some(&gray_profile), &[]), &[188, 128], 0);
    for chunk in [LINEAR_CICP, LINEAR_GAMMA] {
        assert_converts(
            &encode_png(GRAY8, &[0, 1, 128, 255], None, &[chunk]),
            &[0, 13, 188, 255],
            0,
        );
        assert_converts(
            &encode_png(rgba, &[1, 128, 255, 128], None, &[chunk]),
            &[13, 188, 255, 128],
            0,
        );
    }
}

#[test]
fn sixteen_bit_samples_are_converted_before_rounding() {
    let samples = [40u16, 100, 32896].map(u16::to_be_bytes).concat();
    let file =
        encode_png((ColorType::Grayscale, BitDepth::Sixteen), &samples, None, &[LINEAR_CICP]);
    assert_converts(&file, &[2, 5, 188], 0);
}

#[test]
fn narrow_range_is_expanded() {
    let file = encode_png(GRAY8, &[0, 16, 126, 235], None, &[(chunk::cICP, &[1, 13, 0, 0])]);
    assert_converts(&file, &[0, 0, 128, 255], 0);
}

#[test]
fn srgb_in_any_spelling_or_of_higher_rank_is_unchanged() {
    let srgb = ColorProfile::new_srgb().encode().unwrap();
    let adobe_rgb = ColorProfile::new_adobe_rgb().encode().unwrap();
    for (profile, chunks) in [
        (None, &[][..]),
        (None, &[(chunk::gAMA, &45455u32.to_be_bytes()[..])]),
        (None, &[(chunk::sRGB, &[0]), LINEAR_GAMMA]),
        (Some(&srgb[..]), &[LINEAR_GAMMA]),
        (Some(&adobe_rgb), &[(chunk::cICP, &[1, 13, 0, 1])]),
    ] {
        let result = convert(&encode_png(RGB8, &[5, 100, 250], profile, chunks)).unwrap();
        assert_eq!(result, (SrgbConversion::Unchanged, vec![5, 100, 250]), "{chunks:?}");
    }
}

#[test]
fn hdr_transfer_functions_are_errors() {
    let pq_profile = ColorProfile::new_bt2020_pq().encode().unwrap();
    for (profile, chunks, name) in [
        (None, &[(chunk::cICP, &[9, 16, 0, 1][..])][..], "PQ"),
        (None, &[(chunk::cICP, &[2, 18, 0, 1])], "HLG"),
        (Some(&pq_profile[..]), &[], "PQ"),
    ] {
        let result = convert(&encode_png(RGB8, &[1, 2, 3], profile, chunks));
        assert_matches!(result, Err(Error::HdrTransfer { transfer }) if transfer == name);
    }
}

#[test]
fn an_unusable_declaration_is_reported_and_ignored() {
    let gray_profile = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    for (profile, chunks) in [
        (Some(&b"not a profile"[..]), &[][..]),
        (Some(&gray_profile), &[]),
        (None, &[(chunk::cICP, &[2, 2, 0, 1][..])]),
        (None, &[(chunk::cHRM, &[0; 32])]),
    ] {
        let (report, texels) = convert(&encode_png(RGB8, &[5, 100, 250], profile, chunks)).unwrap();
        assert_matches!(report, SrgbConversion::Ignored { .. }, "{chunks:?}");
        assert_eq!(texels, [5, 100, 250]);
    }
}
