//! The levels and formats of the GPU images.

use std::assert_matches;

use mipwave_stream::{
    Capabilities, Config, Error, Extent, Footprint, Format, FormatChoice, MipLevel, Options, View,
};
use mipwave_texture::{Channels, Goal, Settings};

use crate::files::TestFile;
use crate::harness::CacheHarness;

/// Loads mip 0 of `file`, and returns the width and format of each image shown.
fn load_images(file: &'static TestFile, config: Config, options: Options) -> Vec<(u32, Format)> {
    let mut harness = CacheHarness::new(config);
    let id = harness.add_with(file, file.source(), options);
    harness.request(id, 0, 1.0);
    harness.run_until_settled();
    harness.textures[&id].history.iter().map(|image| (image.extent().width, image.format)).collect()
}

#[test]
fn images_that_are_not_block_aligned_are_uncompressed() {
    use Format::{Bc7, Rgba8};
    let load = |width, height| {
        load_images(TestFile::color(width, height), Config::default(), Options::default())
    };
    assert_eq!(load(1, 1), [(1, Rgba8)]);
    assert_eq!(load(745, 512), [(11, Rgba8), (93, Rgba8), (372, Bc7), (745, Rgba8)]);
    assert_eq!(load(1000, 1000), [(15, Rgba8), (125, Rgba8), (500, Bc7), (1000, Bc7)]);
}

#[test]
fn requested_texture_shrinks_across_formats_without_dropping_to_its_mip_tail() {
    let mut harness = CacheHarness::default();
    let unaligned = harness.add(TestFile::color(500, 500));
    harness.request(unaligned, 0, 0.001);
    harness.run_until_settled();
    let before = harness.cache.stats().memory_bytes;
    let probe = harness.add(TestFile::color(512, 512));
    harness.request(probe, 0, 1.0);
    harness.run_until_settled();
    let peak = harness.cache.stats().peak_memory_bytes;
    harness.remove(probe);

    assert!(before < peak - 100_000);
    harness.cache.set_memory_bytes(peak - 100_000);
    let competitor = harness.add(TestFile::color(512, 512));
    harness.request(competitor, 0, 1.0);
    harness.run_until(|harness| harness.shown_level(competitor) == Some(0));
    let widths: Vec<_> =
        harness.textures[&unaligned].history.iter().map(|image| image.extent().width).collect();
    assert_eq!(widths, [15, 125, 500, 125]);
}

#[test]
fn device_limits_formats_and_sizes() {
    let small_device = Config { max_side: 300, ..Config::default() };
    for config in [
        Config { block_formats: false, ..small_device },
        Config { capabilities: Capabilities::UNCOMPRESSED, ..small_device },
    ] {
        for format in [FormatChoice::Automatic, FormatChoice::Fixed(Format::Bc4)] {
            let images =
                load_images(TestFile::gray(512, 512), config, Options { format, srgb: None });
            assert_eq!(images, [16, 128, 256].map(|width| (width, Format::R8)));
        }
    }
}

#[test]
fn lossless_file_is_uncompressed_unless_a_format_is_fixed() {
    let settings = Settings { goal: Goal::Lossless, ..Settings::default() };
    let file = Box::leak(Box::new(TestFile::encode(Extent::new(64, 64), Channels::Rgb, &settings)));
    for (format, expected) in [
        (FormatChoice::Automatic, Format::Rgba8),
        (FormatChoice::SamplesRgb, Format::Rgba8),
        (FormatChoice::Fixed(Format::Bc7), Format::Bc7),
    ] {
        let images = load_images(file, Config::default(), Options { format, srgb: None });
        assert_eq!(images, [(16, expected), (64, expected)]);
    }
}

#[test]
fn options_select_the_format_and_srgb() {
    let bc7_for_bc4 = FormatChoice::With(|texture| match texture.default_format() {
        Format::Bc4 => Format::Bc7,
        format => format,
    });
    for (file, format, srgb, expected) in [
        (TestFile::gray(64, 64), FormatChoice::default(), None, (Format::Bc4, false)),
        (TestFile::gray(64, 64), FormatChoice::SamplesRgb, None, (Format::Bc7, false)),
        (TestFile::gray(64, 64), FormatChoice::Fixed(Format::Bc7Srgb), None, (Format::Bc7, true)),
        (TestFile::gray(64, 64), bc7_for_bc4, None, (Format::Bc7, false)),
        (TestFile::gray(64, 64), FormatChoice::Fixed(Format::Bc1), Some(true), (Format::Bc1, true)),
        (TestFile::color(64, 64), FormatChoice::default(), None, (Format::Bc7, true)),
        (TestFile::color(64, 64), FormatChoice::default(), Some(false), (Format::Bc7, false)),
        (TestFile::color(64, 64), FormatChoice::Fixed(Format::Bc5), None, (Format::Bc5, false)),
    ] {
        let mut harness = CacheHarness::default();
        let id = harness.add_with(file, file.source(), Options { format, srgb });
        harness.run_until_settled();
        assert_eq!(harness.cache.shown(id).map(|image| (image.format, image.srgb)), Some(expected));
    }
}

#[test]
fn request_for_a_missing_level_is_rejected_without_side_effects() {
    let mut harness = CacheHarness::default();
    let id = harness.add(TestFile::color(16, 16));
    harness.cache.request(id, MipLevel(255), 1.0).unwrap();
    harness.run_until_settled();
    for level in [6, 255].map(MipLevel) {
        let error = harness.cache.request(id, level, 1.0).unwrap_err();
        assert_matches!(error, Error::NoSuchLevel { coarsest: MipLevel(4), .. });
    }
    harness.request(id, 0, 1.0);
    harness.run_until_settled();
    assert_eq!(harness.shown_level(id), Some(0));
}

#[test]
fn footprints_give_a_texel_for_each_pixel() {
    // At 90 degrees and 1024 rows, 1 m at a distance of 1 m covers 512 pixels.
    let view = View::perspective(std::f32::consts::FRAC_PI_2, 1024);
    let mip = |distance, density| view.footprint(distance, density).mip(Extent::new(1024, 512)).0;
    assert_eq!(
        [0.0, 0.9, 1.1, 1.9, 2.1, 1e9].map(|distance| mip(distance, 1.0)),
        [0, 0, 1, 1, 2, 10]
    );
    assert_eq!([mip(2.1, 0.25), mip(2.1, 4.0), mip(f32::NAN, 1.0), mip(-1.0, 1.0)], [0, 4, 0, 0]);
    assert_eq!(View::orthographic(8.0, 512).footprint(99.0, 0.5), Footprint(1.0 / 128.0));
}
