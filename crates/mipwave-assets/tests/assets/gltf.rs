//! The texture settings that follow from a model's materials and samplers.

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageEncoder};
use mipwave::Extent;
use mipwave::texture::{Alpha, Cutoff, Format, Kind};
use mipwave_assets::Status::{Encoded, Mirrored};
use mipwave_assets::plan_textures;
use serde_json::{Value, json};

use crate::project::{Project, create_model, find_mipwave_uri, list_sources};

/// A model in which `materials` sample `wall.png` through texture 0.
fn create_model_with(materials: Value) -> Value {
    let mut model = create_model("wall.png");
    model["materials"] = materials;
    model
}

fn create_base_color_material(alpha_mode: &str, alpha_cutoff: f64) -> Value {
    json!({
        "alphaMode": alpha_mode,
        "alphaCutoff": alpha_cutoff,
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
    })
}

/// The URI of the `.mwt` file that the slot at `pointer` samples.
fn find_slot_uri<'a>(model: &'a Value, pointer: &str) -> &'a str {
    let texture = model.pointer(pointer).unwrap()["index"].as_u64().unwrap();
    find_mipwave_uri(model, texture as usize)
}

#[test]
fn slots_set_the_kind_and_keep_the_sampled_channels() {
    for (slot, kind, expected_format) in [
        ("emissiveTexture", Kind::Color, Format::Bc7),
        ("sheenColorTexture", Kind::Color, Format::Bc7),
        ("occlusionTexture", Kind::Data, Format::Bc4),
        ("transmissionTexture", Kind::Data, Format::Bc4),
        ("metallicRoughnessTexture", Kind::Data, Format::Bc7),
        ("clearcoatRoughnessTexture", Kind::Data, Format::Bc7),
        ("thicknessTexture", Kind::Data, Format::Bc7),
        ("unknownTexture", Kind::Data, Format::Bc7),
        ("normalTexture", Kind::Normal, Format::Bc5),
        ("clearcoatNormalTexture", Kind::Normal, Format::Bc7),
    ] {
        let project = Project::with_model();
        project.write("art/mipwave.toml", "defaults.quality = 75");
        let texel = if kind == Kind::Normal { [128, 100, 252] } else { [90; 3] };
        project.write_png("art/wall.png", Extent::new(8, 8), 3, &texel.repeat(64));
        let material = json!({ "extensions": { "EXT_any/name": { slot: { "index": 0 } } } });
        project.write_model("art/m.gltf", &create_model_with(json!([material])));
        project.run();
        let texture = project.read_texture("out/wall.mwt");
        assert_eq!(texture.description().kind, kind, "{slot}");
        assert_eq!(texture.default_format(), expected_format, "{slot}");
    }
}

#[test]
fn changing_only_the_sampled_channels_encodes_again() {
    let project = Project::with_model();
    project.write_noise("art/wall.png", 1);
    let mut material = json!({ "occlusionTexture": { "index": 0 } });
    project.write_model("art/m.gltf", &create_model_with(json!([material])));
    project.run();
    material["pbrMetallicRoughness"] = json!({ "metallicRoughnessTexture": { "index": 0 } });
    project.write_model("art/m.gltf", &create_model_with(json!([material])));
    assert_eq!(list_sources(&project.run(), Encoded), "wall.png");
    assert!(project.read_texture("out/wall.mwt").description().samples_rgb);
}

#[test]
fn alpha_mode_and_sampler_set_the_cutoff_and_wrap() {
    let project = Project::with_model();
    let mut model = create_model_with(json!([create_base_color_material("MASK", 0.2)]));
    model["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 1, 1, 0.8]);
    project.write_model("art/m.gltf", &model);
    project.run();
    let description = project.read_texture("out/wall.mwt").description();
    assert_eq!(description.alpha, Alpha::Transparency);
    assert_eq!(description.cutoff, Cutoff::new(0.25).ok());
    assert!(description.wrap);

    model["materials"][0]["alphaCutoff"] = 0.into();
    model["samplers"] = json!([{ "wrapS": 33071 }]);
    model["textures"][0]["sampler"] = 0.into();
    project.write_model("art/m.gltf", &model);
    project.run();
    let description = project.read_texture("out/wall.mwt").description();
    assert_eq!(description.alpha, Alpha::Data);
    assert!(description.cutoff.is_none() && !description.wrap);

    project.write("art/mipwave.toml", "files.'wall.png'.wrap = true");
    project.run();
    assert!(project.read_texture("out/wall.mwt").description().wrap);
}

#[test]
fn nearest_magnification_is_lossless_without_a_rate_setting() {
    for (sampler, config, expected) in [
        (json!({ "magFilter": 9729, "minFilter": 9728 }), "", false),
        (json!({ "magFilter": 9728, "minFilter": 9987 }), "", true),
        (json!({ "minFilter": 9728 }), "", true),
        (json!({ "magFilter": 9728 }), "defaults.quality = 50", false),
    ] {
        let project = Project::with_model();
        project.write_noise("art/wall.png", 3);
        let mut model = create_model("wall.png");
        model["samplers"] = json!([sampler]);
        model["textures"][0]["sampler"] = 0.into();
        project.write_model("art/m.gltf", &model);
        project.write("art/mipwave.toml", config);
        project.run();
        assert_eq!(
            project.read_texture("out/wall.mwt").is_lossless(),
            expected,
            "{sampler} {config}"
        );
    }
}

#[test]
fn integers_may_be_written_as_decimals() {
    let project = Project::with_model();
    let mut model = create_model_with(json!([{ "normalTexture": { "index": 0.0 } }]));
    model["textures"] = json!([{ "source": 0.0, "sampler": 0.0 }]);
    model["samplers"] = json!([{ "wrapT": 33071.0 }]);
    project.write_model("art/m.gltf", &model);
    project.run();
    let description = project.read_texture("out/wall.mwt").description();
    assert!(description.kind == Kind::Normal && !description.wrap, "{description:?}");
}

#[test]
fn exif_orientation_is_ignored_only_in_models() {
    let rotate_90_exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new(&mut jpeg);
    encoder.set_exif_metadata(rotate_90_exif.to_vec()).unwrap();
    encoder.write_image(&[90; 16 * 8], 16, 8, ExtendedColorType::L8).unwrap();
    let project = Project::with_model();
    project.write("art/in_model.jpg", &jpeg);
    project.write("art/alone.jpg", &jpeg);
    project.write_model("art/m.gltf", &create_model("in_model.jpg"));
    project.run();
    assert_eq!(project.read_texture("out/in_model.mwt").extent(), Extent::new(16, 8));
    assert_eq!(project.read_texture("out/alone.mwt").extent(), Extent::new(8, 16));
}

#[test]
fn each_use_of_an_image_gets_its_own_texture() {
    let project = Project::with_model();
    let material = json!({
        "normalTexture": { "index": 0 },
        "occlusionTexture": { "index": 0 },
        "pbrMetallicRoughness": {
            "baseColorTexture": { "index": 0 },
            "metallicRoughnessTexture": { "index": 0, "texCoord": 1 },
        },
    });
    project.write_model("art/m.gltf", &create_model_with(json!([material])));
    project.write_model(
        "art/n.gltf",
        &create_model_with(json!([{ "occlusionTexture": { "index": 0 } }])),
    );
    project.run();
    assert_eq!(
        project.list_files("out"),
        "m.bin|m.gltf|n.gltf|wall.data.mwt|wall.mwt|wall.normal.mwt"
    );
    for (model, slot, kind) in [
        ("out/m.gltf", "pbrMetallicRoughness/baseColorTexture", Kind::Color),
        ("out/m.gltf", "pbrMetallicRoughness/metallicRoughnessTexture", Kind::Data),
        ("out/m.gltf", "occlusionTexture", Kind::Data),
        ("out/m.gltf", "normalTexture", Kind::Normal),
        ("out/n.gltf", "occlusionTexture", Kind::Data),
    ] {
        let model = project.read_model(model);
        let uri = find_slot_uri(&model, &format!("/materials/0/{slot}"));
        assert_eq!(project.read_texture(&format!("out/{uri}")).description().kind, kind, "{slot}");
    }

    for texture in plan_textures(project.path("art")).unwrap() {
        let source = texture.read_source(project.path("art")).unwrap();
        let output = project.read(&format!("out/{}", texture.output.display()));
        assert_eq!(source.encode(&texture.options).unwrap().0, output);
    }

    project.write_model("art/m.gltf", &create_model("wall.png"));
    let report = project.run();
    assert_eq!(list_sources(&report, Mirrored), "m.gltf");
    assert_eq!(report.removed, ["wall.normal.mwt"]);
}

#[test]
fn alpha_modes_get_separate_textures_only_if_the_image_has_alpha() {
    let materials = [("OPAQUE", 0.5), ("BLEND", 0.5), ("MASK", 0.75), ("MASK", 0.25)]
        .map(|(mode, cutoff)| create_base_color_material(mode, cutoff));
    let separate = ["wall.opaque.mwt", "wall.blend.mwt", "wall.mask-192.mwt", "wall.mwt"];
    for (channel_count, expected) in [(4, separate), (3, ["wall.mwt"; 4])] {
        let project = Project::with_model();
        project.write_noise("art/wall.png", channel_count);
        project.write_model("art/m.gltf", &create_model_with(json!(materials)));
        assert_eq!(project.run().errors().count(), 0);
        let model = project.read_model("out/m.gltf");
        let uris = [0, 1, 2, 3].map(|index| {
            find_slot_uri(
                &model,
                &format!("/materials/{index}/pbrMetallicRoughness/baseColorTexture"),
            )
        });
        assert_eq!(uris, expected);
    }
}

#[test]
fn compatible_uses_share_one_texture() {
    let mut emissive_cutout = create_base_color_material("MASK", 0.5);
    emissive_cutout["emissiveTexture"] = json!({ "index": 0 });
    let sheen = json!({ "extensions": { "KHR_materials_sheen": {
        "sheenColorTexture": { "index": 0 },
        "sheenRoughnessTexture": { "index": 0 },
    } } });
    for material in [emissive_cutout, sheen] {
        let project = Project::with_model();
        project.write_model("art/m.gltf", &create_model_with(json!([material])));
        project.run();
        assert_eq!(project.list_files("out"), "m.bin|m.gltf|wall.mwt");
        assert_eq!(project.read_texture("out/wall.mwt").description().kind, Kind::Color);
    }
}
