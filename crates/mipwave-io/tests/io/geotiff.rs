//! GeoTIFF heights, with the meaning that GDAL gives them.

use std::assert_matches;
use std::io::Write;

use mipwave_io::{Error, HeightOptions};
use tiff::tags::Tag;

use crate::support::*;

const GDAL_METADATA: Tag = Tag::Unknown(42112);
const LERC_PARAMETERS: Tag = Tag::Unknown(50674);

fn with_gdal_items(image: TiffImage, items: &[(&str, &str)]) -> TiffImage {
    let format_item = |(role, value): &(&str, &str)| {
        format!(r#"<Item name="{}" sample="0" role="{role}">{value}</Item>"#, role.to_uppercase())
    };
    let items: String = items.iter().map(format_item).collect();
    image.with_text(GDAL_METADATA, &format!("<GDALMetadata>{items}</GDALMetadata>"))
}

fn with_geo_key(image: TiffImage, key: u16, value: u16) -> TiffImage {
    image.with_shorts(Tag::GeoKeyDirectoryTag, &[1, 1, 0, 1, key, 0, 1, value])
}

#[test]
fn scale_and_offset_apply_after_no_data() {
    let stored = [0u16, 5600, 65535].map(u16::to_ne_bytes).concat();
    let image = TiffImage::new([3, 1], &[16], BLACK_IS_ZERO, &[&stored])
        .with_text(Tag::GdalNodata, "65535");
    let file = with_gdal_items(image, &[("offset", "-100"), ("scale", "0.1")]).encode();
    assert_samples(read_default("a.tif", &file), &[-100.0, 460.0, HOLE]);
    assert_samples(read_with("a.tif", &file, &with_range("0:65535")), &[0.0, 5600.0, HOLE]);
}

#[test]
fn named_units_become_meters() {
    let read = |unit, options| {
        let image = TiffImage::from_floats([1, 1], &[1968.5]);
        let items = [("scale", "2"), ("unittype", unit)];
        read_with("a.tif", &with_gdal_items(image, &items).encode(), &options)
    };
    for (unit, meters) in [
        ("ft", 1199.9976),
        ("Feet", 1199.9976),
        ("US survey foot", 1200.0),
        ("us-ft", 1200.0),
        ("metres above sea level", 3937.0),
        ("cm", 39.37),
        ("unknown", 3937.0),
    ] {
        assert_samples(read(unit, HeightOptions::default()), &[meters]);
    }
    assert_matches!(read("kelvin", HeightOptions::default()), Err(Error::UnknownUnit { .. }));
    assert_samples(read("kelvin", with_range("0:1")), &[1968.5]);
}

#[test]
fn vertical_geo_keys_give_the_unit_and_enable_the_z_scale() {
    let image = TiffImage::from_floats([1, 1], &[3937.0]);
    for (key, value, meters) in
        [(4099, 9002, 1199.9976), (4096, 6360, 1200.0), (4096, 5703, 3937.0)]
    {
        let file = with_geo_key(image.clone(), key, value).encode();
        assert_samples(read_default("a.tif", &file), &[meters]);
    }
    let scaled = image
        .with_doubles(Tag::ModelPixelScaleTag, &[1.0, 1.0, 0.5])
        .with_doubles(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 0.0, 0.0, 10.0]);
    assert_samples(read_default("a.tif", &scaled.encode()), &[3937.0]);
    assert_samples(read_default("a.tif", &with_geo_key(scaled, 4096, 5703).encode()), &[1978.5]);
}

#[test]
fn an_internal_mask_makes_holes() {
    let heights = TiffImage::from_floats([2, 2], &[1.0, 2.0, 3.0, 4.0]);
    let overview_mask =
        TiffImage::new([1, 1], &[1], MASK, &[&[0]]).with_shorts(Tag::NewSubfileType, &[5]);
    let mask = TiffImage::new([2, 2], &[1], MASK, &[&[0b1000_0000, 0b1100_0000]])
        .with_shorts(Tag::NewSubfileType, &[4]);
    let file = encode_tiff(&[&heights, &overview_mask, &mask]);
    assert_samples(read_default("a.tif", &file), &[1.0, HOLE, 3.0, 4.0]);
    for heights in (0..file.len()).filter_map(|len| read_default("a.tif", &file[..len]).ok()) {
        assert!(heights.samples[1].is_nan(), "a truncated file lost its mask");
    }
}

#[test]
fn sidecar_files_add_a_mask_and_metadata() {
    let heights = TiffImage::from_floats([3, 1], &[1.0, 2.0, 3.0]).encode();
    let mask = TiffImage::new([3, 1], &[8], BLACK_IS_ZERO, &[&[0, 255, 255]]).encode();
    let xml = br#"<PAMDataset><PAMRasterBand band="1">
        <NoDataValue>2.00000000000000E+00</NoDataValue><Scale>10</Scale>
        </PAMRasterBand></PAMDataset>"#;
    let files = [("a.tif", &heights[..]), ("a.tif.msk", &mask), ("a.tif.aux.xml", xml)];
    assert_samples(read_files(&files, &HeightOptions::default()), &[HOLE, HOLE, 30.0]);
}

#[test]
fn the_netcdf_fill_value_is_a_hole_with_any_range() {
    let file = TiffImage::from_floats([2, 1], &[9.969_21e36, 1.0]).encode();
    for (range, height) in [("0:1", 1.0), ("0:0.001", 0.001), ("0:1000", 1000.0)] {
        assert_samples(read_with("a.tif", &file, &with_range(range)), &[HOLE, height]);
    }
}

#[test]
fn north_is_at_the_top_and_east_at_the_right() {
    let image = TiffImage::from_floats([2, 2], &[1.0, 2.0, 3.0, 4.0]);
    // East per column and per row, then north per column and per row.
    for ([a, b, c, d], expected) in [
        ([1.0, 0.0, 0.0, -1.0], [1.0, 2.0, 3.0, 4.0]),
        ([1.0, 0.0, 0.0, 1.0], [3.0, 4.0, 1.0, 2.0]),
        ([-1.0, 0.1, -0.1, -1.0], [2.0, 1.0, 4.0, 3.0]),
        ([0.0, 1.0, 1.0, 0.0], [2.0, 4.0, 1.0, 3.0]),
    ] {
        let matrix = [[a, b, 0.0, 10.0], [c, d, 0.0, 10.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        let file = image.clone().with_doubles(Tag::ModelTransformationTag, matrix.as_flattened());
        assert_samples(read_default("a.tif", &file.encode()), &expected);
    }
    let bottom_up = image.with_shorts(Tag::Orientation, &[4]).encode();
    assert_samples(read_default("a.tif", &bottom_up), &[3.0, 4.0, 1.0, 2.0]);
}

#[test]
fn one_of_several_bands_must_be_chosen() {
    let image = TiffImage::new([2, 1], &[8; 3], BLACK_IS_ZERO, &[&[1, 2, 255, 3, 4, 0]]);
    let file = image.with_shorts(Tag::ExtraSamples, &[0, 2]).encode();
    assert_matches!(read_default("a.tif", &file), Err(Error::AmbiguousChannel { .. }));
    assert_samples(read_with("a.tif", &file, &with_channel("2")), &[2.0, HOLE]);
    assert_matches!(
        read_with("a.tif", &file, &with_channel("4")),
        Err(Error::ChannelNotFound { .. })
    );
}

#[test]
fn sparse_lzw_tiles_give_the_heights_as_stored() {
    let mut lzw = weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let flat_tile = lzw.encode(&[7; 16 * 16]).unwrap();
    let image = TiffImage::new([19, 16], &[8], WHITE_IS_ZERO, &[&[], &flat_tile])
        .with_shorts(Tag::TileWidth, &[16])
        .with_shorts(Tag::TileLength, &[16])
        .with_shorts(Tag::Compression, &[5]);
    let expected = [&[0.0; 16][..], &[7.0; 3]].concat().repeat(16);
    assert_samples(read_default("a.tif", &image.encode()), &expected);
}

/// A 3x2 image whose sample 4 is invalid, and its LERC blob.
fn build_lerc_image() -> (TiffImage, Vec<u8>) {
    let samples = [1.5, 2.0, 3.0, 4.0, 0.0, 600.25];
    let mut mask = lerc::bitmask::BitMask::all_valid(6);
    mask.set_invalid(4);
    let blob = lerc::encode_slice_masked(3, 2, &samples, &mask, lerc::Precision::Lossless).unwrap();
    (TiffImage::from_floats([3, 2], &samples).with_shorts(Tag::Compression, &[34887]), blob)
}

const LERC_HEIGHTS: [f32; 6] = [1.5, 2.0, 3.0, 4.0, HOLE, 600.25];

#[test]
fn lerc_reads_alone_and_under_deflate() {
    let (image, blob) = build_lerc_image();
    let mut deflated = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    deflated.write_all(&blob).unwrap();
    for (method, chunk) in [(0, blob.clone()), (1, deflated.finish().unwrap())] {
        let file =
            image.clone().with_shorts(LERC_PARAMETERS, &[4, method]).with_chunk(chunk).encode();
        assert_samples(read_default("a.tif", &file), &LERC_HEIGHTS);
    }
    let wider = image.with_shorts(Tag::ImageWidth, &[4]).with_chunk(blob).encode();
    assert_matches!(read_default("a.tif", &wider), Err(Error::InvalidData { format: "LERC", .. }));
}

#[test]
fn lerc_in_a_big_endian_file_holds_swapped_samples() {
    let blob = lerc::encode_slice(1, 1, &[560u16.swap_bytes()], lerc::Precision::Lossless).unwrap();
    // The `tiff` crate writes only the machine's byte order. These are SHORT tags with their values.
    let entries = [
        (256, 1),
        (257, 1),
        (258, 16),
        (259, 34887),
        (262, 1),
        (273, 98),
        (279, blob.len() as u16),
    ];
    let mut words = vec![0x4d4d, 42, 0, 8, entries.len() as u16];
    words.extend(entries.into_iter().flat_map(|(tag, value)| [tag, 3, 0, 1, value, 0]));
    words.extend([0, 0]);
    let file: Vec<_> = words.into_iter().flat_map(u16::to_be_bytes).chain(blob).collect();
    assert_samples(read_default("a.tif", &file), &[560.0]);
}

#[cfg(feature = "zstd")]
#[test]
fn zstd_reads_alone_and_over_lerc() {
    let strip = zstd::encode_all(&[1u8, 2, 3][..], 0).unwrap();
    let image = TiffImage::new([3, 1], &[8], BLACK_IS_ZERO, &[&strip])
        .with_shorts(Tag::Compression, &[50000]);
    assert_samples(read_default("a.tif", &image.encode()), &[1.0, 2.0, 3.0]);

    let (image, blob) = build_lerc_image();
    let chunk = zstd::encode_all(&blob[..], 0).unwrap();
    let file = image.with_shorts(LERC_PARAMETERS, &[4, 2]).with_chunk(chunk).encode();
    assert_samples(read_default("a.tif", &file), &LERC_HEIGHTS);
}
