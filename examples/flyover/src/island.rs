//! Makes the island's files: one world, and a texture for each layer of its ground.

use std::path::Path;

use anyhow::{Result, ensure};
use fastnoise_lite::{FastNoiseLite, FractalType};
use mipwave::Extent;
use mipwave::stream::Source;
use mipwave::texture::{self, Channels, Effort, Image, Settings};
use mipwave::world::{self, Heights, Placement};
use rayon::prelude::*;

const SIDE: u32 = 2049;
const SPACING: f32 = 2.0;
const WORLD_METERS: f32 = (SIDE - 1) as f32 * SPACING;
const MAX_ERROR_METERS: f64 = 0.02;

/// The darkest and the lightest sRGB color of sand, grass, rock and snow.
const LAYER_COLORS: [[[f32; 3]; 2]; 4] = [
    [[185.0, 168.0, 128.0], [220.0, 202.0, 162.0]],
    [[52.0, 86.0, 34.0], [128.0, 146.0, 64.0]],
    [[82.0, 76.0, 72.0], [160.0, 150.0, 138.0]],
    [[220.0, 226.0, 236.0], [246.0, 247.0, 250.0]],
];

pub struct Island {
    /// A `.mwh` file with wavelet storage.
    pub world: Source,
    pub layer_side: u32,
    /// A `.mwt` file for each layer.
    pub layers: Vec<Source>,
}

impl Island {
    /// Generates the layers, and the world too unless `world_path` names one.
    pub fn generate(world_path: Option<&Path>, layer_side: usize) -> Result<Self> {
        ensure!(
            [128, 256, 512, 1024].contains(&layer_side),
            "layers cannot be {layer_side} a side"
        );
        let layer_side = layer_side as u32;
        let world = match world_path {
            Some(path) => Source::file(path),
            None => Source::bytes(generate_world()?),
        };
        let layers = (0..LAYER_COLORS.len())
            .map(|layer| Ok(Source::bytes(generate_layer(layer, layer_side)?)));
        Ok(Self { world, layer_side, layers: layers.collect::<Result<_>>()? })
    }
}

fn create_noise(
    seed: i32,
    period: f32,
    fractal: FractalType,
    octaves: i32,
    gain: f32,
) -> FastNoiseLite {
    let mut noise = FastNoiseLite::with_seed(seed);
    noise.set_frequency(Some(1.0 / period));
    noise.set_fractal_type(Some(fractal));
    noise.set_fractal_octaves(Some(octaves));
    noise.set_fractal_gain(Some(gain));
    noise
}

fn generate_world() -> Result<Vec<u8>> {
    let mut ridges = create_noise(11, 2300.0, FractalType::Ridged, 9, 0.5);
    ridges.set_fractal_weighted_strength(Some(0.25));
    let hills = create_noise(5, 1300.0, FractalType::FBm, 6, 0.47);
    let get_height = |index: u32| {
        let [x, z] = [index % SIDE, index / SIDE].map(|sample| sample as f32 * SPACING);
        let hills = hills.get_noise_2d(x, z);
        let radius = (2.0 * x / WORLD_METERS - 1.0).hypot(2.0 * z / WORLD_METERS - 1.0);
        let inland = 0.8 - radius + 0.22 * hills;
        let ridges = (0.5 + 0.55 * ridges.get_noise_2d(x + 90.0 * hills, z)).max(0.0);
        let mountains = 470.0 * smoothstep(0.0, 0.55, inland) * ridges.powf(1.6);
        170.0 * inland.min(0.25) + mountains - 60.0 * smoothstep(0.9, 1.0, radius)
    };
    let samples: Vec<f32> = (0..SIDE * SIDE).into_par_iter().map(get_height).collect();
    let placement = Placement { spacing: [SPACING.into(); 2], ..Placement::default() };
    let options = world::Options { placement, ..world::Options::new(MAX_ERROR_METERS) };
    Ok(world::encode(Heights::new(Extent::new(SIDE, SIDE), samples)?, &options)?)
}

fn generate_layer(layer: usize, side: u32) -> Result<Vec<u8>> {
    let noise = create_noise(layer as i32, side as f32 / 5.0, FractalType::FBm, 6, 0.75);
    let [dark, light] = LAYER_COLORS[layer];
    let get_texel = |index: u32| {
        let weight = 0.5 + noise.get_noise_2d((index % side) as f32, (index / side) as f32);
        [0, 1, 2].map(|channel| (dark[channel] + (light[channel] - dark[channel]) * weight) as u8)
    };
    let texels: Vec<u8> = (0..side * side).flat_map(get_texel).collect();
    let image = Image::new(Extent::new(side, side), Channels::Rgb, texels)?;
    Ok(texture::encode(&image, &Settings { effort: Effort::Fast, ..Settings::default() })?.bytes)
}

fn smoothstep(start: f32, end: f32, value: f32) -> f32 {
    let fraction = ((value - start) / (end - start)).clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}
