//! Images, settings and metrics that the tests share.

use mipwave::texture::{
    self, Alpha, Channels, Cutoff, Description, Effort, Goal, Image, Kind, Quality, Settings,
};
use mipwave::types::SquaredError;
use mipwave::{Extent, Limits, MipLevel};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub type Rgba = [u8; 4];

pub fn create_config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(cases)
    }
}

pub fn load_fixture(name: &str) -> Image<'static> {
    let path = format!("{}/fixtures/{name}.png", env!("CARGO_MANIFEST_DIR"));
    mipwave::io::read_image(&path, &Limits::default()).unwrap()
}

/// Each fixture's name and description.
pub fn list_fixtures() -> [(&'static str, Description); 5] {
    let color = Description::default();
    [
        ("bricks_albedo", Description { wrap: true, ..color }),
        ("bricks_normal", Description { kind: Kind::Normal, ..color }),
        ("bricks_roughness", Description { kind: Kind::Data, ..color }),
        ("foliage_cutout", Description { cutoff: Cutoff::new(0.5).ok(), ..color }),
        ("ui_panel", color),
    ]
}

pub fn generate_image<const N: usize>(
    width: u32,
    height: u32,
    texel: impl Fn(u32, u32) -> [u8; N],
) -> Image<'static> {
    let texels: Vec<u8> =
        (0..width * height).flat_map(|index| texel(index % width, index / width)).collect();
    Image::new(Extent::new(width, height), Channels::from_count(N as u8).unwrap(), texels).unwrap()
}

pub fn sample_noise(x: u32, y: u32, seed: u32) -> u32 {
    let mixed = (x.wrapping_mul(0x9e37_79b9) ^ y.wrapping_mul(0x85eb_ca6b) ^ seed)
        .wrapping_mul(0xc2b2_ae35);
    (mixed ^ mixed >> 15).wrapping_mul(0x27d4_eb2f) >> 8
}

pub fn create_settings(description: Description) -> Settings {
    Settings { description, ..Settings::default() }
}

pub fn quality_goal(quality: u8) -> Goal {
    Goal::Quality(Quality::new(quality).unwrap())
}

pub fn encode(image: &Image, settings: &Settings) -> Vec<u8> {
    texture::encode(image, settings).unwrap().bytes
}

/// Every mip from mip 0, each with a new decoder.
pub fn decode_each_mip(file: &[u8]) -> Vec<Image<'static>> {
    let count = texture::Decoder::new(file).unwrap().texture().header().level_count();
    (0..count).map(|level| texture::decode(file, MipLevel(level)).unwrap()).collect()
}

pub fn measure_psnr(expected: &Image, actual: &Image) -> f64 {
    assert_eq!(expected.texels().len(), actual.texels().len());
    SquaredError::measure(expected.texels(), actual.texels()).psnr()
}

/// `image` and its reference mips.
pub fn build_reference_chain(
    image: &Image<'static>,
    description: &Description,
) -> Vec<Image<'static>> {
    [vec![image.clone()], texture::mip_chain(image, description)].concat()
}

/// Noise, extremes, ramps or sparse spikes, in any layout and at edge-case sizes.
pub fn any_image() -> impl Strategy<Value = Image<'static>> {
    let size = prop_oneof![4 => (1..70u32, 1..70u32), 1 => (1..4u32, 400..700u32), 1 => (90..600u32, 1..6u32), 1 => (120..200u32, 90..140u32)];
    (size, 1..=4u8, 0..5u32, any::<u32>()).prop_map(|((width, height), channels, style, seed)| {
        let sample = |index: u32| {
            let channel = index % u32::from(channels);
            let texel = index / u32::from(channels);
            let x = texel % width;
            let y = texel / width;
            let seed = seed.wrapping_add(channel);
            (match style {
                0 => sample_noise(x, y, seed),
                1 => sample_noise(x, y, seed) % 2 * 255,
                2 => x * (channel + 1) + y * 2 + sample_noise(x, y, seed) % 6,
                3 => sample_noise(x / 9, y / 5, seed) % 3 * 255 / 2,
                _ => 40 + u32::from(sample_noise(x, y, seed).is_multiple_of(997)) * 200,
            }) as u8
        };
        let texels: Vec<u8> = (0..width * height * u32::from(channels)).map(sample).collect();
        Image::new(Extent::new(width, height), Channels::from_count(channels).unwrap(), texels)
            .unwrap()
    })
}

pub fn any_description() -> impl Strategy<Value = Description> {
    let kind = prop_oneof![2 => Just(Kind::Color), 1 => Just(Kind::Data), 1 => Just(Kind::Normal)];
    let alpha = prop_oneof![2 => Just(Alpha::Transparency), 1 => Just(Alpha::Data)];
    let cutoff = proptest::option::weighted(
        0.3,
        (0.01..1f32).prop_map(|fraction| Cutoff::new(fraction).unwrap()),
    );
    (kind, alpha, cutoff, any::<bool>()).prop_map(|(kind, alpha, cutoff, wrap)| Description {
        kind,
        samples_rgb: false,
        alpha,
        cutoff,
        wrap,
    })
}

pub fn any_settings() -> impl Strategy<Value = Settings> {
    let goal = prop_oneof![4 => (1..=100u8).prop_map(quality_goal), 1 => Just(Goal::Lossless), 1 => (1..6u8).prop_map(Goal::MaxError)];
    let effort = proptest::sample::select(&[Effort::Fast, Effort::Normal, Effort::Best]);
    (any_description(), goal, effort, proptest::option::weighted(0.2, 3..60u8)).prop_map(
        |(description, goal, effort, palette)| Settings {
            description,
            goal,
            effort,
            palette: palette.filter(|_| matches!(goal, Goal::Quality(_))),
            threshold: None,
        },
    )
}
