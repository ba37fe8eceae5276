//! Decoded mips match the reference filter, including in cases that other tools get wrong.

use mipwave::texture::{
    Alpha, Channels, Cutoff, Description, Encoder, Error, Image, Kind, Settings, mip_chain,
};
use mipwave::{Extent, MipLevel};
use mipwave_test_support::reference_mips::{self, Filter};
use proptest::prelude::*;

use crate::images::*;

fn check_mips(source: &Image, description: &Description, decoded: &[Image]) -> Result<(), String> {
    let filter = match description.kind {
        Kind::Color => Filter::Color { is_alpha_weighted: description.alpha_is_transparency() },
        Kind::Data => Filter::Data,
        Kind::Normal => Filter::Normal,
    };
    reference_mips::check_mips(source, filter, decoded)
}

const COLOR: Description = Description {
    kind: Kind::Color,
    alpha: Alpha::Transparency,
    cutoff: None,
    wrap: false,
    samples_rgb: false,
};

fn round_trip(image: &Image, description: Description) -> Vec<Image<'static>> {
    decode_each_mip(&encode(image, &create_settings(description)))
}

#[test]
fn fixtures_and_odd_crops_of_them_match_the_reference_mips() {
    for (name, description) in list_fixtures() {
        let whole = load_fixture(name);
        let description = Description { cutoff: None, ..description };
        let texels = whole.to_rgba();
        let width = whole.extent().width;
        let crop = |w, h| generate_image(w, h, |x, y| texels[(y * width + x) as usize]);
        for image in [whole.clone(), crop(65, 65), crop(93, 64), crop(125, 91)] {
            assert_eq!(
                check_mips(&image, &description, &round_trip(&image, description)),
                Ok(()),
                "{name}"
            );
        }
    }
}

#[test]
fn a_checker_averages_in_linear_light_only_as_color() {
    let checker = generate_image(64, 64, |x, y| [((x + y) % 2 * 255) as u8; 3]);
    for (kind, gray) in [(Kind::Color, 188), (Kind::Data, 128)] {
        for mip in &round_trip(&checker, Description { kind, ..COLOR })[1..] {
            assert!(
                mip.texels().iter().all(|value| value.abs_diff(gray) <= 1),
                "{kind:?}, {}",
                mip.extent()
            );
        }
    }
}

#[test]
fn a_cutout_of_thin_blades_keeps_its_coverage() {
    let regular =
        generate_image(256, 256, |x, y| [60, 140, 40, u8::from((x + y / 16) % 10 < 3) * 255]);
    let ragged = generate_image(250, 255, |x, y| {
        [60, 140, 40, u8::from(sample_noise(x / 2, y / 24, 1) % 10 < 3) * 255]
    });
    let coverage = |image: &Image| {
        100.0 * image.to_rgba().iter().filter(|texel| texel[3] >= 128).count() as f64
            / image.extent().area() as f64
    };
    for (blades, level) in [(&regular, 75), (&ragged, 75), (&ragged, 10)] {
        let settings = Settings {
            goal: quality_goal(level),
            ..create_settings(Description { cutoff: Cutoff::new(0.5).ok(), ..COLOR })
        };
        for mip in &decode_each_mip(&encode(blades, &settings))[..5] {
            assert!(
                (coverage(mip) - coverage(blades)).abs() < 0.5,
                "{}: {}%",
                mip.extent(),
                coverage(mip)
            );
        }
    }
}

#[test]
fn a_yellow_disc_on_transparent_black_has_no_dark_fringe() {
    for radius in [9, 90] {
        let inside =
            |x: u32, y: u32| x.abs_diff(120).pow(2) + y.abs_diff(131).pow(2) < radius * radius;
        let disc =
            generate_image(256, 256, |x, y| if inside(x, y) { [255, 255, 0, 255] } else { [0; 4] });
        let mips = round_trip(&disc, COLOR);
        assert!(
            mips[0].texels()[..3].iter().all(|&value| value <= 2),
            "mip 0 keeps its transparent black"
        );
        for mip in &mips[1..] {
            // Bilinear filtering reads the neighbors of visible texels too.
            for pair in
                mip.to_rgba().chunks(mip.extent().width as usize).flat_map(|row| row.windows(2))
            {
                let is_visible = pair.iter().any(|texel| texel[3] > 0);
                assert!(
                    !is_visible || pair.iter().all(|&[r, g, ..]| r.min(g) >= 230),
                    "{}: {pair:?}",
                    mip.extent()
                );
            }
        }
    }
}

#[test]
fn alpha_as_data_does_not_weight_color() {
    let stripes = generate_image(32, 32, |x, _| if x % 2 == 0 { [255; 4] } else { [0; 4] });
    let red = |alpha| round_trip(&stripes, Description { alpha, ..COLOR })[2].texels()[0];
    assert_eq!((red(Alpha::Transparency), red(Alpha::Data)), (255, 188));
}

#[test]
fn a_tiling_texture_has_no_seam() {
    let wave = |position: u32, phase: f64| {
        (f64::from(position) * std::f64::consts::TAU / 64.0 + phase).sin()
    };
    let image =
        generate_image(
            128,
            128,
            |x, y| [(128.0 + 60.0 * wave(x, 0.4) + 50.0 * wave(y, 2.0)) as u8],
        );
    let settings =
        Settings { goal: quality_goal(20), ..create_settings(Description { wrap: true, ..COLOR }) };
    let values = decode_each_mip(&encode(&image, &settings)).swap_remove(0).into_texels();
    for stride in [[1, 128], [128, 1]] {
        let get_value =
            |along: usize, across: usize| values[along % 128 * stride[0] + across * stride[1]];
        let step = |along: usize| {
            (0..128)
                .map(|i| u32::from(get_value(along, i).abs_diff(get_value(along + 1, i))))
                .sum::<u32>()
        };
        assert!(step(127) <= (0..127).map(step).max().unwrap());
    }
}

#[test]
fn odd_sizes_weight_the_last_texel_and_do_not_shift() {
    let data = Description { kind: Kind::Data, ..COLOR };
    let last_nonzero = generate_image(5, 1, |x, _| [u8::from(x == 4) * 250]);
    assert_eq!(
        mip_chain(&last_nonzero, &data).iter().map(Image::texels).collect::<Vec<_>>(),
        [&[0, 100][..], &[50]]
    );

    let symmetric =
        generate_image(101, 51, |x, y| [(x.abs_diff(50) * 3 + y.abs_diff(25) * 4) as u8]);
    for mip in mip_chain(&symmetric, &data) {
        assert!(
            mip.texels().iter().zip(mip.texels().iter().rev()).all(|(a, b)| a.abs_diff(*b) <= 1)
        );
    }
}

#[test]
fn normals_stay_unit_length_and_flat_ones_stay_flat() {
    let normal = Description { kind: Kind::Normal, ..COLOR };
    for mip in round_trip(&generate_image(50, 37, |_, _| [128, 128, 255]), normal) {
        assert!(mip.to_rgba().iter().all(|&texel| texel == [128, 128, 255, 255]));
    }
    let ridges = generate_image(64, 64, |x, _| [if x % 2 == 0 { 38 } else { 218 }, 128, 218]);
    assert!(round_trip(&ridges, normal)[1].to_rgba().iter().all(|texel| texel[2] >= 254));

    let without_z = generate_image(8, 8, |_, y| [200 + y as u8 % 2, 90, 0]);
    assert!(
        mip_chain(&without_z, &normal)[0]
            .to_rgba()
            .iter()
            .all(|texel| matches!(texel, [200 | 201, 90, 0, _]))
    );
}

#[test]
fn chains_have_the_lengths_that_gpus_expect() {
    for (width, height, count) in [(64, 128, 8), (1, 256, 9), (256, 1, 9), (1, 1, 1)] {
        let mips = round_trip(&generate_image(width, height, |x, y| [(x + y) as u8]), COLOR);
        assert_eq!((mips.len(), mips[count - 1].extent()), (count, Extent::new(1, 1)));
    }
}

#[test]
fn callers_can_supply_their_own_mips() {
    let tinted = |level: u32| {
        generate_image(32 >> level, 32 >> level, |x, _| [(level * 40) as u8, (x * 4) as u8, 200])
    };
    let chain: Vec<_> = (0..6).map(tinted).collect();
    let encoder = Encoder::new(Settings::default());
    for (decoded, expected) in
        decode_each_mip(&encoder.encode_chain(&chain).unwrap().bytes).iter().zip(&chain)
    {
        assert!(measure_psnr(expected, decoded) >= 38.0, "{}", expected.extent());
    }
    assert_eq!(
        encoder.encode_chain(&chain[..5]),
        Err(Error::WrongMipCount { expected: 6, found: 5 })
    );
    assert_eq!(encoder.encode_chain(&[]), Err(Error::WrongMipCount { expected: 1, found: 0 }));
    let mixed = encoder.encode_chain(&[chain[4].clone(), generate_image(1, 1, |_, _| [0])]);
    assert!(matches!(mixed, Err(Error::MismatchedMip { level: MipLevel(1), .. })));
}

proptest! {
    #![proptest_config(create_config(64))]

    #[test]
    fn a_solid_color_stays_exact(texel: [u8; 4], width in 1..80u32, height in 1..80u32, settings in any_settings()) {
        for mip in decode_each_mip(&encode(&generate_image(width, height, |_, _| texel), &settings)) {
            prop_assert!(mip.to_rgba().iter().all(|&decoded| decoded == texel), "{}", mip.extent());
        }
    }

    #[test]
    fn gray_stays_gray(image in any_image(), settings in any_settings()) {
        let texels = image.to_rgba();
        let Extent { width, height } = image.extent();
        let gray = generate_image(width, height, |x, y| [texels[(y * width + x) as usize][0]; 3]);
        for mip in decode_each_mip(&encode(&gray, &settings)) {
            prop_assert_eq!(mip.channels(), Channels::Rgb);
            prop_assert!(mip.to_rgba().iter().all(|&[r, g, b, _]| r == g && g == b));
        }
    }

    #[test]
    fn any_image_matches_the_reference_mips(image in any_image(), kind in proptest::sample::select(&[Kind::Color, Kind::Data])) {
        let description = Description { kind, ..COLOR };
        prop_assert_eq!(check_mips(&image, &description, &round_trip(&image, description)), Ok(()));
    }
}
