//! TIFF images of the kinds that the `tiff` crate alone refuses or misreads.

use image::{ImageFormat, Rgb, RgbImage};
use mipwave_container::Limits;
use mipwave_io::decode_image;
use tiff::tags::Tag;

use crate::support::*;

#[track_caller]
fn decode_texels(file: &[u8]) -> Vec<u8> {
    decode_image(file, &Limits::default()).unwrap().into_texels()
}

#[test]
fn alpha_is_the_declared_extra_sample() {
    let cases: [(&[u16], &[u8], &[u8]); 5] = [
        (&[0], &[1, 2, 3, 4], &[1, 2, 3]),
        (&[2], &[1, 2, 3, 4], &[1, 2, 3, 4]),
        (&[0, 2], &[1, 2, 3, 4, 5], &[1, 2, 3, 5]),
        (&[0, 1, 2], &[1, 2, 3, 4, 51, 6], &[5, 10, 15, 51]),
        (&[], &[1, 2, 3, 4], &[1, 2, 3, 4]),
    ];
    for (extra_samples, stored, expected) in cases {
        let mut image = TiffImage::new([1, 1], &vec![8; stored.len()], RGB, &[stored]);
        if !extra_samples.is_empty() {
            image = image.with_shorts(Tag::ExtraSamples, extra_samples);
        }
        assert_eq!(decode_texels(&image.encode()), expected, "{extra_samples:?}");
    }
}

#[test]
fn the_predictor_spans_extra_samples() {
    let image = TiffImage::new([2, 1], &[8; 4], RGB, &[&[10, 20, 30, 40, 1, 2, 3, 4]])
        .with_shorts(Tag::ExtraSamples, &[0])
        .with_shorts(Tag::Predictor, &[2]);
    assert_eq!(decode_texels(&image.encode()), [10, 20, 30, 11, 22, 33]);
}

#[test]
fn premultiplied_planes_become_straight_texels() {
    let image = TiffImage::new([2, 1], &[8; 4], RGB, &[&[51, 1], &[20, 2], &[0, 3], &[51, 255]])
        .with_shorts(Tag::ExtraSamples, &[1])
        .with_shorts(Tag::PlanarConfiguration, &[2]);
    assert_eq!(decode_texels(&image.encode()), [255, 100, 0, 51, 1, 2, 3, 255]);
}

#[test]
fn premultiplied_16_bit_samples_are_divided_before_rounding() {
    let stored = [200u16, 100, 40, 255].map(u16::to_ne_bytes).concat();
    let image =
        TiffImage::new([1, 1], &[16; 4], RGB, &[&stored]).with_shorts(Tag::ExtraSamples, &[1]);
    assert_eq!(decode_texels(&image.encode()), [200, 100, 40, 1]);
}

#[test]
fn packed_samples_expand_to_their_palette_or_gray() {
    let palette = [1, 2, 3, 4, 5, 6].map(|value| value * 257);
    let indexed = TiffImage::new([2, 1], &[1], PALETTE, &[&[0b1000_0000]])
        .with_shorts(Tag::ColorMap, &palette);
    assert_eq!(decode_texels(&indexed.encode()), [2, 4, 6, 1, 3, 5]);
    let gray = TiffImage::new([3, 1], &[4], WHITE_IS_ZERO, &[&[0x0f, 0x10]]);
    assert_eq!(decode_texels(&gray.encode()), [255, 0, 238]);
}

#[test]
fn fill_order_2_reverses_the_compressed_bytes() {
    const PACK_BITS: u16 = 32773;
    // A run that repeats one byte for both rows.
    let strip = [0xff, 0b1101_0000].map(u8::reverse_bits);
    let image = TiffImage::new([4, 2], &[1], BLACK_IS_ZERO, &[&strip])
        .with_shorts(Tag::Compression, &[PACK_BITS])
        .with_shorts(Tag::FillOrder, &[2]);
    assert_eq!(decode_texels(&image.encode()), [255, 255, 0, 255].repeat(2));
}

#[test]
fn a_leading_thumbnail_is_skipped() {
    let full_size = TiffImage::new([2, 1], &[8], BLACK_IS_ZERO, &[&[10, 20]]);
    for (tag, value) in [(Tag::NewSubfileType, 1), (Tag::SubfileType, 2)] {
        let thumbnail =
            TiffImage::new([1, 1], &[8; 3], RGB, &[&[1, 2, 3]]).with_shorts(tag, &[value]);
        let file = encode_tiff(&[&thumbnail, &full_size]);
        assert_eq!(decode_texels(&file), [10, 20]);
        assert_samples(read_default("a.tif", &file), &[10.0, 20.0]);
        assert_eq!(decode_texels(&thumbnail.encode()), [1, 2, 3]);
    }
}

#[test]
fn every_orientation_matches_the_image_crate() {
    let stored = RgbImage::from_fn(3, 2, |x, y| Rgb([x as u8, y as u8, 9]));
    for tag in 1..=8 {
        let file = TiffImage::new([3, 2], &[8; 3], RGB, &[&stored])
            .with_shorts(Tag::Orientation, &[tag.into()])
            .encode();
        let mut expected = image::DynamicImage::from(stored.clone());
        expected.apply_orientation(image::metadata::Orientation::from_exif(tag).unwrap());
        let image = decode_image(&file, &Limits::default()).unwrap();
        assert_eq!(image.extent().width, expected.width(), "{tag}");
        assert_eq!(image.texels(), expected.as_bytes(), "{tag}");
    }
}

#[test]
fn jpeg_ycbcr_matches_the_same_jpeg_alone() {
    let source =
        RgbImage::from_fn(16, 16, |x, y| Rgb([x * 16, y * 16, 200].map(|value| value as u8)));
    let jpeg = encode_image(source, ImageFormat::Jpeg);
    let image =
        TiffImage::new([16, 16], &[8; 3], YCBCR, &[&jpeg]).with_shorts(Tag::Compression, &[7]);
    let expected = decode_texels(&jpeg);
    let texels = decode_texels(&image.encode());
    assert_eq!(texels.len(), expected.len());
    assert!(texels.iter().zip(expected).all(|(value, expected)| value.abs_diff(expected) <= 1));
}
