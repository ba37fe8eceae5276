//! `resample` filters each kind of texture as its mips are filtered.

use mipwave::Extent;
use mipwave::texture::{Cutoff, Description, Kind, mip_chain, resample};
use proptest::prelude::*;

use crate::images::*;

proptest! {
    #![proptest_config(create_config(32))]

    #[test]
    fn halving_equals_mip_1(image in any_image(), description in any_description()) {
        for expected in mip_chain(&image, &description).iter().take(1) {
            prop_assert!(resample(&image, expected.extent(), &description).unwrap() == *expected);
        }
    }

    #[test]
    fn data_keeps_its_mean_at_any_extent(image in any_image(), width in 1..90u32, height in 1..90u32) {
        let data = Description { kind: Kind::Data, ..Description::default() };
        let resampled = resample(&image, Extent::new(width, height), &data).unwrap();
        let mean = |values: &[u8]| values.iter().map(|&value| f64::from(value)).sum::<f64>() / values.len() as f64;
        prop_assert!((mean(resampled.texels()) - mean(image.texels())).abs() <= 0.51);
    }
}

#[test]
fn color_is_averaged_in_linear_light() {
    let checker = generate_image(60, 60, |x, y| [((x + y) % 2 * 255) as u8]);
    let resampled = resample(&checker, Extent::new(10, 15), &Description::default()).unwrap();
    assert_eq!(resampled.texels(), [188; 150]);
}

#[test]
fn cutouts_keep_their_coverage() {
    let blades =
        generate_image(90, 90, |x, y| [90, u8::from(sample_noise(x, y / 9, 1) % 10 < 3) * 255]);
    let cutout = Description { cutoff: Cutoff::new(0.5).ok(), ..Description::default() };
    let coverage = |extent: Extent| {
        let resampled = resample(&blades, extent, &cutout).unwrap();
        let count = resampled.to_rgba().iter().filter(|texel| texel[3] >= 128).count();
        count as f64 / extent.area() as f64
    };
    for extent in [Extent::new(92, 92), Extent::new(25, 31)] {
        assert!((coverage(extent) - coverage(blades.extent())).abs() < 0.002, "{extent}");
    }
}

#[test]
fn an_empty_or_oversized_extent_is_an_error() {
    for extent in [Extent::new(0, 4), Extent::new(4, 32769)] {
        let error = resample(&generate_image(2, 2, |_, _| [0]), extent, &Description::default())
            .unwrap_err();
        assert!(error.to_string().starts_with(&extent.to_string()), "{error}");
    }
}
