//! Builds whose source is one model.

use mipwave::texture::Kind;
use mipwave_assets::Build;
use mipwave_assets::Status::{Encoded, Skipped};
use serde_json::json;

use crate::project::{Project, create_model, find_mipwave_uri, list_sources};

#[test]
fn only_the_model_and_its_files_are_built() {
    let project = Project::with_images("maps/wall.png|maps/other.png|m.bin|unrelated/a.png");
    project.write_model("art/m.gltf", &create_model("Maps/WALL.png"));
    project.write("art/broken.glb", "");
    project.write("art/unrelated/mipwave.toml", "not TOML");
    project.write("art/mipwave.toml", "exclude = ['*.gltf']\ncopy = ['*']\ndefaults.max-size = 4");
    assert_eq!(project.run_between("art/m.gltf", "out").errors().count(), 0);
    assert_eq!(project.list_files("out"), "m.bin|m.gltf|maps/wall.mwt");
    assert_eq!(project.read_texture("out/maps/wall.mwt").extent().width, 4);
}

#[test]
fn outputs_of_a_directory_build_are_reused_and_are_not_orphans() {
    let project = Project::with_model();
    project.write_image("art/floor.png", 3);
    project.run();
    let mut build = Build::new(project.path("art/m.gltf"), project.path("out"));
    build.prune = true;
    let report = build.run().unwrap();
    assert_eq!(list_sources(&report, Skipped), "m.bin|m.gltf|wall.png");
    assert!(report.orphans.is_empty() && report.removed.is_empty());
}

#[test]
fn model_built_earlier_keeps_its_use_of_a_shared_image() {
    let project = Project::with_model();
    let mut model = create_model("wall.png");
    model["materials"] = json!([{ "normalTexture": { "index": 0 } }]);
    project.write_model("art/n.gltf", &model);
    project.run_between("art/n.gltf", "out");
    assert_eq!(
        list_sources(&project.run_between("art/m.gltf", "out"), Encoded),
        "wall.png|wall.png"
    );
    for (name, kind) in [("out/m.gltf", Kind::Color), ("out/n.gltf", Kind::Normal)] {
        let model = project.read_model(name);
        let texture = project.read_texture(&format!("out/{}", find_mipwave_uri(&model, 0)));
        assert_eq!(texture.description().kind, kind);
    }
}

#[test]
fn invalid_source_or_output_writes_nothing() {
    let project = Project::with_model();
    project.write("art/short.glb", "glTF");
    let files = project.list_files("");
    for (source, output, expected) in [
        ("art/short.glb", "out", "short.glb: truncated GLB file"),
        ("art/missing.glb", "out", "missing.glb: "),
        ("art/m.gltf", "out.glb", "out.glb: a model converts to several files"),
        ("art/m.gltf", "art", "m.gltf: it would replace a file in the source directory"),
    ] {
        let error = Build::new(project.path(source), project.path(output)).run().unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert!(project.list_files("") == files && !project.path("out").exists());
    }
}
