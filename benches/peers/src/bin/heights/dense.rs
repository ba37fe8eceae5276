//! The dense formats against zfp: error, speed, random access and generation loss.

use std::hint::black_box;

use anyhow::Result;
use mipwave_heightmap::{Effort, ErrorStats, Format, Heightmap, MipFilter, Options};
use mipwave_types::{Heights, MipLevel};
use peers::{Figures, measure_seconds};

use crate::zfp::Zfp;

const ROUND_COUNT: usize = 7;
const QUERY_COUNT: usize = 100_000;
const GENERATION_COUNT: usize = 10;

const COLUMNS: [(&str, usize); 12] = [
    ("RMS m", 5),
    ("zfp RMS / ours", 2),
    ("zfp max / ours", 2),
    ("decode M/s", 0),
    ("x zfp", 1),
    ("encode M/s", 0),
    ("x zfp", 2),
    ("fast: x zfp", 2),
    ("fast: zfp RMS / ours", 2),
    ("best: zfp RMS / ours", 2),
    ("sample ns", 1),
    ("RMS after 10 generations", 3),
];

pub fn report(maps: &[peers::Heightmap]) -> Result<()> {
    for format in [Format::Dense8, Format::Dense4, Format::Dense2] {
        let mut figures = Figures::new(&format.to_string(), COLUMNS);
        for map in maps {
            figures.add_row(&map.name, compare_with_zfp(map.heights.as_view(), format)?);
        }
        figures.print();
    }
    Ok(())
}

pub fn measure_error(
    source: Heights<&[f32]>,
    format: Format,
    effort: Effort,
) -> Result<ErrorStats> {
    Ok(ErrorStats::measure(&encode_without_mips(source, format, effort)?, source)?)
}

fn encode_without_mips(
    source: Heights<&[f32]>,
    format: Format,
    effort: Effort,
) -> Result<Heightmap> {
    let options = Options { effort, mip_filter: Some(MipFilter::None), ..format.into() };
    Ok(mipwave_heightmap::encode(source, &options)?)
}

fn compare_with_zfp(source: Heights<&[f32]>, format: Format) -> Result<[f64; COLUMNS.len()]> {
    let extent = source.extent();
    let encode = |effort| encode_without_mips(source, format, effort);
    let map = encode(Effort::Normal)?;
    let zfp = Zfp::new(source, format.bits_per_sample());
    let mut output = source.samples.to_vec();
    let mut zfp_output = vec![1; output.len()];

    let [zfp_encoding, zfp_decoding, encoding, fast_encoding, decoding, querying] = measure_seconds(
        ROUND_COUNT,
        [
            &mut || zfp.encode(),
            &mut || zfp.decode(&mut zfp_output),
            &mut || drop(black_box(encode(Effort::Normal))),
            &mut || drop(black_box(encode(Effort::Fast))),
            &mut || map.decode_rect(MipLevel::FULL, extent.into(), &mut output).unwrap(),
            &mut || query_random_samples(&map),
        ],
    );

    let zfp_error = ErrorStats::compare(source, zfp.to_heights(&zfp_output)?.as_view())?;
    let error = ErrorStats::measure(&map, source)?;
    let mut generation = map;
    for _ in 0..GENERATION_COUNT {
        let decoded = Heights::new(extent, generation.decode(MipLevel::FULL)?)?;
        generation = encode_without_mips(decoded.as_view(), format, Effort::Normal)?;
    }
    let megasamples = extent.area() as f64 / 1e6;
    Ok([
        error.rms,
        zfp_error.rms / error.rms,
        zfp_error.max / error.max,
        megasamples / decoding,
        zfp_decoding / decoding,
        megasamples / encoding,
        zfp_encoding / encoding,
        zfp_encoding / fast_encoding,
        zfp_error.rms / measure_error(source, format, Effort::Fast)?.rms,
        zfp_error.rms / measure_error(source, format, Effort::Best)?.rms,
        querying / QUERY_COUNT as f64 * 1e9,
        ErrorStats::measure(&generation, source)?.rms / error.rms,
    ])
}

fn query_random_samples(map: &Heightmap) {
    let extent = map.extent();
    let scale = |bits: u64, dimension: u32| (((bits & 0xffff) * u64::from(dimension)) >> 16) as u32;
    let mut state = 1_u64;
    for _ in 0..QUERY_COUNT {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        black_box(map.sample(scale(state >> 48, extent.width), scale(state >> 32, extent.height)));
    }
}
