//! What a texture means survives every output format and mip, as a GPU samples it.

use mipwave::texture::{
    Capabilities, Channels, Compression, Cutoff, Decoder, Description, Extent, Format, Goal, Image,
    Kind, MipLevel, Quality, Settings, Target, encode, mip_chain,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Rgba = [u8; 4];

/// The error of a constant channel in the formats with color endpoints: half the interval of a 5-bit endpoint.
const ENDPOINT_TOLERANCE: u8 = 4;

/// A smooth pattern with noise: a function of (x, y, channel) with values from -1 to 1.
#[derive(Clone, Copy, Debug)]
struct Pattern {
    frequency: f32,
    noise: f32,
    seed: u32,
}

impl Pattern {
    fn sample(self, x: u32, y: u32, channel: u32) -> f32 {
        let hash = (self.seed ^ (x + 997 * y + 99_991 * channel)).wrapping_mul(0x9e37_79b9);
        let noise = ((hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b) >> 16) as f32 / 32767.5 - 1.0;
        let phase = (self.seed % 7 + channel) as f32;
        let wave = (x as f32 * self.frequency + phase).sin() * (y as f32 * self.frequency).cos();
        wave * (1.0 - self.noise) + noise * self.noise
    }
}

fn any_pattern() -> impl Strategy<Value = Pattern> {
    (0.02..1.5_f32, 0.0..0.6_f32, any::<u32>()).prop_map(|(frequency, noise, seed)| Pattern {
        frequency,
        noise,
        seed,
    })
}

/// Both sizes that are whole blocks and sizes that are not.
fn any_extent() -> impl Strategy<Value = Extent> {
    let dimension = || prop_oneof![1..100_u32, Just(32), Just(64)];
    (dimension(), dimension()).prop_map(|(width, height)| Extent::new(width, height))
}

fn any_goal() -> impl Strategy<Value = Goal> {
    let quality = (30..=100_u8).prop_map(|quality| Goal::Quality(Quality::new(quality).unwrap()));
    prop_oneof![2 => Just(Goal::default()), 2 => quality, 1 => Just(Goal::Lossless)]
}

fn to_unorm8(signed: f32) -> u8 {
    (signed * 127.5 + 127.5).round() as u8
}

fn generate_image(extent: Extent, texel_at: impl Fn(u32, u32) -> Rgba) -> Image<'static> {
    let texel = |index| texel_at(index % extent.width, index / extent.width);
    let texels: Vec<u8> = (0..extent.area() as u32).flat_map(texel).collect();
    Image::new(extent, Channels::Rgba, texels).unwrap()
}

/// An encoded texture with the uncompressed mips that it stands for.
struct Case {
    file: Vec<u8>,
    reference_mips: Vec<Image<'static>>,
}

impl Case {
    fn new(image: Image<'static>, description: Description, goal: Goal) -> Self {
        let settings = Settings { description, goal, ..Settings::default() };
        let file = encode(&image, &settings).unwrap().bytes;
        let mut reference_mips = mip_chain(&image, &description);
        reference_mips.insert(0, image);
        Self { file, reference_mips }
    }

    /// The formats that some device gets by default, with some mip as the largest.
    fn selected_formats(&self) -> Vec<Format> {
        let texture = Decoder::new(&self.file).unwrap().texture().clone();
        let [etc2, astc] = [Compression::Etc2, Compression::Astc]
            .map(|family| Capabilities::UNCOMPRESSED.with(family, true));
        let is_selected = |format: &Format| {
            texture.extent().mip_levels().any(|level| {
                [Capabilities::UNCOMPRESSED, Capabilities::BC, etc2, astc]
                    .into_iter()
                    .any(|device| texture.select_format(level, device).to_linear() == *format)
            })
        };
        Format::texture_formats().filter(is_selected).collect()
    }

    /// Every texel of every mip: its level, its reference value and what a GPU samples.
    fn sample(&self, format: Format) -> Vec<(MipLevel, Rgba, Rgba)> {
        let mut decoder = Decoder::new(&self.file).unwrap();
        let mut texels = Vec::new();
        while let Some(level) = decoder.next_level() {
            let reference = &self.reference_mips[level.index()];
            let mut bytes = vec![0; format.image_bytes(reference.extent())];
            decoder.decode_mip(&self.file, level, Target::new(&mut bytes, format)).unwrap();
            let sampled = mipwave_blocks::decode(format, reference.extent(), &bytes).unwrap();
            let pairs = reference.to_rgba().into_owned().into_iter().zip(sampled);
            texels.extend(pairs.map(|(expected, actual)| (level, expected, actual)));
        }
        texels
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_texel_stays_on_its_side_of_the_cutoff(
        (extent, pattern, goal) in (any_extent(), any_pattern(), any_goal()),
        threshold in 0.05..0.95_f32,
        edge_sharpness in prop_oneof![Just(1.0_f32), Just(4.0), Just(1000.0)],
    ) {
        let image = generate_image(extent, |x, y| {
            [0, 1, 2, 3].map(|channel| {
                let gain = if channel == 3 { edge_sharpness } else { 1.0 };
                to_unorm8(pattern.sample(x, y, channel) * gain)
            })
        });
        let cutoff = Cutoff::new(threshold).unwrap();
        let case = Case::new(image, Description { cutoff: Some(cutoff), ..Description::default() }, goal);
        let formats_with_alpha = Format::texture_formats().filter(|format| format.channel_count() == 4);
        for format in formats_with_alpha.chain(case.selected_formats()) {
            for (level, [.., expected], [.., actual]) in case.sample(format) {
                prop_assert_eq!(
                    actual >= cutoff.to_u8(),
                    expected >= cutoff.to_u8(),
                    "alpha {} became {} in {} of {}", expected, actual, level, format
                );
            }
        }
    }

    #[test]
    fn constant_channels_stay_constant(
        (extent, pattern, goal) in (any_extent(), any_pattern(), any_goal()),
        constant_channel in 0..3_usize,
        value in prop_oneof![any::<u8>(), Just(0), Just(255)],
    ) {
        let image = generate_image(extent, |x, y| {
            let mut texel = [0, 1, 2].map(|channel| to_unorm8(pattern.sample(x, y, channel)));
            texel[constant_channel] = value;
            [texel[0], texel[1], texel[2], 255]
        });
        let case = Case::new(image, Description { kind: Kind::Data, ..Description::default() }, goal);
        // ETC2 cannot hold a constant channel, so it must not be selected for several data channels.
        let formats = Format::texture_formats().filter(|format| !matches!(format, Format::Etc2 | Format::Etc2Rgba));
        for format in formats.chain(case.selected_formats()).filter(|format| format.channel_count() > constant_channel) {
            let shares_endpoints = format.is_compressed() && format.channel_count() == 4;
            let tolerance = if shares_endpoints { ENDPOINT_TOLERANCE } else { 0 };
            for (level, _, actual) in case.sample(format) {
                prop_assert!(
                    actual[constant_channel].abs_diff(value) <= tolerance && actual[3] == 255,
                    "{} became {:?} in {} of {}", value, actual, level, format
                );
            }
        }
    }

    #[test]
    fn gray_data_fills_the_channels_that_a_shader_reads(
        (extent, pattern, goal) in (any_extent(), any_pattern(), any_goal()),
    ) {
        let image = generate_image(extent, |x, y| {
            let gray = to_unorm8(pattern.sample(x, y, 0));
            [gray, gray, gray, 255]
        });
        let description = Description { kind: Kind::Data, samples_rgb: true, ..Description::default() };
        let case = Case::new(image, description, goal);
        for format in case.selected_formats() {
            for (level, _, [r, g, b, _]) in case.sample(format) {
                // ETC2's planar mode has a finer G than R and B.
                let tolerance = if format == Format::Etc2 { ENDPOINT_TOLERANCE } else { 0 };
                prop_assert!(r.abs_diff(g) <= tolerance && r == b, "{:?} in {} of {}", [r, g, b], level, format);
            }
        }
    }

    #[test]
    fn normals_keep_the_sign_of_z(
        (extent, pattern, goal) in (any_extent(), any_pattern(), any_goal()),
        is_object_space in any::<bool>(),
    ) {
        // Tangent-space normals stay within 60 degrees of +Z. Object-space ones turn right round.
        let image = generate_image(extent, |x, y| {
            let turn = if is_object_space { 3.0 - 0.1 * x as f32 } else { 0.0 };
            let (sin_tilt, z) = (turn + 0.5 * pattern.sample(x, y, 0)).sin_cos();
            let (sin_azimuth, cos_azimuth) = pattern.sample(x, y, 1).sin_cos();
            [sin_tilt * cos_azimuth, sin_tilt * sin_azimuth, z, 1.0].map(to_unorm8)
        });
        let case = Case::new(image, Description { kind: Kind::Normal, ..Description::default() }, goal);
        for format in case.selected_formats() {
            prop_assert!(!is_object_space || format.channel_count() > 2, "{} drops Z", format);
            let texels = case.sample(format).into_iter().zip(case.sample(Format::Rgba8));
            for ((level, [_, _, expected, _], [x, y, z, _]), (_, _, [_, _, uncompressed, _])) in texels {
                let keeps_sign = match format.channel_count() {
                    // A shader reconstructs Z as `sqrt(1 - x * x - y * y)`.
                    2 => (f32::from(x) - 127.5).hypot(f32::from(y) - 127.5) <= 127.5 && expected >= 128,
                    // A block format may move a decoded Z that is within its error of zero either way.
                    _ if format.is_compressed() && (96..160).contains(&uncompressed) => (uncompressed >= 128) == (expected >= 128),
                    _ => (z >= 128) == (expected >= 128),
                };
                prop_assert!(keeps_sign, "Z {} became {} and then {:?} in {} of {}", expected, uncompressed, [x, y, z], level, format);
            }
        }
    }
}
