//! The goals that bound the error of every texel.

use mipwave::texture::{self, Description, Format, Goal, Image, Kind, Settings, Texture};
use mipwave::{Limits, MipLevel};
use proptest::prelude::*;

use crate::conformance::assert_conforms;
use crate::content::assert_constant_areas_are_exact;
use crate::images::*;

fn measure_max_error(image: &Image, decoded: &Image) -> u8 {
    image.texels().iter().zip(decoded.texels()).map(|(&a, &b)| a.abs_diff(b)).fold(0, u8::max)
}

proptest! {
    #![proptest_config(create_config(64))]

    #[test]
    fn the_bound_holds_together_with_the_alpha_constraints(
        image in any_image(),
        description in any_description(),
        max_error in prop_oneof![4 => 0..6u8, 1 => any::<u8>()],
    ) {
        let file = encode(&image, &Settings { goal: Goal::MaxError(max_error), ..create_settings(description) });
        let decoded = texture::decode(&file, MipLevel::FULL).unwrap();
        prop_assert!(measure_max_error(&image, &decoded) <= max_error);
        for (&[.., expected], &[.., actual]) in image.to_rgba().iter().zip(decoded.to_rgba().iter()) {
            prop_assert!(!description.alpha_is_coverage() || !matches!(expected, 0 | 255) || actual == expected);
            prop_assert!(description.cutoff.is_none_or(|cutoff| (actual >= cutoff.to_u8()) == (expected >= cutoff.to_u8())));
        }
    }
}

#[test]
fn a_bound_of_2_saves_30_percent_and_is_recorded() {
    for (name, description) in &list_fixtures()[..3] {
        let image = load_fixture(name);
        let [bounded, lossless] = [Goal::MaxError(2), Goal::Lossless]
            .map(|goal| encode(&image, &Settings { goal, ..create_settings(*description) }));
        assert!(
            bounded.len() * 10 <= lossless.len() * 7,
            "{name}: {} of {}",
            bounded.len(),
            lossless.len()
        );
        assert_eq!(
            measure_max_error(&image, &texture::decode(&bounded, MipLevel::FULL).unwrap()),
            2
        );
        let texture = Texture::parse(&bounded, &Limits::default()).unwrap();
        assert_eq!(texture.max_error(), Some(2));
        assert!(matches!(texture.default_format(), Format::Rgba8 | Format::Rg8 | Format::R8));
    }
}

#[test]
fn the_outlines_of_a_distance_field_do_not_move() {
    // Rings, with slopes from that of a wide field to that of a narrow one.
    for slope in [3.0, 16.0, 40.0] {
        let image = generate_image(128, 96, |x, y| {
            let radius = ((x % 64) as f32 - 30.3).hypot((y % 48) as f32 - 23.6);
            [(127.5 + slope * (2.5 - (radius - 14.0).abs())).round() as u8]
        });
        let description = Description { kind: Kind::Data, ..Description::default() };
        let file =
            encode(&image, &Settings { goal: Goal::DistanceField, ..create_settings(description) });
        let decoded = texture::decode(&file, MipLevel::FULL).unwrap();
        assert!(measure_max_error(&image, &decoded) <= 1);
        // Each pair of neighbors between which bilinear filtering crosses the outline.
        let list_crossings = |image: &Image| -> Vec<_> {
            let texels = image.texels();
            let pairs =
                [1, 128].into_iter().flat_map(|offset| texels.iter().zip(&texels[offset..]));
            pairs.map(|(&a, &b)| ((a >= 128) != (b >= 128)).then_some((a, b))).collect()
        };
        assert!(list_crossings(&image).iter().flatten().count() > 500);
        assert!(list_crossings(&decoded) == list_crossings(&image), "slope {slope}");
        assert!(assert_constant_areas_are_exact(&image, &decoded, |_| true) > 1000 || slope < 10.0);
        assert_conforms(&file);
    }
}

#[test]
fn a_bound_excludes_palettes() {
    let settings = Settings { goal: Goal::MaxError(2), palette: Some(9), ..Settings::default() };
    assert_eq!(
        settings.validate().unwrap_err().to_string(),
        "a maximum error cannot be combined with a limited palette"
    );
}
