//! Reading images, and writing PNG.

use std::assert_matches;

use image::codecs::jpeg::JpegEncoder;
use image::{
    ExtendedColorType, ImageBuffer, ImageEncoder, ImageFormat, Luma, Rgb, Rgb32FImage, RgbImage,
};
use mipwave_container::{Extent, Limits};
use mipwave_io::{
    Error, Image, decode_image, has_image_extension, image_extent, read_image, write_png,
};

use crate::support::encode_image;

const LOSSLESS_FORMATS: [ImageFormat; 5] =
    [ImageFormat::Png, ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::WebP, ImageFormat::Tiff];

fn generate_image() -> RgbImage {
    RgbImage::from_fn(37, 21, |x, y| Rgb([x * 7, y * 12, x * y].map(|value| value as u8)))
}

fn decode(file: &[u8]) -> Result<Image<'static>, Error> {
    decode_image(file, &Limits::default())
}

#[test]
fn every_lossless_format_reads_exactly_under_a_wrong_name() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("picture.JPG");
    for format in LOSSLESS_FORMATS {
        std::fs::write(&path, encode_image(generate_image(), format)).unwrap();
        let image = read_image(&path, &Limits::default()).unwrap();
        assert_eq!(
            (image.channels() as u8, image.texels().to_vec()),
            (3, generate_image().into_raw()),
            "{format:?}"
        );
        assert_eq!(image_extent(&path).unwrap(), Extent::new(37, 21));
    }
    assert!(has_image_extension(&path) && !has_image_extension("picture.txt"));
}

#[test]
fn a_truncated_file_is_an_error_unless_every_texel_survives() {
    for format in LOSSLESS_FORMATS.into_iter().chain([ImageFormat::Jpeg]) {
        let file = encode_image(generate_image(), format);
        let expected = decode(&file).unwrap();
        for len in 0..file.len() {
            match decode(&file[..len]) {
                Ok(image) => {
                    assert!(image == expected, "{format:?} truncated to {len} of {}", file.len())
                }
                Err(error) => assert!(!error.to_string().contains('\n')),
            }
        }
    }
}

#[test]
fn limits_apply_to_every_format() {
    let limits = Limits { max_texture_dimension: 36, ..Limits::default() };
    for format in LOSSLESS_FORMATS.into_iter().chain([ImageFormat::Jpeg]) {
        let error = decode_image(&encode_image(generate_image(), format), &limits).unwrap_err();
        assert_eq!(error.to_string(), "37x21 is too large; the limit for a texture is 36 a side");
    }
}

#[test]
fn sixteen_bits_round_to_nearest() {
    let samples = vec![0u16, 128, 129, 32767, 32768, 65406, 65407];
    let gray16 = ImageBuffer::<Luma<u16>, _>::from_raw(7, 1, samples).unwrap();
    for format in [ImageFormat::Png, ImageFormat::Tiff] {
        let image = mipwave_io::DecodedImage::decode(
            &encode_image(gray16.clone(), format),
            &Default::default(),
        )
        .unwrap();
        assert_eq!(image.image.texels(), [0, 0, 1, 127, 128, 254, 255]);
        assert!(image.rounded_from_16_bits);
    }
}

#[test]
fn exif_orientation_is_applied() {
    let rotate_90_exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let left_half_white = [[255; 8], [0; 8]].concat().repeat(8);
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut file, 100);
    encoder.set_exif_metadata(rotate_90_exif.to_vec()).unwrap();
    encoder.write_image(&left_half_white, 16, 8, ExtendedColorType::L8).unwrap();

    let image = decode(&file).unwrap();
    assert_eq!(image.extent(), Extent::new(8, 16));
    assert_eq!(image.texels().to_vec(), [[255; 64], [0; 64]].concat());
}

#[test]
fn hdr_and_foreign_files_have_their_own_errors() {
    let float_tiff = encode_image(Rgb32FImage::new(2, 2), ImageFormat::Tiff);
    for file in [&float_tiff[..], b"#?RADIANCE\n", b"v/1\x01\x02\0\0\0"] {
        assert_matches!(decode(file), Err(Error::Hdr));
    }
    assert_matches!(decode(b""), Err(Error::Empty));
    assert_matches!(decode(b"Some notes on the textures"), Err(Error::NotAnImage));
    assert_matches!(decode(b"\x89MWT\x01"), Err(Error::AlreadyEncoded(_)));
}

#[test]
fn written_png_reads_back() {
    let extent = Extent::new(5, 3);
    for channels in 1..=4 {
        let texels: Vec<u8> = (0..15 * channels).collect();
        let mut file = Vec::new();
        write_png(&mut file, extent, channels, &texels).unwrap();
        assert!(write_png(Vec::new(), extent, channels, &texels[1..]).is_err());
        let expected =
            Image::new(extent, mipwave_io::Channels::from_count(channels).unwrap(), texels)
                .unwrap();
        assert_eq!(decode(&file).unwrap(), expected);
    }
}

/// A TGA of one row. `attributes` is the last field of an extension area.
fn encode_tga(depth: u8, attribute_bits: u8, texels: &[u8], attributes: Option<u8>) -> Vec<u8> {
    let width = texels.len() as u8 / (depth / 8);
    let mut file = vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, width, 0, 1, 0, depth, attribute_bits];
    file.extend(texels);
    if let Some(attributes) = attributes {
        let offset = (file.len() as u64).to_le_bytes();
        let extension = [&495_u16.to_le_bytes()[..], &[0; 492], &[attributes]].concat();
        file.extend([&extension[..], &offset, b"TRUEVISION-XFILE.\0"].concat());
    }
    file
}

#[test]
fn tga_alpha_follows_the_header_and_extension_area() {
    let red_set_blue_clear = &[0, 0xfc, 0x1f, 0];
    let half_alpha = &[0, 32, 64, 128];
    let padded = &[3, 2, 1, 0];
    for (file, texels) in [
        (encode_tga(16, 1, red_set_blue_clear, None), &[255, 0, 0, 0, 0, 255][..]),
        (encode_tga(16, 1, red_set_blue_clear, Some(3)), &[255, 0, 0, 255, 0, 0, 255, 0]),
        (encode_tga(32, 8, half_alpha, None), &[64, 32, 0, 128]),
        (encode_tga(32, 0, half_alpha, None), &[64, 32, 0, 128]),
        (encode_tga(32, 8, half_alpha, Some(1)), &[64, 32, 0, 255]),
        (encode_tga(32, 8, half_alpha, Some(4)), &[128, 64, 0, 128]),
        (encode_tga(32, 8, padded, None), &[1, 2, 3, 0]),
        (encode_tga(32, 0, padded, None), &[1, 2, 3, 255]),
        // The attribute count contradicts the depth.
        (encode_tga(24, 8, &[3, 2, 1], None), &[1, 2, 3]),
        (encode_tga(32, 1, half_alpha, None), &[64, 32, 0, 128]),
    ] {
        assert_eq!(decode(&file).unwrap().texels().to_vec(), texels);
    }
}

#[test]
fn png_write_errors_are_reported_at_every_offset() {
    let write = |buffer: &mut [u8]| write_png(buffer, Extent::new(37, 21), 3, &generate_image());
    let file_len = (0..).find(|&len| write(&mut vec![0; len]).is_ok()).unwrap();
    let mut file = vec![0; file_len];
    write(&mut file).unwrap();
    assert!(file.ends_with(b"IEND\xae\x42\x60\x82"));
    assert_eq!(decode(&file).unwrap().texels().to_vec(), generate_image().into_raw());
}
