//! Time and memory per sample, across sizes, aspect ratios and extremes of content.
//!
//! The terrain is procedural, so the profiles were not fitted to it.

use anyhow::Result;
use mipwave_heightmap::{Extent, FileInfo, Format, Heights, Limits, MipLevel, encode};
use peers::{Figures, measure_peak_heap, measure_seconds};

const SIZES: [(u32, u32); 11] = [
    (16, 16),
    (65, 65),
    (257, 257),
    (1024, 1024),
    (1025, 1025),
    (1021, 1027),
    (3241, 3241),
    (8193, 8193),
    (16385, 16385),
    (65536, 9),
    (9, 65536),
];

/// Larger maps mirror a tile of this size, so that they are as rough as the small ones.
const TILE_DIMENSION: u32 = 1024;

type HeightFunction<'a> = &'a dyn Fn(u32, u32) -> f32;

pub fn report() -> Result<()> {
    let columns = [
        ("encode M/s", 1),
        ("B/sample", 2),
        ("peak with the f32 map / that map", 2),
        ("decode M/s", 0),
        ("B/sample", 3),
    ];
    let mut figures = Figures::new("Scaling", columns);
    let mut add_map = |name: &str, format: Format, (width, height), get_height: HeightFunction| {
        let extent = Extent::new(width, height);
        let samples =
            (0..width * height).map(|index| get_height(index % width, index / width)).collect();
        figures.add_row(
            &format!("{name} at {extent}, {format}"),
            measure_costs(extent, samples, format)?,
        );
        anyhow::Ok(())
    };
    let tile: Vec<f32> = (0..TILE_DIMENSION * TILE_DIMENSION)
        .map(|index| sample_terrain(index % TILE_DIMENSION, index / TILE_DIMENSION))
        .collect();
    let period = 2 * TILE_DIMENSION;
    let mirror = |position: u32| (position % period).min(period - 1 - position % period);
    let terrain = |x, y| tile[(mirror(y) * TILE_DIMENSION + mirror(x)) as usize];
    for size in SIZES {
        add_map("terrain", Format::Dense8, size, &terrain)?;
    }
    for format in [Format::Dense4, Format::Dense2, Format::Classic] {
        add_map("terrain", format, (1024, 1024), &terrain)?;
        add_map("terrain", format, (3241, 3241), &terrain)?;
    }
    let terrain_or_hole = |is_hole: bool, x, y| if is_hole { f32::NAN } else { terrain(x, y) };
    for format in [Format::Dense8, Format::Dense2] {
        let mut add_map =
            |name, get_height: HeightFunction| add_map(name, format, (1024, 1024), get_height);
        add_map("noise", &|x, y| 1000.0 * sample_noise(x, y))?;
        add_map("flat", &|_, _| 12.5)?;
        add_map("a coast of holes", &|x, y| {
            terrain_or_hole(terrain(x, y) < terrain(512, 512), x, y)
        })?;
        add_map("1% stray holes", &|x, y| terrain_or_hole(sample_noise(y, x) < 0.01, x, y))?;
    }
    figures.print();
    Ok(())
}

/// Encodes to a file with mips, and decodes mip 0 of that file over the samples.
fn measure_costs(extent: Extent, mut samples: Vec<f32>, format: Format) -> Result<[f64; 5]> {
    let count = samples.len() as f64;
    let source = Heights::new(extent, samples.as_slice())?;
    let round_count = (3e7 / count).clamp(1.0, 8.0) as usize;
    let mut encoded = None;
    let to_file = || encode(source, &format.into()).map(|map| map.to_bytes());
    let [encoding] =
        measure_seconds(round_count, [&mut || encoded = Some(measure_peak_heap(to_file))]);
    let (file, encoder_bytes) = encoded.expect("`round_count` is at least 1");
    let file = file?;

    let mut decode = || {
        FileInfo::parse(&file, &Limits::default())?.decode_into(&file, MipLevel::FULL, &mut samples)
    };
    let (decoded, decoder_bytes) = measure_peak_heap(&mut decode);
    decoded?;
    let [decoding] = measure_seconds(2 * round_count, [&mut || _ = decode()]);
    Ok([
        count / 1e6 / encoding,
        encoder_bytes as f64 / count,
        1.0 + encoder_bytes as f64 / count / 4.0,
        count / 1e6 / decoding,
        decoder_bytes as f64 / count,
    ])
}

/// Ridged fractal noise, with detail down to single samples.
fn sample_terrain(x: u32, y: u32) -> f32 {
    let ridges = |octave: u32| {
        let cell_size = 1 << octave;
        let interpolate = |position: u32, get_node: &dyn Fn(u32) -> f32| {
            let fraction = (position % cell_size) as f32 / cell_size as f32;
            let near = get_node(position / cell_size);
            let far = get_node(position / cell_size + 1);
            near + (far - near) * fraction * fraction * (3.0 - 2.0 * fraction)
        };
        let smooth = interpolate(y, &|row| {
            interpolate(x, &|column| sample_noise(column, row + (octave << 12)))
        });
        0.1 * 2.7f32.powi(octave as i32) * (smooth - 0.5).abs()
    };
    (0..10).map(ridges).sum()
}

/// White noise in 0..1.
fn sample_noise(x: u32, y: u32) -> f32 {
    let mix = |bits: u32| (bits ^ bits >> 16).wrapping_mul(0x9e37_79b9);
    (mix(mix(mix(y << 16 ^ x))) >> 8) as f32 / (1 << 24) as f32
}
