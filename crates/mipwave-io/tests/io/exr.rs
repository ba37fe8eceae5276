//! OpenEXR heights: channels, parts and windows.

use std::assert_matches;

use exr::meta::attribute::IntegerBounds;
use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, FlatSamples, Image, ImageAttributes, Layer, LayerAttributes,
    Vec2, WritableImage, f16,
};
use mipwave_io::Error;

use crate::support::*;

type Part = Layer<AnyChannels<FlatSamples>>;

/// A part of half floats, with rows of `width` samples.
fn build_part(name: &str, width: usize, channels: &[(&str, &[f32])]) -> Part {
    let size = (width, channels[0].1.len() / width);
    let channels = channels.iter().map(|&(name, samples)| {
        AnyChannel::new(
            name,
            FlatSamples::F16(samples.iter().copied().map(f16::from_f32).collect()),
        )
    });
    let channels = AnyChannels::sort(channels.collect());
    Layer::new(size, LayerAttributes::named(name), Encoding::SMALL_LOSSLESS, channels)
}

fn encode_exr(display_window: IntegerBounds, parts: Vec<Part>) -> Vec<u8> {
    let image = Image::from_layers(ImageAttributes::new(display_window), parts);
    write_to_memory(|file| image.write().to_buffered(file).unwrap())
}

fn encode_row(channels: &[(&str, &[f32])]) -> Vec<u8> {
    let width = channels[0].1.len();
    encode_exr(
        IntegerBounds::from_dimensions((width, 1)),
        vec![build_part("main", width, channels)],
    )
}

#[test]
fn rgb_must_be_gray_or_only_red() {
    let encode = |[r, g, b]: [f32; 3]| encode_row(&[("R", &[r]), ("G", &[g]), ("B", &[b])]);
    assert_samples(read_default("a.exr", &encode([2.5, 2.5, 2.5])), &[2.5]);
    assert_samples(read_default("a.exr", &encode([2.5, 0.0, 0.0])), &[2.5]);
    let color = encode([2.5, 2.5, 1.0]);
    assert_matches!(read_default("a.exr", &color), Err(Error::NotGrayscale { .. }));
    assert_samples(read_with("a.exr", &color, &with_channel("R")), &[2.5]);
}

#[test]
fn zero_alpha_is_a_hole() {
    let file = encode_row(&[("Y", &[5.0, 6.0]), ("A", &[0.0, 1.0])]);
    assert_samples(read_default("a.exr", &file), &[HOLE, 6.0]);
    let transparent = encode_row(&[("Y", &[5.0, 6.0]), ("A", &[0.0, 0.0])]);
    assert_matches!(read_default("a.exr", &transparent), Err(Error::AllHoles));
    assert_samples(read_with("a.exr", &transparent, &with_channel("Y")), &[5.0, 6.0]);
}

#[test]
fn depth_beside_rgb_is_refused_with_the_choices() {
    let file = encode_row(&[("R", &[0.5]), ("G", &[0.5]), ("B", &[0.5]), ("Z", &[560.0])]);
    let error = read_default("a.exr", &file).unwrap_err();
    assert_eq!(error.to_string(), "more than one channel could hold the heights: B, G, R, Z");
    assert_samples(read_with("a.exr", &file, &with_channel("z")), &[560.0]);
    assert_matches!(
        read_with("a.exr", &file, &with_channel("Y")),
        Err(Error::ChannelNotFound { .. })
    );
}

#[test]
fn a_part_is_chosen_by_its_name() {
    let encode = |name| {
        let parts =
            vec![build_part("mask", 1, &[("Y", &[1.0])]), build_part(name, 1, &[("Y", &[560.0])])];
        encode_exr(IntegerBounds::from_dimensions((1, 1)), parts)
    };
    assert_samples(read_default("a.exr", &encode("Height")), &[560.0]);
    let file = encode("flow");
    assert!(read_default("a.exr", &file).unwrap_err().to_string().ends_with("mask/Y, flow/Y"));
    for name in ["flow", "flow/Y"] {
        assert_samples(read_with("a.exr", &file, &with_channel(name)), &[560.0]);
    }
    assert_matches!(
        read_with("a.exr", &file, &with_channel("Y")),
        Err(Error::AmbiguousChannel { .. })
    );
}

#[test]
fn the_display_window_is_read_with_holes_outside_the_data() {
    let mut part = build_part("main", 2, &[("Y", &[1.0, 2.0, 3.0, 4.0])]);
    part.attributes.layer_position = Vec2(-1, 10);
    for (position, size, expected) in [
        ((-2, 10), (3, 2), &[HOLE, 1.0, 2.0, HOLE, 3.0, 4.0][..]),
        ((0, 11), (1, 1), &[4.0]),
        ((0, 9), (2, 2), &[HOLE, HOLE, 2.0, HOLE]),
    ] {
        let file = encode_exr(IntegerBounds::new(position, size), vec![part.clone()]);
        assert_samples(read_default("a.exr", &file), expected);
    }
}
