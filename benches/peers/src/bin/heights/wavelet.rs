//! Wavelet storage against SZ3 and LERC with Zstandard, at the same error bound.

use std::hint::black_box;

use anyhow::{Result, ensure};
use lerc::Precision;
use lerc::bitmask::BitMask;
use mipwave_heightmap::ErrorStats;
use mipwave_types::{Heights, MipLevel};
use mipwave_world::{Limits, Options, WorldInfo};
use peers::{Figures, Heightmap, measure_seconds};
use sz3::{CompressionAlgorithm, Config, DimensionedData, ErrorBound};

const ROUND_COUNT: usize = 9;
/// GDAL's default for `LERC_ZSTD`.
const ZSTD_LEVEL: i32 = 9;

const COLUMNS: [(&str, usize); 9] = [
    ("bits a sample", 2),
    ("of SZ3", 3),
    ("of LERC + zstd", 3),
    ("decode M/s", 0),
    ("x SZ3", 1),
    ("x LERC + zstd", 2),
    ("x LERC alone", 2),
    ("encode M/s", 0),
    ("encode x SZ3", 2),
];

pub fn report(maps: &[Heightmap]) -> Result<()> {
    let mut figures = Figures::new("Wavelet storage", COLUMNS);
    for map in maps {
        let has_whole_meters = map.heights.samples.iter().all(|height| height.fract() == 0.0);
        for bound in if has_whole_meters { [0.5, 2.0] } else { [0.01, 0.1] } {
            let name = format!("{}, {bound} m", map.name);
            figures.add_row(&name, compare_with_peers(map.heights.as_view(), bound)?);
        }
    }
    figures.print();
    Ok(())
}

fn compare_with_peers(source: Heights<&[f32]>, bound: f64) -> Result<[f64; COLUMNS.len()]> {
    let extent = source.extent;
    let encode = || mipwave_world::encode(source, &Options::new(bound));
    let file = encode()?;

    // SZ3 has no holes. Repeating the previous sample suits its predictors, and its mask is free.
    let mut previous = source.samples.iter().copied().find(|h| !h.is_nan()).unwrap_or(0.0);
    let fill_hole = |&height: &f32| {
        previous = if height.is_nan() { previous } else { height };
        previous
    };
    let filled: Vec<f32> = source.samples.iter().map(fill_hole).collect();
    let sz3_input = DimensionedData::build(&filled).dim(extent.height as usize)?.remainder_dim()?;
    let configure =
        |algorithm| Config::new(ErrorBound::Absolute(bound)).compression_algorithm(algorithm);
    let compress_sz3 = |algorithm| sz3::compress_with_config(&sz3_input, &configure(algorithm));
    // Sizes are compared with the best of SZ3's algorithms, and speeds with its default.
    let sz3_file = compress_sz3(CompressionAlgorithm::default())?;
    let mut sz3_bytes = sz3_file.len();
    for algorithm in
        [CompressionAlgorithm::interpolation(), CompressionAlgorithm::lorenzo_regression()]
    {
        sz3_bytes = sz3_bytes.min(compress_sz3(algorithm)?.len());
    }

    let mut mask = BitMask::all_valid(filled.len());
    let holes = source.samples.iter().enumerate().filter(|(_, height)| height.is_nan());
    holes.for_each(|(index, _)| mask.set_invalid(index));
    let tolerance = Precision::Tolerance(bound as f32);
    let lerc_blob =
        lerc::encode_slice_masked(extent.width, extent.height, &filled, &mask, tolerance)?;
    let lerc_file = zstd::bulk::compress(&lerc_blob, ZSTD_LEVEL)?;

    let [mut output, mut sz3_output, mut lerc_output, mut blob_output] =
        [(); 4].map(|()| filled.clone());
    let mut sz3_target =
        DimensionedData::build_mut(&mut sz3_output).dim(extent.height as usize)?.remainder_dim()?;
    let mut decompressor = zstd::bulk::Decompressor::new()?;
    let mut blob_buffer = Vec::with_capacity(lerc_blob.len());
    let [decoding, sz3_decoding, lerc_decoding, blob_decoding, encoding, sz3_encoding] =
        measure_seconds(
            ROUND_COUNT,
            [
                &mut || {
                    let info = WorldInfo::parse(&file, &Limits::default()).unwrap();
                    info.decode_into(&file, MipLevel::FULL, &mut output).unwrap();
                },
                &mut || _ = sz3::decompress_into_dimensioned(&*sz3_file, &mut sz3_target).unwrap(),
                &mut || {
                    decompressor.decompress_to_buffer(&lerc_file, &mut blob_buffer).unwrap();
                    lerc::decode_into(&blob_buffer, &mut lerc_output).unwrap();
                },
                &mut || _ = lerc::decode_into(&lerc_blob, &mut blob_output).unwrap(),
                &mut || drop(black_box(encode())),
                &mut || drop(black_box(compress_sz3(CompressionAlgorithm::default()))),
            ],
        );

    let error = ErrorStats::compare(source, Heights::new(extent, &output)?)?;
    ensure!(error.max <= bound && error.mismatched_holes == 0, "the bound is not met: {error:?}");
    let megasamples = extent.area() as f64 / 1e6;
    let bytes = file.len() as f64;
    Ok([
        8.0 * bytes / extent.area() as f64,
        bytes / sz3_bytes as f64,
        bytes / lerc_file.len() as f64,
        megasamples / decoding,
        sz3_decoding / decoding,
        lerc_decoding / decoding,
        blob_decoding / decoding,
        megasamples / encoding,
        sz3_encoding / encoding,
    ])
}
