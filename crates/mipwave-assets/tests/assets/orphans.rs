//! Outputs that a build no longer produces.

use mipwave_assets::Status::Failed;

use crate::project::{Project, assert_error, list_sources};

#[test]
fn orphans_are_listed_and_removed_only_by_prune() {
    let project = Project::with_images("a.png|broken.png|d/c.png");
    project.run();
    project.remove("art/d/c.png");
    project.write("art/broken.png", "not an image");
    let report = project.run();
    assert_eq!(list_sources(&report, Failed), "broken.png");
    assert_eq!(report.orphans, ["d/c.mwt"]);
    assert_eq!(project.list_files("out"), "a.mwt|broken.mwt|d/c.mwt");

    let report = project.run_with_prune();
    assert_eq!(report.removed, ["d/c.mwt"]);
    assert!(report.orphans.is_empty() && !project.path("out/d").exists());
    assert_eq!(project.list_files("out"), "a.mwt|broken.mwt");
}

#[test]
fn prune_keeps_modified_and_foreign_files() {
    let project = Project::with_model();
    project.write_image("art/retouched.png", 3);
    project.run();
    project.write("out/m.gltf", "edited");
    for name in ["out/foreign.mwt", "out/retouched.mwt", "out/readme.txt"] {
        project.write(name, project.read("out/wall.mwt"));
    }
    for name in ["m.gltf", "m.bin", "wall.png", "retouched.png"] {
        project.remove(&format!("art/{name}"));
    }
    let report = project.run_with_prune();
    // The edited model may still need its buffer and texture.
    assert_eq!(report.orphans, ["foreign.mwt", "m.bin", "m.gltf", "retouched.mwt", "wall.mwt"]);
    assert!(report.removed.is_empty() && project.path("out/readme.txt").exists());

    project.remove("out/m.gltf");
    assert_eq!(project.run_with_prune().removed, ["m.bin", "wall.mwt"]);
}

#[test]
fn output_of_an_excluded_source_is_removed_while_the_source_exists() {
    let project =
        Project::with_images("a.png|secret.png|wip/deep/b.png|wip/deleted.png|wip/edited.png");
    project.run();
    project.remove("art/wip/deleted.png");
    project.write("out/wip/edited.mwt", "edited");
    project.write("art/mipwave.toml", "exclude = ['secret.png', 'wip/']");
    let report = project.run();
    assert_eq!(report.removed, ["secret.mwt", "wip/deep/b.mwt"]);
    assert_eq!(report.orphans, ["wip/deleted.mwt", "wip/edited.mwt"]);
    assert_eq!(project.list_files("out"), "a.mwt|wip/deleted.mwt|wip/edited.mwt");
}

#[test]
fn excluding_an_image_removes_the_models_that_need_it() {
    let project = Project::with_model();
    project.run();
    project.write("art/mipwave.toml", "exclude = ['wall.png']");
    assert_error(&project.run(), "m.gltf", "`wall.png`, which mipwave.toml excludes");
    assert_eq!(project.list_files("out"), "");
}

#[test]
fn excluding_a_model_removes_its_buffers() {
    let project = Project::with_model();
    project.run();
    project.write("art/mipwave.toml", "exclude = ['*.gltf']");
    assert_eq!(project.run().removed, ["m.bin", "m.gltf"]);
}

#[test]
fn last_good_output_of_a_failing_model_stays_loadable() {
    let project = Project::with_model();
    project.run();
    project.remove("art/wall.png");
    assert_error(&project.run_with_prune(), "m.gltf", "`wall.png`, which is missing");
    assert_eq!(project.list_files("out"), "m.bin|m.gltf|wall.mwt");
}

#[cfg(unix)]
#[test]
fn output_reached_under_another_path_is_not_an_orphan() {
    let project = Project::with_images("old/a.png");
    project.run();
    std::fs::rename(project.path("art/old"), project.path("art/new")).unwrap();
    std::os::unix::fs::symlink("old", project.path("out/new")).unwrap();
    let report = project.run_with_prune();
    assert!(report.orphans.is_empty() && report.removed.is_empty(), "{report:?}");
    assert!(project.path("out/new/a.mwt").is_file());
}
