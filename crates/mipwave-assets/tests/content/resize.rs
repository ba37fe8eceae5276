//! `max-size` and `round-size`.

use std::collections::HashSet;

use mipwave::Extent;
use mipwave::texture::{Image, Kind};
use mipwave_assets::{Options, Source};

use crate::exact::generate_sprites;
use crate::images::{Texels, generate, hash};

/// The texels of `image` after it is shrunk to `max_size`.
fn shrink(name: &str, image: Image<'static>, max_size: u32, options: Options) -> Vec<[u8; 4]> {
    let source = Source::new(name, image);
    let prepared = source.prepare(&Options { max_size: Some(max_size), ..options }).unwrap();
    assert_eq!(prepared.image.extent().width, max_size);
    prepared.image.to_rgba().into_owned()
}

#[test]
fn extents_keep_their_aspect_ratio_and_the_limit() {
    for (source, max_size, round_size, expected) in [
        ([200, 100], Some(50), false, [50, 25]),
        ([100, 200], Some(50), true, [24, 48]),
        ([200, 100], Some(4000), false, [200, 100]),
        ([300, 1], Some(10), false, [10, 1]),
        ([50, 63], None, true, [52, 64]),
        ([49, 1], None, true, [48, 4]),
        ([63, 63], Some(63), true, [60, 60]),
    ] {
        let options = Options { max_size, round_size: Some(round_size), ..Options::default() };
        let source = Source::new("a.png", generate(source[0], source[1], |x, y| [(x + y) as u8]));
        let expected = Extent::new(expected[0], expected[1]);
        assert_eq!(source.prepare(&options).unwrap().image.extent(), expected, "{options:?}");
    }
}

#[test]
fn an_unsatisfiable_limit_is_an_error() {
    let describe = |max_size, round_size| {
        let options = Options { max_size: Some(max_size), round_size, ..Options::default() };
        options.validate().unwrap_err().to_string()
    };
    assert_eq!(describe(0, None), "max-size must be at least 1, not 0");
    assert_eq!(describe(3, Some(true)), "max-size must be at least 4, not 3");
}

#[test]
fn color_is_averaged_in_linear_light_and_data_as_stored() {
    let noise = generate(256, 256, |x, y| [hash(1, x, y) as u8]);
    let mean = |kind| {
        shrink("a.png", noise.clone(), 1, Options { kind: Some(kind), ..Options::default() })[0][0]
    };
    // The mean light of uniformly distributed sRGB values is 0.31, which is 151 in sRGB.
    assert!(mean(Kind::Color).abs_diff(151) <= 1 && mean(Kind::Data).abs_diff(128) <= 1);
}

#[test]
fn transparent_texels_do_not_tint_their_neighbors() {
    let image = generate(128, 128, |x, y| {
        if x % 2 == 0 { [hash(1, x, y) as u8, 0, 0, 255] } else { [0, 255, 0, 0] }
    });
    let texels = shrink("a.png", image, 50, Options::default());
    assert!(texels.iter().all(|&[_, green, ..]| green == 0));
}

#[test]
fn normals_keep_unit_length() {
    for [r, g, b, _] in shrink("a_normal.png", Texels::Normals.generate(1), 37, Options::default())
    {
        let squares = [r, g, b].map(|value| (f32::from(value) / 127.5 - 1.0).powi(2));
        assert!((squares.iter().sum::<f32>().sqrt() - 1.0).abs() < 0.01);
    }
}

#[test]
fn a_cutout_keeps_its_coverage() {
    let coverage = |texels: &[[u8; 4]]| {
        texels.iter().filter(|texel| texel[3] >= 230).count() as f32 / texels.len() as f32
    };
    let image = Texels::Sprite.generate(1);
    let expected = coverage(&image.to_rgba());
    let options = Options { alpha_cutoff: Some(0.9), ..Options::default() };
    assert!((coverage(&shrink("a.png", image, 20, options)) - expected).abs() < 0.005);
}

#[test]
fn exact_content_gains_no_colors() {
    let colors: HashSet<_> = generate_sprites().to_rgba().iter().copied().collect();
    for options in [Options::default(), Options { quality: Some(90), ..Options::default() }] {
        let texels = shrink("a.png", generate_sprites(), 50, options);
        assert!(texels.iter().all(|texel| colors.contains(texel)));
    }
}
