//! The kind and the alpha that a name and its texels indicate.

use mipwave::Extent;
use mipwave::texture::{Alpha, Description, Image, Kind, decode_mip_chain};
use mipwave_assets::{Options, Source};

use crate::images::{Texels, generate};

fn detect(stem: &str, image: &Image<'static>) -> Description {
    let source = Source::new(format!("{stem}.png"), image.clone());
    source.settings(&Options::default()).unwrap().description
}

#[test]
fn realistic_names_get_their_kind() {
    let lines = include_str!("names.txt").lines();
    let mut name_count = 0;
    let mut mismatches = Vec::new();
    for (seed, line) in (0..).zip(lines.filter(|line| !line.is_empty() && !line.starts_with('#'))) {
        let (kind, line) = line.split_once(' ').unwrap();
        let (texels, names) = line.split_once(' ').unwrap();
        let image = texels.parse::<Texels>().unwrap().generate(seed * 8);
        for name in names.split(", ") {
            name_count += 1;
            let detected = detect(name, &image).kind;
            if detected != kind.parse().unwrap() {
                mismatches.push(format!("{name} with {texels} texels is {detected}, not {kind}"));
            }
        }
    }
    assert!(name_count >= 150, "{name_count}");
    assert!(mismatches.is_empty(), "{mismatches:#?}");
}

#[test]
fn texels_decide_between_the_meanings_of_a_word() {
    let [picture, gray, packed] =
        [Texels::Picture, Texels::Gray, Texels::Packed].map(|texels| texels.generate(1));
    for name in ["wood_rough", "robot_arm_2k", "Gas_Mask", "lava_flow", "Rock_Roughness"] {
        let kinds = [&picture, &gray, &packed].map(|image| detect(name, image).kind);
        assert_eq!(kinds, [Kind::Color, Kind::Data, Kind::Data], "{name}");
    }
}

#[test]
fn blue_pictures_are_not_normal_maps() {
    let sky = generate(64, 64, |_, y| [100 + y as u8, 180 + y as u8 / 2, 235]);
    assert_eq!(detect("normal_sky", &sky).kind, Kind::Color);

    let flat = generate(64, 64, |_, _| [128, 128, 255]);
    assert_eq!(detect("paint_albedo", &flat).kind, Kind::Color);
    assert_eq!(detect("flat", &flat).kind, Kind::Normal);
}

#[test]
fn a_property_after_a_color_word_is_in_alpha() {
    let image = Texels::Sprite.generate(1);
    for name in ["ground037_alb_ht", "Rock_AlbedoHeight", "cliff_color_roughness_2k"] {
        let description = detect(name, &image);
        assert_eq!((description.kind, description.alpha), (Kind::Color, Alpha::Data), "{name}");
    }
    assert_eq!(detect("Leaf_BaseColor_Opacity", &image).alpha, Alpha::Transparency);
}

#[test]
fn packed_normals_keep_their_blue_in_every_mip() {
    let image = Texels::PackedNormals.generate(1);
    let blue_sum: usize =
        image.texels().iter().skip(2).step_by(3).map(|&blue| usize::from(blue)).sum();
    let mean_blue = (blue_sum / image.extent().area() as usize) as u8;
    let (file, summary) =
        Source::new("rock_normal_ao.png", image).encode(&Options::default()).unwrap();
    assert_eq!((summary.usage.kind, summary.gpu.format), ("normal", "bc7"));

    let smallest = decode_mip_chain(&file).unwrap().pop().unwrap();
    assert!(smallest.texels()[2].abs_diff(mean_blue) <= 2, "{smallest:?} against {mean_blue}");
}

#[test]
fn options_override_detection() {
    let options = Options { kind: Some(Kind::Data), ..Options::default() };
    let source = Source::new("rock_albedo.png", Texels::Normals.generate(1));
    let (_, summary) = source.encode(&options).unwrap();
    assert_eq!(summary.usage.kind, "data");
    assert!(summary.origin.kind_reason.contains("flag"), "{summary:#}");
}

/// Chroma subsampling gives all channels the same fine detail, as a picture has.
#[test]
fn jpeg_does_not_turn_packed_data_into_a_picture() {
    for (name, texels, expected) in [
        ("rock_arm_4k", Texels::Dielectric, Kind::Data),
        ("plate_arm_4k", Texels::Packed, Kind::Data),
        ("Default_metalRoughness", Texels::Packed, Kind::Data),
        ("rock_nor_gl_4k", Texels::Normals, Kind::Normal),
        ("robot_arm_4k", Texels::Picture, Kind::Color),
    ] {
        let image = subsample_chroma(&texels.generate(1));
        assert_eq!(detect(name, &image).kind, expected, "{name}");
    }
}

/// Keeps the luma of an RGB `image`, and gives each 4x4 block the chroma of one texel.
fn subsample_chroma(image: &Image) -> Image<'static> {
    let Extent { width, height } = image.extent();
    let rgba = image.to_rgba();
    let read = |x, y| rgba[(y * width + x) as usize].map(f32::from);
    let luma = |[r, g, b, _]: [f32; 4]| 0.299 * r + 0.587 * g + 0.114 * b;
    generate(width, height, |x, y| {
        let chroma = read(x & !3, y & !3);
        [0, 1, 2].map(|c| (chroma[c] - luma(chroma) + luma(read(x, y))) as u8)
    })
}
