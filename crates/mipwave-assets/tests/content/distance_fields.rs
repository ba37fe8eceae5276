//! Distance fields get a bound on their error, and so does whatever asks for one.

use mipwave::texture::{Goal, Image, Kind};
use mipwave_assets::{Options, PaletteSize, Source};

use crate::images::{generate, picture_texel};

/// Discs whose value is `profile` of the signed distance to their edge, in texels.
fn generate_discs<const N: usize>(profile: impl Fn(f32) -> [u8; N]) -> Image<'static> {
    generate(192, 128, |x, y| {
        profile(14.0 - ((x % 64) as f32 - 31.3).hypot((y % 64) as f32 - 30.6))
    })
}

fn to_distance_value(distance: f32) -> u8 {
    (128.0 + 12.0 * distance) as u8
}

fn detect(name: &str, image: Image<'static>) -> (Goal, Kind) {
    let settings = Source::new(name, image).settings(&Options::default()).unwrap();
    (settings.goal, settings.description.kind)
}

#[test]
fn a_distance_field_is_found_by_its_name_or_its_texels() {
    let gray = generate_discs(|distance| [to_distance_value(distance)]);
    let alpha = generate_discs(|distance| [255, 255, 255, to_distance_value(distance)]);
    let multichannel = generate(64, 64, |x, y| picture_texel(1, x, y));
    assert_eq!(detect("icons.png", gray.clone()), (Goal::DistanceField, Kind::Data));
    assert_eq!(detect("font.png", alpha), (Goal::DistanceField, Kind::Color));
    assert_eq!(detect("font_msdf.png", multichannel), (Goal::DistanceField, Kind::Data));

    let blurred = generate_discs(|distance| [(127.5 + 127.5 * (distance / 4.0).tanh()) as u8]);
    assert_eq!(detect("shadow.png", blurred), (Goal::default(), Kind::Color));
    assert_eq!(detect("rivets_height.png", gray), (Goal::default(), Kind::Data));
}

#[test]
fn the_report_names_the_bound() {
    let source =
        Source::new("font_sdf.png", generate_discs(|distance| [to_distance_value(distance)]));
    let (_, summary) = source.encode(&Options::default()).unwrap();
    assert!(format!("{summary:#}").contains("exact outlines: it is a distance field"));
    let (_, summary) =
        source.encode(&Options { max_error: Some(4), ..Options::default() }).unwrap();
    assert_eq!((summary.max_error, summary.origin.is_distance_field), (Some(4), false));
    assert!(summary.to_string().contains("max error 4"));
}

#[test]
fn max_error_is_layered_like_the_other_targets() {
    let bound = Options { max_error: Some(2), ..Options::default() };
    let lossy =
        Options { quality: Some(50), palette: Some(PaletteSize::Limit(9)), ..Options::default() };
    assert_eq!(bound.over(lossy), bound);
    assert_eq!(lossy.over(bound), lossy);
    let message = Options { quality: Some(50), ..bound }.validate().unwrap_err().to_string();
    assert!(message.contains("quality") && message.contains("max-error"), "{message}");
}
