//! Which existing files a build replaces.

use std::fs;

use mipwave::io::Overwrite;
use mipwave_assets::Build;
use mipwave_assets::Status::{Encoded, Failed, Mirrored};

use crate::project::{Project, assert_error, create_model, list_sources};

#[test]
fn modified_outputs_are_replaced_only_with_force() {
    for name in ["m.gltf", "m.bin"] {
        let project = Project::with_model();
        project.run();
        let output = format!("out/{name}");
        let original = project.read(&output);
        project.write(&output, "edited");
        for _ in 0..2 {
            assert_error(&project.run(), name, "it was modified after the build wrote it");
            assert_eq!(project.read(&output), b"edited");
        }
        assert_eq!(list_sources(&project.run_with_force(), Mirrored), name);
        assert_eq!(project.read(&output), original);
    }
}

#[test]
fn foreign_files_are_replaced_only_with_force() {
    let project = Project::with_model();
    project.write("out/wall.mwt", "foreign");
    project.write("out/m.bin", "foreign");
    let report = project.run();
    assert_eq!(list_sources(&report, Failed), "m.bin|m.gltf|wall.png");
    assert_error(&report, "m.bin", "it exists, and no earlier build wrote it");
    assert_eq!([project.read("out/wall.mwt"), project.read("out/m.bin")], [b"foreign"; 2]);
    assert_eq!(project.run_with_force().errors().count(), 0);
    assert_eq!(project.read("out/m.bin"), b"mesh");
}

#[test]
fn output_directory_must_not_be_a_file() {
    let project = Project::with_images("a.png");
    let error = Build::new(project.path("art"), project.path("art/a.png")).run().unwrap_err();
    assert!(error.to_string().contains("a.png: it is a file"), "{error}");
}

#[test]
fn sources_are_never_replaced_or_removed() {
    let project = Project::with_model();
    let original = project.read("art/m.gltf");
    let mut build = Build::new(project.path("art"), project.path("art"));
    build.overwrite = Overwrite::AnyFile;
    build.prune = true;
    assert_eq!(list_sources(&build.run().unwrap(), Failed), "m.gltf");
    assert_eq!(project.read("art/m.gltf"), original);

    project.write("art/mipwave.toml", "exclude = ['*']");
    assert_eq!(build.run().unwrap().removed, ["wall.mwt"]);
    assert_eq!(project.list_files("art"), "m.bin|m.gltf|mipwave.toml|wall.png");
}

#[test]
fn second_source_directory_cannot_replace_the_outputs_of_the_first() {
    let project = Project::with_model();
    project.run();
    let read_outputs =
        || ["out/m.gltf", "out/m.bin", "out/wall.mwt"].map(|name| project.read(name));
    let original = read_outputs();

    project.write_image("other/wall.png", 9);
    project.write_image("other/floor.png", 9);
    project.write("other/m.bin", "mesh");
    project.write_model("other/m.gltf", &create_model("floor.png"));
    let mut build = Build::new(project.path("other"), project.path("out"));
    build.prune = true;
    let report = build.run().unwrap();
    assert_eq!(list_sources(&report, Failed), "m.gltf|wall.png");
    assert_error(&report, "m.gltf", "which is in another source directory");
    assert_eq!(read_outputs(), original);

    let report = project.run_with_prune();
    assert_eq!(report.errors().count() + report.orphans.len(), 0);
    assert_eq!(project.list_files("out"), "floor.mwt|m.bin|m.gltf|wall.mwt");
}

#[test]
fn renamed_source_directory_keeps_its_outputs() {
    let project = Project::with_model();
    project.run();
    fs::rename(project.path("art"), project.path("renamed")).unwrap();
    project.write("renamed/m.bin", "more");
    let report = project.run_between("renamed", "out");
    assert_eq!(list_sources(&report, Mirrored), "m.bin");
    assert_eq!(list_sources(&report, Encoded), "");
}

#[cfg(unix)]
#[test]
fn target_of_a_symlinked_output_is_never_written() {
    for (source, output) in [("wall.png", "out/wall.mwt"), ("m.bin", "out/m.bin")] {
        let project = Project::with_model();
        project.run();
        let original = project.read(output);
        fs::rename(project.path(output), project.path("target")).unwrap();
        std::os::unix::fs::symlink("../target", project.path(output)).unwrap();
        project.write_image(&format!("art/{source}"), 9);

        assert_error(&project.run(), source, "it is a symlink");
        assert_eq!(project.run_with_force().errors().count(), 0);
        assert_eq!(project.read("target"), original);
        assert_ne!(project.read(output), original);
    }
}

#[cfg(unix)]
#[test]
fn symlinks_never_lead_a_write_outside_the_output_directory() {
    let project = Project::with_images("sub/deep/a.png");
    project.write("elsewhere/keep.txt", "keep");
    fs::create_dir(project.path("out")).unwrap();
    std::os::unix::fs::symlink("../elsewhere", project.path("out/sub")).unwrap();
    assert_error(
        &project.run_with_force(),
        "sub/deep/a.png",
        "link sub leads outside the output directory",
    );

    let journal = "out/.mipwave-build.journal";
    project.remove(journal);
    std::os::unix::fs::symlink("../elsewhere/keep.txt", project.path(journal)).unwrap();
    assert!(project.create_build().run().is_err());
    assert_eq!(project.list_files("elsewhere"), "keep.txt");
    assert_eq!(project.read("elsewhere/keep.txt"), b"keep");
}
