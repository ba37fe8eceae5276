//! Content that is lossless by default, and content that only resembles it.

use mipwave::texture::{Goal, Image, Kind, decode_mip_chain};
use mipwave_assets::{DropAmount, Options, PaletteSize, Source};

use crate::images::{Texels, generate, hash, noise, picture_texel};

/// Outlined sprites in 12 colors on a transparent background.
pub fn generate_sprites() -> Image<'static> {
    generate(128, 96, |x, y| {
        let color_index = hash(1, x / 2, y / 2) % 12;
        let [r, g, b, _] = hash(2, color_index, 0).to_le_bytes();
        match (x % 16).abs_diff(8).max((y % 16).abs_diff(8)) {
            0..6 => [r, g, b, 255],
            6 => [10, 10, 20, 255],
            _ => [0; 4],
        }
    })
}

/// Regions with the IDs 0 to 7.
fn generate_ids() -> Image<'static> {
    generate(256, 256, |x, y| [(hash(3, (x + y / 3) / 24, y / 20) % 8) as u8])
}

/// An identity table of 16 entries an axis, with `slices_per_row` blue slices side by side.
fn generate_lut(slices_per_row: u32) -> Image<'static> {
    generate(16 * slices_per_row, 256 / slices_per_row, |x, y| {
        [x % 16, y % 16, y / 16 * slices_per_row + x / 16].map(|entry| entry as u8 * 17)
    })
}

fn is_lossless(name: &str, image: Image<'static>, options: Options) -> bool {
    Source::new(name, image).settings(&options).unwrap().goal == Goal::Lossless
}

#[test]
fn exact_content_is_lossless_and_uncompressed() {
    let swatches = |x: u32, y: u32| [(x * 4) as u8, (y * 4) as u8, hash(4, x, y) as u8];
    let sepia =
        generate(256, 16, |x, y| [9, 8, 6].map(|gain| ((x % 16 + y + x / 16) * gain / 2) as u8));
    let stepped_ids = generate(256, 256, |x, y| [(noise(5, x / 4, y / 4) * 12.0) as u8]);
    let checker = generate(64, 64, |x, y| [100 + 40 * ((x / 8 + y / 8) % 2) as u8]);
    for (name, image, kind, gpu_format) in [
        ("a.png", generate(16, 16, swatches), "color", "rgba8"),
        ("ramp.png", generate(512, 4, |x, y| picture_texel(1, x, y)), "color", "rgba8"),
        ("ui_palette.png", generate(64, 64, swatches), "color", "rgba8"),
        ("heroes.png", generate_sprites(), "color", "rgba8"),
        ("floor.png", checker, "color", "rgba8"),
        ("teal_orange.png", generate_lut(16), "data", "rgba8"),
        ("teal_orange.png", generate_lut(4), "data", "rgba8"),
        ("teal_orange.png", generate_lut(1), "data", "rgba8"),
        ("sepia_lut.png", sepia, "data", "rgba8"),
        ("terrain_id.png", generate_ids(), "data", "r8"),
        ("TerrainMaterialID_4k.png", stepped_ids, "data", "r8"),
        ("level3.png", generate_ids(), "color", "rgba8"),
    ] {
        let source = Source::new(name, image);
        let (file, summary) = source.encode(&Options::default()).unwrap();
        assert!(decode_mip_chain(&file).unwrap()[0] == source.image, "{name}: {summary:#}");
        assert_eq!((summary.usage.kind, summary.gpu.format), (kind, gpu_format), "{name}");
        assert!(summary.origin.lossless_reason.is_some(), "{name}");
    }
}

#[test]
fn gray_and_palettized_photographs_are_lossy() {
    for seed in 0..4 {
        let quantize = |step: u8, dither: u8| {
            generate(128, 128, move |x, y| {
                let offset = (hash(seed, x, y) as u8).checked_rem(dither).unwrap_or(0);
                picture_texel(seed, x, y).map(|value| value.saturating_add(offset) / step * step)
            })
        };
        let gray = |level_count: f32, step: u8| {
            generate(128, 128, move |x, y| [(noise(seed, x, y) * level_count) as u8 * step])
        };
        let images = [
            Texels::Picture.generate(seed),
            quantize(51, 0),
            quantize(32, 0),
            quantize(51, 51),
            gray(255.0, 1),
            gray(16.0, 16),
            gray(16.0, 1),
            generate(64, 64, |x, y| [x * 4, y * 4, (x + y) * 2].map(|value| value as u8)),
        ];
        for (index, image) in images.into_iter().enumerate() {
            assert!(
                !is_lossless("photo.png", image, Options::default()),
                "image {index}, seed {seed}"
            );
        }
    }
}

#[test]
fn a_name_alone_does_not_make_a_picture_exact() {
    for name in ["id_card.png", "lut_desert.png", "paint_palette_albedo.png", "sprite_fire.png"] {
        let source = Source::new(name, Texels::Picture.generate(1));
        let settings = source.settings(&Options::default()).unwrap();
        assert_eq!(
            (settings.goal, settings.description.kind),
            (Goal::default(), Kind::Color),
            "{name}"
        );
    }
}

#[test]
fn large_material_maps_stay_block_compressed() {
    let metalness = generate(256, 256, |x, y| [if noise(1, x, y) > 0.5 { 255 } else { 0 }]);
    assert!(!is_lossless("door_metallic.png", metalness, Options::default()));
}

#[test]
fn any_rate_setting_turns_detection_off() {
    let none = Options::default();
    for options in [
        Options { lossless: Some(false), ..none },
        Options { quality: Some(75), ..none },
        Options { psnr: Some(40.0), ..none },
        Options { bpp: Some(4.0), ..none },
        Options { palette: Some(PaletteSize::Limit(8)), ..none },
        Options { drop: Some(DropAmount::Count(5)), ..none },
        Options { max_weight: Some(1.0), ..none },
    ] {
        assert!(!is_lossless("a.png", generate_sprites(), options), "{options:?}");
    }
    let no_op =
        Options { palette: Some(PaletteSize::Off), drop: Some(DropAmount::Count(0)), ..none };
    assert!(is_lossless("a.png", generate_sprites(), no_op));
}

#[test]
fn a_nearest_sampler_makes_any_image_exact() {
    let mut source = Source::new("a.png", Texels::Picture.generate(1));
    source.samples_nearest = true;
    assert_eq!(source.settings(&Options::default()).unwrap().goal, Goal::Lossless);
}

#[test]
fn every_small_extent_is_classified() {
    for width in [1, 2, 3, 5, 8, 64, 343, 2048] {
        for height in [1, 2, 5, 8, 27, 65] {
            let image = generate(width, height, |x, y| [hash(6, x, y) as u8, 255]);
            let expected = width * height <= 1024 || width.min(height) <= 4;
            assert_eq!(
                is_lossless("a.png", image, Options::default()),
                expected,
                "{width}x{height}"
            );
        }
    }
}
