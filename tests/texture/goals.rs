//! Rate control meets its targets, and palettes and thresholds have their documented effects.

use mipwave::MipLevel;
use mipwave::texture::{self, Effort, Encoded, Error, Goal, Image, Quality, Settings, Threshold};
use proptest::prelude::*;

use crate::images::*;

fn encode_with_stats(image: &Image, settings: Settings) -> Encoded {
    texture::encode(image, &settings).unwrap()
}

fn with_goal(goal: Goal) -> Settings {
    Settings { goal, ..Settings::default() }
}

fn measure_file_psnr(image: &Image, file: &[u8]) -> f64 {
    measure_psnr(image, &texture::decode(file, MipLevel::FULL).unwrap())
}

proptest! {
    #![proptest_config(create_config(64))]

    #[test]
    fn lossless_is_exact(image in any_image(), description in any_description()) {
        let file = encode(&image, &Settings { goal: Goal::Lossless, ..create_settings(description) });
        prop_assert!(texture::decode(&file, MipLevel::FULL).unwrap() == image);
    }

    #[test]
    fn any_psnr_is_met_and_reported_accurately(image in any_image(), target in 15.0..70f32) {
        let encoded = encode_with_stats(&image, with_goal(Goal::Psnr(target)));
        let measured = measure_file_psnr(&image, &encoded.bytes);
        prop_assert!(measured >= f64::from(target) - 1e-4);
        prop_assert!(measured == f64::from(encoded.psnr) || (measured - f64::from(encoded.psnr)).abs() < 1e-3);
    }

    #[test]
    fn a_size_is_never_exceeded(image in any_image(), target in 0.1..20f32) {
        match texture::encode(&image, &with_goal(Goal::BitsPerTexel(target))) {
            Ok(encoded) => prop_assert!(encoded.bytes.len() as f64 * 8.0 <= f64::from(target) * image.extent().area() as f64),
            Err(Error::UnreachableSize { best, .. }) => prop_assert!(best > target),
            Err(error) => panic!("{error}"),
        }
    }
}

#[test]
fn targets_are_met_closely() {
    for (name, description) in &list_fixtures()[..4] {
        let image = load_fixture(name);
        for target in [30.0, 36.5, 42.0, 47.0] {
            let file = encode(
                &image,
                &Settings { goal: Goal::Psnr(target), ..create_settings(*description) },
            );
            let excess = measure_file_psnr(&image, &file) - f64::from(target);
            assert!((0.0..0.3).contains(&excess), "{name} is {excess} dB over {target}");
        }
        // A cutout's exact outline alone takes two bits a texel.
        for target in if description.cutoff.is_some() { [3.0, 4.2, 7.0] } else { [0.4, 1.1, 2.5] } {
            let file = encode(
                &image,
                &Settings { goal: Goal::BitsPerTexel(target), ..create_settings(*description) },
            );
            let ratio = file.len() as f32 * 8.0 / image.extent().area() as f32 / target;
            assert!((0.97..=1.0).contains(&ratio), "{name} takes {ratio} of {target}");
        }
    }
}

#[test]
fn size_is_monotonic_in_quality_and_effort() {
    let image = load_fixture("bricks_albedo");
    let by_quality = [1, 25, 50, 75, 90, 100]
        .map(|level| encode_with_stats(&image, with_goal(quality_goal(level))));
    assert!(by_quality.is_sorted_by(|a, b| a.bytes.len() < b.bytes.len() && a.psnr < b.psnr));
    let by_effort = [Effort::Best, Effort::Normal, Effort::Fast].map(|effort| {
        encode_with_stats(&image, Settings { effort, ..with_goal(Goal::Psnr(36.0)) })
    });
    assert!(by_effort.map(|encoded| encoded.bytes.len()).is_sorted());
}

#[test]
fn a_larger_palette_gives_a_higher_psnr() {
    let image = load_fixture("bricks_albedo");
    let psnrs = [Some(3), Some(5), Some(9), Some(255)]
        .map(|palette| encode_with_stats(&image, Settings { palette, ..Settings::default() }).psnr);
    assert!(psnrs.is_sorted(), "{psnrs:?}");
    assert!(psnrs[3] > encode_with_stats(&image, Settings::default()).psnr - 0.5);
}

#[test]
fn thresholds_zero_the_coefficients_of_least_weight() {
    let image = load_fixture("bricks_albedo");
    let encode_with_threshold = |threshold| {
        encode_with_stats(&image, Settings { threshold: Some(threshold), ..Settings::default() })
    };
    let baseline = encode_with_stats(&image, Settings::default());
    assert_eq!(encode_with_threshold(Threshold::Count(0)), baseline);
    assert_eq!(encode_with_threshold(Threshold::Weight(0.0)), baseline);
    assert_eq!(encode_with_threshold(Threshold::Count(1000)).zeroed_coefficient_count, 1000);

    let half = encode_with_threshold(Threshold::Percent(50.0));
    assert_eq!(half.zeroed_coefficient_count, baseline.nonzero_coefficient_count.div_ceil(2));
    assert!(
        half.nonzero_coefficient_count.abs_diff(baseline.nonzero_coefficient_count / 2)
            < baseline.nonzero_coefficient_count / 20
    );
    assert!(half.bytes.len() < baseline.bytes.len() && half.psnr < baseline.psnr);
    for threshold in
        [Threshold::Percent(100.0), Threshold::Count(u64::MAX), Threshold::Weight(999.0)]
    {
        assert_eq!(encode_with_threshold(threshold).nonzero_coefficient_count, 0);
    }
}

#[test]
fn a_weight_is_a_haar_coefficient_times_its_level_weight() {
    // One coefficient of 40, at depth 1 of 4x4: a weight of 20.
    let image =
        generate_image(4, 4, |x, y| [if x < 2 && y < 2 { 140 - 80 * x as u8 } else { 100 }]);
    let count_nonzero = |weight| {
        encode_with_stats(
            &image,
            Settings { threshold: Some(Threshold::Weight(weight)), ..Settings::default() },
        )
        .nonzero_coefficient_count
    };
    assert_eq!((count_nonzero(19.9), count_nonzero(20.1)), (1, 0));
}

#[test]
fn impossible_and_conflicting_settings_are_named() {
    let image = load_fixture("bricks_albedo");
    let get_message = |settings| texture::encode(&image, &settings).unwrap_err().to_string();
    let with_palette = |goal| Settings { palette: Some(3), ..with_goal(goal) };
    assert_eq!(
        get_message(with_palette(Goal::Lossless)),
        "lossless coding cannot be combined with a limited palette"
    );
    assert!(
        get_message(with_palette(Goal::Psnr(60.0)))
            .starts_with("60 dB is out of reach with these settings")
    );
    assert!(
        get_message(with_goal(Goal::BitsPerTexel(0.001)))
            .starts_with("0.001 bits a texel is out of reach")
    );
    assert_eq!(get_message(with_goal(Goal::Psnr(f32::NAN))), "the PSNR must be above 0, not NaN");
    assert_eq!(
        Quality::new(101).unwrap_err().to_string(),
        "quality must be from 1 to 100, not 101"
    );
}
