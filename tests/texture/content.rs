//! Content whose damage a mean error hides is right at default settings.

use mipwave::MipLevel;
use mipwave::texture::{self, Description, Effort, Goal, Image, Kind, Settings};
use proptest::prelude::*;

use crate::conformance::assert_conforms;
use crate::images::*;

fn round_trip(image: &Image, kind: Kind) -> Image<'static> {
    let file = encode(image, &create_settings(Description { kind, ..Description::default() }));
    texture::decode(&file, MipLevel::FULL).unwrap()
}

/// Charts of `cell_size` with black gutters, each lit by a light of its own color.
fn compute_lightmap_texel(x: u32, y: u32, cell_size: u32) -> [u8; 3] {
    let get_random = |seed| (sample_noise(x / cell_size, y / cell_size, seed) % 100) as f32 / 100.0;
    let [u, v] = [x, y].map(|coordinate| (coordinate % cell_size) as f32 / cell_size as f32);
    let distance_squared = (u - get_random(1)).powi(2) + (v - get_random(2)).powi(2);
    let is_gutter = (x % cell_size).min(y % cell_size) < 5;
    let compute_value =
        |seed| 25.0 + (90.0 + 120.0 * get_random(seed)) / (1.0 + 9.0 * distance_squared);
    [3, 4, 5].map(|seed| if is_gutter { 0 } else { compute_value(seed).round() as u8 })
}

/// The RMS error of the difference between horizontal neighbors in charts, left of `max_x`.
fn measure_step_error(image: &Image, decoded: &Image, max_x: usize) -> f64 {
    let width = image.extent().width as usize;
    let [expected, actual] = [image, decoded].map(Image::to_rgba);
    let is_inside = |&index: &usize| {
        index % width < max_x && expected[index][0].min(expected[index + 1][0]) > 0
    };
    let get_error = |index: usize, channel: usize| {
        f64::from(actual[index][channel]) - f64::from(expected[index][channel])
    };
    let errors: Vec<f64> = (0..expected.len() - 1)
        .filter(is_inside)
        .flat_map(|index| {
            (0..3).map(move |channel| get_error(index + 1, channel) - get_error(index, channel))
        })
        .collect();
    (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt()
}

#[test]
fn lightmap_gradients_have_no_stairs() {
    for cell_size in [45, 64, 128] {
        let image = generate_image(256, 256, |x, y| compute_lightmap_texel(x, y, cell_size));
        let error = measure_step_error(&image, &round_trip(&image, Kind::Color), 255);
        assert!(error <= 0.8, "{error} with charts of {cell_size}");
    }
}

#[test]
fn a_smooth_area_is_refined_without_the_busy_one_beside_it() {
    let get_noise = |x, y| [70 + (sample_noise(x, y, 0) % 100) as u8; 3];
    let image = generate_image(384, 128, |x, y| {
        if x < 128 { compute_lightmap_texel(x, y, 128) } else { get_noise(x, y) }
    });
    let file = encode(&image, &Settings::default());
    let decoded = texture::decode(&file, MipLevel::FULL).unwrap();
    assert!(measure_step_error(&image, &decoded, 90) <= 0.8);
    assert!(measure_step_error(&image, &decoded, 383) > 2.0);
    assert_conforms(&file);
}

/// The regression slope of the decoded differences between neighbors on those of `image`.
fn measure_detail_kept(image: &Image, kind: Kind) -> f64 {
    let decoded = round_trip(image, kind);
    let list_differences = |image: &Image| -> Vec<f64> {
        let pairs = image.texels().iter().zip(&image.texels()[image.channels().count()..]);
        pairs.map(|(&left, &right)| f64::from(left) - f64::from(right)).collect()
    };
    let [expected, actual] = [image, &decoded].map(list_differences);
    let multiply = |other: &[f64]| expected.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    multiply(&actual) / multiply(&expected)
}

#[test]
fn a_dark_texture_keeps_its_detail() {
    let generate_rock = |brightness: f32| {
        generate_image(128, 128, |x, y| {
            let value = 70 + sample_noise(x, y, 0) % 50 + sample_noise(x / 4, y / 4, 1) % 60;
            [1.0, 0.9, 0.7].map(|tint| (value as f32 * tint * brightness).round() as u8)
        })
    };
    for brightness in [1.0, 0.4, 0.15] {
        let kept = measure_detail_kept(&generate_rock(brightness), Kind::Color);
        assert!(kept >= 0.85, "{kept} at a brightness of {brightness}");
    }
}

#[test]
fn faint_scratches_survive_in_a_normal_map() {
    let image = generate_image(128, 128, |x, y| match (x + y / 3) % 23 {
        0 => [131, 129, 255],
        1 => [125, 127, 255],
        _ => [128, 128, 255],
    });
    let kept = measure_detail_kept(&image, Kind::Normal);
    assert!(kept >= 0.85, "{kept}");
}

/// A flat normal map with a beveled square and a beveled disc.
pub fn generate_panel(size: u32) -> Image<'static> {
    generate_image(size, size, |x, y| {
        let [dx, dy] = [x, y].map(|coordinate| coordinate as f32 - 0.47 * size as f32);
        let get_tilt = |distance: f32, radius: f32| {
            (0.7 - 0.3 * (distance - radius * size as f32).abs()).max(0.0)
        };
        let radius = dx.hypot(dy).max(1.0);
        let [square, disc] = [get_tilt(dx.abs().max(dy.abs()), 0.4), get_tilt(radius, 0.2)];
        let nx = disc * dx / radius + if dx.abs() > dy.abs() { square.copysign(dx) } else { 0.0 };
        let ny = disc * dy / radius + if dx.abs() > dy.abs() { 0.0 } else { square.copysign(dy) };
        [nx, ny, (1.0 - nx * nx - ny * ny).sqrt()]
            .map(|component| (127.5 * component + 128.0) as u8)
    })
}

/// Asserts that each texel with a constant 5x5 neighborhood and `is_selected` is exact, and counts them.
pub fn assert_constant_areas_are_exact(
    image: &Image,
    decoded: &Image,
    is_selected: fn(Rgba) -> bool,
) -> usize {
    let width = image.extent().width as usize;
    let height = image.extent().height as usize;
    let [expected, actual] = [image, decoded].map(Image::to_rgba);
    let list_neighbors = |center: usize, len: usize| center.saturating_sub(2)..len.min(center + 3);
    let is_constant = |&index: &usize| {
        let mut rows = list_neighbors(index / width, height);
        rows.all(|y| {
            list_neighbors(index % width, width).all(|x| expected[y * width + x] == expected[index])
        })
    };
    let indices =
        (0..expected.len()).filter(|&index| is_selected(expected[index])).filter(is_constant);
    indices
        .inspect(|&index| {
            assert_eq!(actual[index], expected[index], "texel {index} of {}", image.extent())
        })
        .count()
}

#[test]
fn flat_normals_beside_bevels_are_exact_in_every_mip() {
    let image = generate_panel(300);
    let description = Description { kind: Kind::Normal, ..Description::default() };
    let file = encode(&image, &create_settings(description));
    let references = build_reference_chain(&image, &description);
    for (reference, decoded) in references.iter().zip(decode_each_mip(&file)).take(3) {
        assert!(assert_constant_areas_are_exact(reference, &decoded, |_| true) > 1000);
    }
    assert_conforms(&file);
}

#[test]
fn emissive_maps_are_exact_where_constant_and_other_color_where_black() {
    let generate_lamps = |background: fn(u32, u32) -> [u8; 3]| {
        generate_image(160, 128, |x, y| {
            match (x % 53).abs_diff(26).pow(2) + (y % 41).abs_diff(20).pow(2) {
                0..90 => [255, 170, 40 + (x / 53 * 70) as u8],
                90..130 => [120, 80, 30],
                _ => background(x, y),
            }
        })
    };
    let emissive = generate_lamps(|_, _| [0; 3]);
    let decoded = round_trip(&emissive, Kind::Color);
    assert!(assert_constant_areas_are_exact(&emissive, &decoded, |texel| texel[0] == 0) > 10_000);
    assert!(assert_constant_areas_are_exact(&emissive, &decoded, |texel| texel[0] > 0) > 500);

    let albedo = generate_lamps(|x, y| [if x < 13 { 0 } else { sample_noise(x, y, 0) as u8 }; 3]);
    let decoded = round_trip(&albedo, Kind::Color);
    assert!(
        assert_constant_areas_are_exact(&albedo, &decoded, |texel| texel == [0, 0, 0, 255]) > 1000
    );
}

proptest! {
    #![proptest_config(create_config(32))]

    #[test]
    fn constant_areas_of_any_data_are_exact(image in any_image(), quality in 1..=100u8) {
        let description = Description { kind: Kind::Data, ..Description::default() };
        let file = encode(&image, &Settings { goal: quality_goal(quality), ..create_settings(description) });
        assert_constant_areas_are_exact(&image, &texture::decode(&file, MipLevel::FULL).unwrap(), |_| true);
    }
}

#[test]
fn straight_edges_are_predicted() {
    let image = generate_image(256, 256, |x, y| {
        [1, 2, 3].map(|seed| (sample_noise((x + 3) / 37, (y + 5) / 45, seed) % 200) as u8)
    });
    for goal in [Goal::Psnr(42.0), Goal::Lossless] {
        let [plain, predicted] = [Effort::Fast, Effort::Normal]
            .map(|effort| encode(&image, &Settings { goal, effort, ..Settings::default() }));
        assert!(
            predicted.len() * 10 < plain.len() * 8,
            "{} against {} bytes",
            predicted.len(),
            plain.len()
        );
        assert_conforms(&predicted);
        // Only block modes need version 2 here.
        assert_eq!([plain[4], predicted[4]], [1, 2]);
    }
}

#[test]
fn independent_channels_are_not_mixed() {
    let get_texel = |x: u32, y: u32| {
        let mask = sample_noise(x / 7, y / 7, 1) % 2;
        [
            100 + sample_noise(x / 3, y / 3, 2) % 40 + mask * 60,
            mask * 255,
            90 + sample_noise(x / 5, y / 5, 3) % 50,
        ]
        .map(|value| value as u8)
    };
    let settings = Settings {
        goal: Goal::Psnr(40.0),
        ..create_settings(Description { kind: Kind::Data, ..Description::default() })
    };
    let packed_len = encode(&generate_image(128, 128, get_texel), &settings).len();
    let measure_channel = |channel: usize| {
        encode(&generate_image(128, 128, |x, y| [get_texel(x, y)[channel]]), &settings).len()
    };
    assert!(packed_len < (0..3).map(measure_channel).sum(), "{packed_len} bytes");
}
