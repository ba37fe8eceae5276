//! Every URI of a converted model resolves, or the model is not written.

use mipwave_assets::Status::{Failed, Mirrored};
use serde_json::{Value, json};

use crate::project::{Project, assert_error, create_model, find_mipwave_uri, list_sources};

/// Changes `model` as a build does whose only texture is at `uri`, and has the fallback of `converted`.
fn add_extension(model: &mut Value, uri: &str, converted: &Value) {
    let fallback = converted["images"][0]["uri"].as_str().unwrap();
    assert!(fallback.starts_with("data:image/png;base64,iVBOR"));
    let images = model["images"].as_array_mut().unwrap();
    images[0] = json!({ "uri": fallback });
    images.push(json!({ "uri": uri }));
    let extension = json!({ "source": images.len() - 1 });
    model["textures"][0]["extensions"]["MIPWAVE_texture"] = extension;
    let mut names = model["extensionsUsed"].as_array().cloned().unwrap_or_default();
    names.push("MIPWAVE_texture".into());
    model["extensionsUsed"] = names.into();
}

#[test]
fn only_the_sampled_images_change() {
    let project = Project::with_images("maps/old leaf.png");
    let mut model = create_model("");
    model["extras"] = json!({ "exact": 0.123_456_789_012_345_67, "uri": "not a file" });
    model["buffers"][0]["uri"] = "tree%20mesh.bin".into();
    model["images"] = json!([
        { "uri": "../maps/old%20leaf.png", "mimeType": "image/png" },
        { "uri": "data:image/png;base64,AAAA" },
        { "uri": "https://example.com/a.png" },
        { "uri": "sky.ktx2", "mimeType": "image/ktx2" },
    ]);
    model["materials"][0]["occlusionTexture"] = json!({ "index": 99 });
    project.write("art/tree/tree.gltf", format!("\u{feff}{model}"));
    project.write("art/tree/tree mesh.bin", "mesh");
    project.write("art/tree/sky.ktx2", "sky");

    let report = project.run();
    assert_eq!(list_sources(&report, Mirrored), "tree/sky.ktx2|tree/tree mesh.bin|tree/tree.gltf");
    assert!(report.to_string().contains("tree/tree.gltf: 3 of its images not converted"));
    assert_eq!(project.read("out/tree/tree mesh.bin"), b"mesh");
    let converted = project.read_model("out/tree/tree.gltf");
    add_extension(&mut model, "../maps/old%20leaf.mwt", &converted);
    assert_eq!(converted, model);
}

#[test]
fn uris_are_rewritten_to_the_exact_output_name() {
    for (file, uri, expected) in [
        ("my w\u{e4}ll.png", "my%20w%C3%A4ll%2Epng", "my%20w%C3%A4ll.mwt"),
        ("w\u{e4}ll.png", "WA\u{308}LL.png", "w%C3%A4ll.mwt"),
        ("maps/wall.png", "Maps\\Wall.PNG", "maps/wall.mwt"),
        ("wall.png", "./missing/../wall.png", "wall.mwt"),
        ("100% #1.png", "100% #1.png", "100%25%20%231.mwt"),
    ] {
        let project = Project::with_images(file);
        let mut model = create_model(uri);
        model["buffers"][0]["uri"] = "M.BIN".into();
        project.write_model("art/m.gltf", &model);
        project.write("art/m.bin", "mesh");
        assert_eq!(project.run().errors().count(), 0, "{uri}");
        let converted = project.read_model("out/m.gltf");
        assert_eq!(find_mipwave_uri(&converted, 0), expected);
        assert_eq!(converted["buffers"][0]["uri"], "m.bin");
        assert!(project.path("out").join(file).with_extension("mwt").is_file());
    }
}

#[test]
fn files_that_extensions_name_are_copied() {
    let project = Project::with_model();
    project.write("art/lamp.ies", "lamp");
    project.write_image("art/sky.png", 3);
    project.write_model("art/part.gltf", &create_model("wall.png"));
    let mut model = create_model("wall.png");
    model["images"] = json!([{ "uri": "wall.png" }, { "uri": "sky.png" }]);
    model["extensions"] = json!({
        "EXT_lights_ies": { "lights": [{ "uri": "lamp.ies" }] },
        "EXT_lights_image_based": { "lights": [{ "specularImages": [[1]] }] },
        "EXT_parts": { "uri": "part.gltf" },
    });
    project.write_model("art/m.gltf", &model);
    project.run();
    assert_eq!(project.list_files("out"), "lamp.ies|m.bin|m.gltf|part.gltf|sky.png|wall.mwt");
}

#[test]
fn webp_with_a_fallback_is_copied_and_without_one_is_encoded() {
    let project = Project::with_model();
    project.write_image("art/wall.webp", 3);
    let mut model = create_model("wall.png");
    model["images"] = json!([{ "uri": "wall.png" }, { "uri": "wall.webp" }]);
    model["textures"][0]["extensions"] = json!({ "EXT_texture_webp": { "source": 1 } });
    model["extensionsUsed"] = json!(["EXT_texture_webp"]);
    project.write_model("art/m.gltf", &model);
    project.run();
    assert_eq!(project.list_files("out"), "m.bin|m.gltf|wall.mwt|wall.webp");
    let converted = project.read_model("out/m.gltf");
    add_extension(&mut model, "wall.mwt", &converted);
    assert_eq!(converted, model);

    project.remove("art/wall.png");
    model["extensionsUsed"] = json!(["EXT_texture_webp"]);
    model["images"] = json!([{ "uri": "wall.webp", "mimeType": "image/webp" }]);
    model["textures"] = json!([{ "extensions": { "EXT_texture_webp": { "source": 0 } } }]);
    model["extensionsRequired"] = json!(["EXT_texture_webp"]);
    project.write_model("art/m.gltf", &model);
    project.run();
    assert_eq!(project.list_files("out"), "m.bin|m.gltf|wall.mwt");
    let converted = project.read_model("out/m.gltf");
    let mut expected = create_model("");
    add_extension(&mut expected, "wall.mwt", &converted);
    assert_eq!(converted, expected);
}

#[test]
fn model_is_not_written_if_a_dependency_fails() {
    for (file, content) in [
        ("art/wall.png", "not an image"),
        ("art/wall.jpg", "same output"),
        ("out/wall.mwt", "foreign"),
    ] {
        let project = Project::with_model();
        project.write(file, content);
        assert_error(&project.run(), "m.gltf", "it refers to `wall.png`, which could not be built");
        assert!(!project.path("out/m.gltf").exists());
    }
}

#[test]
fn excluded_and_hidden_files_are_never_published() {
    for (uri, expected) in [
        ("secret.png", "`secret.png`, which mipwave.toml excludes"),
        ("wip/a.png", "`wip/a.png`, which mipwave.toml excludes"),
        ("WIP/A.png", "it refers to `WIP/A.png`"),
        (".env", "`.env`, which is hidden"),
        ("%2Egit/a.png", "`.git/a.png`, which is hidden"),
    ] {
        for array in ["images", "buffers"] {
            let project =
                Project::with_images("wall.png|secret.png|wip/a.png|.env|.git/a.png|m.bin");
            project.write("art/mipwave.toml", "exclude = ['secret.png', 'wip']");
            let mut model = create_model("wall.png");
            model[array][0]["uri"] = uri.into();
            project.write_model("art/m.gltf", &model);
            assert_error(&project.run(), "m.gltf", expected);
            assert_eq!(project.list_files("out"), "wall.mwt");
        }
    }
}

#[test]
fn invalid_model_fails_alone() {
    let project = Project::with_images("a.png|m.bin");
    project.write("outside.png", "");
    let outside = "outside the source directory";
    let with_image = |uri| create_model(uri).to_string();
    for (model, expected) in [
        ("{".into(), "cannot read the glTF data"),
        ("[]".into(), "not a glTF 2 model"),
        (
            with_image("a.png").replace(r#""index":0"#, r#""index":"0""#),
            r#"baseColorTexture/index must be a non-negative integer, not "0""#,
        ),
        (with_image("missing.png"), "it refers to `missing.png`, which is missing"),
        (with_image("model.GLTF"), "which could not be built"),
        (with_image("../outside.png"), outside),
        (with_image("%2e%2e/outside.png"), outside),
        (with_image("/outside.png"), outside),
        (with_image("C:\\art\\a.png"), outside),
        (with_image("file:///art/a.png"), outside),
    ] {
        project.write("art/model.GLTF", model);
        let report = project.run();
        assert_eq!(list_sources(&report, Failed), "model.GLTF");
        assert_error(&report, "model.GLTF", expected);
    }
    assert!(project.path("out/a.mwt").exists() && !project.path("out/model.GLTF").exists());
}

#[test]
fn values_of_the_wrong_type_do_not_panic() {
    let project = Project::with_model();
    let pointers = [
        "/images",
        "/images/0",
        "/images/0/uri",
        "/textures",
        "/textures/0",
        "/textures/0/source",
        "/textures/0/extensions",
        "/textures/0/extensions/EXT_texture_webp",
        "/materials",
        "/materials/0",
        "/materials/0/pbrMetallicRoughness/baseColorTexture",
        "/extensionsUsed",
    ];
    for pointer in pointers {
        for value in [json!(null), json!(-1), json!(1e300), json!([0]), json!({ "0": 0 })] {
            let mut model = create_model("wall.png");
            model["textures"][0]["extensions"] = json!({ "EXT_texture_webp": { "source": 0 } });
            model["extensionsUsed"] = json!(["EXT_texture_webp"]);
            *model.pointer_mut(pointer).unwrap() = value;
            project.write_model("art/m.gltf", &model);
            assert_eq!(project.run().errors().count(), 0, "{model}");
        }
    }
}
