//! Seeded test maps, and shared helpers.

use mipwave_heightmap::{
    ErrorStats, Extent, Format, Heightmap, Heights, MipFilter, MipLevel, Options, Rect,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub const DENSE_FORMATS: [Format; 3] = [Format::Dense8, Format::Dense4, Format::Dense2];

pub fn proptest_config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::with_cases(cases)
    }
}

/// Uncompressed heights.
#[derive(Clone)]
pub struct TestMap {
    pub extent: Extent,
    pub samples: Vec<f32>,
}

impl std::fmt::Debug for TestMap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} from {:?}", self.extent, &self.samples[..self.samples.len().min(16)])
    }
}

impl TestMap {
    pub fn from_fn(width: u32, height: u32, height_at: impl Fn(u32, u32) -> f32) -> Self {
        let extent = Extent::new(width, height);
        Self { extent, samples: points(extent.into()).map(|(x, y)| height_at(x, y)).collect() }
    }

    /// Hills of about 100 m, with 2 cm of noise.
    pub fn hills(width: u32, height: u32) -> Self {
        Self::from_fn(width, height, hill_height)
    }

    pub fn decode(map: &Heightmap, level: u8) -> Self {
        let extent = map.layout().level_extent(MipLevel(level)).unwrap();
        Self { extent, samples: map.decode(MipLevel(level)).unwrap() }
    }

    pub fn as_heights(&self) -> Heights<'_> {
        Heights::new(self.extent, &self.samples).unwrap()
    }

    pub fn get(&self, x: u32, y: u32) -> f32 {
        let Extent { width, height } = self.extent;
        self.samples[(y.min(height - 1) * width + x.min(width - 1)) as usize]
    }

    pub fn set(&mut self, x: u32, y: u32, height: f32) {
        self.samples[(y * self.extent.width + x) as usize] = height;
    }

    pub fn encode(&self, options: impl Into<Options>) -> Heightmap {
        mipwave_heightmap::encode(self.as_heights(), &options.into()).unwrap()
    }

    pub fn measure_error(&self, map: &Heightmap) -> ErrorStats {
        ErrorStats::measure(map, self.as_heights()).unwrap()
    }

    /// The same map, with its holes at 0 if `format` cannot have any.
    pub fn fill_holes_for(&self, format: Format) -> Self {
        let fill =
            |height: f32| if format == Format::Classic && height.is_nan() { 0.0 } else { height };
        Self::from_fn(self.extent.width, self.extent.height, |x, y| fill(self.get(x, y)))
    }
}

pub fn hill_height(x: u32, y: u32) -> f32 {
    let wave = |octave: i32| {
        let frequency = 1.9f32.powi(octave) / 40.0;
        let angle = octave as f32 * 2.4;
        let phase = (x as f32 * angle.cos() + y as f32 * angle.sin()) * frequency;
        60.0 * 0.36f32.powi(octave) * (phase + angle).sin()
    };
    200.0 + (0..7).map(wave).sum::<f32>() + 0.02 * noise(x, y, 0)
}

/// White noise from 0 to 1.
pub fn noise(x: u32, y: u32, seed: u32) -> f32 {
    let mix = |value: u32| (value ^ value >> 15).wrapping_mul(0x2c1b_3c6d).wrapping_add(0x9e37);
    (mix(mix(mix(mix(seed) ^ x) ^ y)) >> 8) as f32 / (1 << 24) as f32
}

pub fn points(rect: Rect) -> impl Iterator<Item = (u32, u32)> {
    (0..rect.height).flat_map(move |y| (0..rect.width).map(move |x| (rect.x + x, rect.y + y)))
}

/// The bits of each height, with one pattern for all NaNs.
pub fn to_bit_patterns(heights: &[f32]) -> Vec<u32> {
    heights.iter().map(|height| if height.is_nan() { u32::MAX } else { height.to_bits() }).collect()
}

pub fn options_with_filter(format: Format, filter: MipFilter) -> Options {
    Options { mip_filter: Some(filter), ..format.into() }
}

pub fn any_format() -> impl Strategy<Value = Format> {
    prop::sample::select(&Format::ALL[..])
}

pub fn any_filter() -> impl Strategy<Value = MipFilter> {
    prop::sample::select(&MipFilter::ALL[..])
}

/// Small maps of any scale and offset, with noise, lakes, outliers and holes.
pub fn any_map() -> impl Strategy<Value = TestMap> {
    let scale = prop::sample::select(&[1.0, 1.0, 1.0, -1e-3, 1e-6, 1e4, 1e-30, 1e-42, 2e33][..]);
    let offset = prop::sample::select(&[0.0, 0.0, -200.0, 3000.0, 1e7][..]);
    let probability = || prop::sample::select(&[0.0, 0.0, 0.01, 0.3, 0.95][..]);
    let features = (probability(), probability(), probability(), any::<bool>(), any::<u32>());
    (1..42u32, 1..42u32, scale, offset, features).prop_map(
        |(width, height, scale, offset, (roughness, outliers, holes, has_lake, seed))| {
            TestMap::from_fn(width, height, |x, y| {
                let terrain = hill_height(x + seed % 999, y) + 99.0 * roughness * noise(x, y, seed);
                match noise(y, x, !seed) {
                    random if random < holes => f32::NAN,
                    random if 1.0 - random < outliers / 10.0 => [-32768.0, 9e35][seed as usize % 2],
                    _ => (if has_lake { terrain.max(200.0) } else { terrain }) * scale + offset,
                }
            })
        },
    )
}
