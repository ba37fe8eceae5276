//! Maps that are read a rectangle at a time: large files and mosaics.

use std::path::PathBuf;

use mipwave_io::{FileError, HeightOptions, HeightRaster, Heights, MapPosition, RasterOptions};
use tiff::tags::Tag;

use crate::support::*;

/// Opens `files` without loading any whole, and reads them in two halves.
fn read_raster(
    files: &[(&str, Vec<u8>)],
    options: &HeightOptions,
) -> Result<(Heights, HeightRaster), FileError> {
    let directory = tempfile::tempdir().unwrap();
    let write = |(name, bytes): &(&str, Vec<u8>)| {
        std::fs::write(directory.path().join(name), bytes).unwrap();
        directory.path().join(name)
    };
    let paths: Vec<PathBuf> = files.iter().map(write).collect();
    let paths: Vec<_> = paths.iter().map(PathBuf::as_path).collect();
    let raster_options =
        RasterOptions { temp_directory: directory.path().into(), max_loaded_samples: 0 };
    let mut raster = HeightRaster::open(&paths, options, &raster_options)?;
    let extent = raster.extent();
    let mut samples = vec![0.0; extent.area() as usize];
    raster.read_rect([0, 0], extent.width, &mut samples).unwrap();
    let mut last_column = vec![0.0; extent.height as usize];
    raster.read_rect([extent.width - 1, 0], 1, &mut last_column).unwrap();
    assert_eq!(last_column[last_column.len() - 1].to_bits(), samples[samples.len() - 1].to_bits());
    assert_eq!(std::fs::read_dir(&directory).unwrap().count(), files.len());
    Ok((Heights::new(extent, samples).unwrap(), raster))
}

fn create_hgt(samples: [i16; 9]) -> Vec<u8> {
    samples.map(i16::to_be_bytes).concat()
}

/// A 2x2 GeoTIFF of 10 m pixels in UTM zone `zone`, with its northwest corner at `east`, `north`.
fn create_geotiff([east, north]: [f64; 2], zone: u16, samples: [f32; 4]) -> TiffImage {
    TiffImage::from_floats([2, 2], &samples)
        .with_doubles(Tag::ModelPixelScaleTag, &[10.0, 10.0, 0.0])
        .with_doubles(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, east, north, 0.0])
        .with_shorts(
            Tag::GeoKeyDirectoryTag,
            &[1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32600 + zone],
        )
}

#[test]
fn a_raw_file_is_converted_as_it_is_read() {
    let file = [0u16, 65535, 7, 13107, 0, 0].map(u16::to_le_bytes).concat();
    let options = HeightOptions { nodata: Some(7.0), ..with_range("-10:40") };
    let (heights, raster) = read_raster(&[("a_3x2.r16", file)], &options).unwrap();
    assert_samples(Ok(heights), &[-10.0, 40.0, HOLE, 0.0, -10.0, -10.0]);
    assert_eq!((raster.position(), raster.is_normalized()), (None, false));

    let file = [0.0f32, 0.5, 1.0, 0.25].map(f32::to_le_bytes).concat();
    assert!(read_raster(&[("a.r32", file)], &HeightOptions::default()).unwrap().1.is_normalized());
}

#[test]
fn a_large_tiff_is_flipped_scaled_and_masked_like_a_small_one() {
    let image = TiffImage::from_floats([3, 2], &[1.0, 2.0, 3.0, 4.0, -9.0, 6.0])
        .with_text(Tag::GdalNodata, "-9")
        .with_shorts(Tag::Orientation, &[3]);
    let mask = TiffImage::new([3, 2], &[8], 4, &[&[0, 0, 1, 1, 1, 1]])
        .with_shorts(Tag::NewSubfileType, &[4]);
    let file = encode_tiff(&[&image, &mask]);
    let expected = [12.0, HOLE, 8.0, 6.0, HOLE, HOLE];
    assert_samples(read_with("a.tif", &file, &with_range("0:2")), &expected);
    assert_samples(Ok(read_raster(&[("a.tif", file)], &with_range("0:2")).unwrap().0), &expected);
}

#[test]
fn hgt_files_share_their_edges_and_leave_gaps_as_holes() {
    let files = [
        ("S01E000.hgt", create_hgt([-32768, 21, 22, 23, 24, 25, 26, 27, 28])),
        ("n00w001.hgt", create_hgt([1, 2, 3, 4, 5, 6, 7, 8, 9])),
    ];
    let (heights, raster) = read_raster(&files, &HeightOptions::default()).unwrap();
    let expected = [
        [1.0, 2.0, 3.0, HOLE, HOLE],
        [4.0, 5.0, 6.0, HOLE, HOLE],
        [7.0, 8.0, 9.0, 21.0, 22.0],
        [HOLE, HOLE, 23.0, 24.0, 25.0],
        [HOLE, HOLE, 26.0, 27.0, 28.0],
    ];
    assert_samples(Ok(heights), expected.as_flattened());
    // At the equator, a degree is 111,319 m of longitude and 110,574 m of latitude.
    let expected = MapPosition { origin: [-111_319.0, -110_574.0], spacing: [55_659.5, 55_287.0] };
    assert_eq!(raster.position(), Some(expected));
}

#[test]
fn geotiffs_abut_in_any_order() {
    let mut files = [
        ("east.tif", create_geotiff([520.0, 9000.0], 33, [5.0, 6.0, 7.0, 8.0]).encode()),
        ("west.tif", create_geotiff([500.0, 9000.0], 33, [1.0, 2.0, 3.0, 4.0]).encode()),
    ];
    for _ in 0..2 {
        let (heights, raster) = read_raster(&files, &HeightOptions::default()).unwrap();
        assert_samples(Ok(heights), &[1.0, 2.0, 5.0, 6.0, 3.0, 4.0, 7.0, 8.0]);
        assert_eq!(
            raster.position(),
            Some(MapPosition { origin: [505.0, -8995.0], spacing: [10.0; 2] })
        );
        files.reverse();
    }
}

#[test]
fn files_that_form_no_mosaic_are_refused_by_name() {
    let create = |east, zone| create_geotiff([east, 9000.0], zone, [5.0; 4]);
    let wide_pixels = create(520.0, 33).with_doubles(Tag::ModelPixelScaleTag, &[12.0, 10.0, 0.0]);
    for (second, cause) in [
        (create(520.0, 34), "coordinate system differs"),
        (create(523.0, 33), "grid alignment differs"),
        (wide_pixels, "sample spacing differs"),
        (create(700_500.0, 33), "70002x2 is too large"),
        (TiffImage::from_floats([2, 2], &[5.0; 4]), "has no position"),
    ] {
        let files = [("a.tif", create(500.0, 33).encode()), ("b.tif", second.encode())];
        let error = read_raster(&files, &HeightOptions::default()).err().unwrap();
        assert!(error.path.ends_with("b.tif") && error.to_string().contains(cause), "{error}");
    }
}
