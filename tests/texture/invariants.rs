//! What lossy coding preserves exactly in every mip: alpha tests, constant channels, the sign of Z,
//! and a normal map's blue.

use mipwave::texture::{
    Capabilities, Cutoff, Description, Format, Image, Kind, Settings, Texture, decode_mip_chain,
    mip_chain,
};
use mipwave::{Limits, MipLevel};
use proptest::prelude::*;

use crate::images::*;

/// A 64x64 image of the normalized vectors that `get_vector` gives for coordinates in 0..1.
fn generate_normal_map(get_vector: impl Fn(f64, f64) -> [f64; 3]) -> Image<'static> {
    generate_image(64, 64, |x, y| {
        let vector = get_vector(f64::from(x) / 64.0, f64::from(y) / 64.0);
        let length = vector.iter().map(|component| component * component).sum::<f64>().sqrt();
        vector.map(|component| (component / length * 127.5 + 127.5).round() as u8)
    })
}

fn generate_bumps(steepness: f64) -> Image<'static> {
    generate_normal_map(|u, v| {
        [steepness * (u * 19.0).sin(), steepness * (v * 23.0 + u * 7.0).cos(), 1.0]
    })
}

/// The normals of a surface that faces in every direction.
fn generate_object_space_map(frequency: f64) -> Image<'static> {
    generate_normal_map(|u, v| [(u * frequency).sin(), 1.9 * v - 0.9, (u * frequency).cos()])
}

/// `image` with each texel replaced by the result of `map`, which also receives its coordinates.
fn map_texels<const N: usize>(
    image: &Image,
    map: impl Fn(u32, u32, Rgba) -> [u8; N],
) -> Image<'static> {
    let texels = image.to_rgba();
    let extent = image.extent();
    generate_image(extent.width, extent.height, |x, y| {
        map(x, y, texels[(y * extent.width + x) as usize])
    })
}

fn to_normal_settings(settings: Settings) -> Settings {
    Settings { description: Description { kind: Kind::Normal, ..settings.description }, ..settings }
}

/// Whether a normal map must keep its blue, and its GPU format.
fn encode_normal_map(image: &Image) -> (bool, Format) {
    let file = encode(image, &to_normal_settings(Settings::default()));
    let texture = Texture::parse(&file, &Limits::default()).unwrap();
    (texture.description().samples_rgb, texture.select_format(MipLevel::FULL, Capabilities::BC))
}

/// Each reference texel of every mip, with its decoded texel.
fn pair_with_decoded(image: &Image<'static>, settings: &Settings) -> Vec<(Rgba, Rgba)> {
    let concatenate = |mips: Vec<Image>| -> Vec<Rgba> {
        mips.iter().flat_map(|mip| mip.to_rgba().into_owned()).collect()
    };
    let reference = concatenate(build_reference_chain(image, &settings.description));
    let decoded = concatenate(decode_mip_chain(&encode(image, settings)).unwrap());
    assert_eq!(reference.len(), decoded.len());
    reference.into_iter().zip(decoded).collect()
}

#[test]
fn tangent_space_maps_use_two_channels() {
    let bumps = generate_bumps(0.8);
    let add_noise = |x, y, [r, g, b, _]: Rgba| {
        let perturb = |value: u8, seed| {
            value.saturating_add_signed((sample_noise(x, y, seed) % 21) as i8 - 10)
        };
        [perturb(r, 1), perturb(g, 2), perturb(b, 3)]
    };
    let mut maps = vec![
        load_fixture("bricks_normal"),
        generate_bumps(0.05),
        generate_bumps(6.0),
        map_texels(&bumps, add_noise),
        map_texels(&generate_bumps(0.05), add_noise),
        map_texels(&bumps, |x, _, [r, g, b, _]| if x < 20 { [0; 3] } else { [r, g, b] }),
        generate_image(4, 4, |_, _| [128, 128, 255]),
    ];
    maps.extend(
        [0, 37, 128, 230, 255].map(|blue| map_texels(&bumps, |_, _, [r, g, ..]| [r, g, blue])),
    );
    for (index, map) in maps.iter().enumerate() {
        assert_eq!(encode_normal_map(map), (false, Format::Bc5), "map {index}");
    }
}

#[test]
fn maps_whose_blue_cannot_be_rebuilt_keep_three_channels() {
    let bumps = generate_bumps(0.8);
    let maps = [
        generate_object_space_map(6.3),
        generate_normal_map(|u, v| [u - 0.5, v - 0.5, -1.0]),
        generate_normal_map(|u, v| [u - 0.5, v - 0.5, if u < 0.1 && v < 0.1 { -1.0 } else { 1.0 }]),
        map_texels(&bumps, |x, y, [r, g, ..]| [r, g, 255 - ((x + y) / 2) as u8]),
        map_texels(&bumps, |x, y, [r, g, ..]| [r, g, (x * y / 16) as u8]),
        map_texels(&bumps, |x, y, [r, g, ..]| [r, g, sample_noise(x, y, 0) as u8]),
    ];
    for (index, map) in maps.iter().enumerate() {
        assert_eq!(encode_normal_map(map), (true, Format::Bc7), "map {index}");
    }
}

#[test]
fn packed_blue_is_averaged_as_data() {
    let packed =
        map_texels(&generate_bumps(0.8), |_, y, [r, g, ..]| [r, g, if y < 32 { 60 } else { 200 }]);
    let mips = mip_chain(&packed, &Description { kind: Kind::Normal, ..Description::default() });
    let blues: Vec<u8> =
        mips[4..].iter().flat_map(|mip| mip.to_rgba().into_owned()).map(|texel| texel[2]).collect();
    assert_eq!(blues, [60, 60, 200, 200, 130]);
}

#[test]
fn reference_mips_keep_a_negative_z_where_x_and_y_cancel() {
    let ridges = generate_image(16, 16, |x, _| {
        [if x % 2 == 0 { 0 } else { 255 }, 128, if x < 8 { 127 } else { 90 }]
    });
    for mip in mip_chain(&ridges, &Description { kind: Kind::Normal, ..Description::default() }) {
        assert!(mip.to_rgba().iter().all(|texel| texel[2] < 128), "{}", mip.extent());
    }
}

#[test]
fn cutouts_keep_their_coverage_at_any_cutoff() {
    let gradient =
        generate_image(64, 64, |x, y| [200, 90, 30, (x * 3 + sample_noise(x, y, 0) % 66) as u8]);
    for fraction in [0.25, 0.5, 0.75] {
        let cutoff = Cutoff::new(fraction).unwrap();
        let measure_coverage = |image: &Image| {
            let count = image.to_rgba().iter().filter(|texel| texel[3] >= cutoff.to_u8()).count();
            count as f64 / image.extent().area() as f64
        };
        let settings =
            create_settings(Description { cutoff: Some(cutoff), ..Description::default() });
        for mip in decode_mip_chain(&encode(&gradient, &settings)).unwrap() {
            let error = (measure_coverage(&mip) - measure_coverage(&gradient)).abs();
            assert!(error * mip.extent().area() as f64 <= 0.5, "{fraction}, {}", mip.extent());
        }
    }
}

proptest! {
    #![proptest_config(create_config(64))]

    #[test]
    fn alpha_keeps_its_extremes_and_its_side_of_the_cutoff(image in any_image(), settings in any_settings()) {
        prop_assume!(settings.description.alpha_is_coverage());
        let cutoff = settings.description.cutoff.map_or(0, Cutoff::to_u8);
        for ([.., expected], [.., actual]) in pair_with_decoded(&image, &settings) {
            prop_assert!(actual == expected || !matches!(expected, 0 | 255));
            prop_assert_eq!(actual >= cutoff, expected >= cutoff);
        }
    }

    #[test]
    fn constant_channels_decode_exactly(image in any_image(), settings in any_settings(), constants: [Option<u8>; 4]) {
        let image = map_texels(&image, |_, _, texel| -> Rgba {
            std::array::from_fn(|channel| constants[channel].unwrap_or(texel[channel]))
        });
        for (_, actual) in pair_with_decoded(&image, &settings) {
            prop_assert_eq!(actual, std::array::from_fn(|channel| constants[channel].unwrap_or(actual[channel])));
        }
    }

    #[test]
    fn object_space_z_keeps_its_sign(frequency in 4.0..60.0, settings in any_settings()) {
        let pairs = pair_with_decoded(&generate_object_space_map(frequency), &to_normal_settings(settings));
        for (expected, actual) in pairs {
            prop_assert_eq!(actual[2] >= 128, expected[2] >= 128);
        }
    }

    #[test]
    fn tangent_space_z_stays_positive(steepness in 1.0..5.0, settings in any_settings()) {
        let spikes = generate_normal_map(|u, v| [steepness * (u * v * 900.0).sin().powi(9), (v * 40.0).sin(), 1.0]);
        for (_, actual) in pair_with_decoded(&spikes, &to_normal_settings(settings)) {
            prop_assert!(actual[2] >= 128);
        }
    }
}
