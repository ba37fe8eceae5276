//! Which files a build converts, copies and skips.

use std::ops::ControlFlow;

use mipwave_assets::Status::{Cancelled, Encoded, Failed, Mirrored, Skipped};

use crate::project::{Project, assert_error, list_sources};

#[test]
fn only_stale_outputs_are_encoded_again() {
    let project = Project::with_images("a.png|b.v2.PNG|c.png|d/e.png|f.png|g.png");
    assert_eq!(list_sources(&project.run(), Encoded), "a.png|b.v2.PNG|c.png|d/e.png|f.png|g.png");
    assert_eq!(list_sources(&project.run(), Encoded), "");

    let intact = project.read("out/c.mwt");
    let mut corrupt = intact.clone();
    *corrupt.last_mut().unwrap() ^= 1;
    project.write_image("art/a.png", 9);
    project.write("out/b.v2.mwt", "");
    project.write("out/c.mwt", corrupt);
    project.write("art/mipwave.toml", "files.d.quality = 10");
    project.remove("out/f.mwt");
    project.write_image("art/g.png", 7);
    let report = project.run();
    assert_eq!(list_sources(&report, Encoded), "a.png|b.v2.PNG|c.png|d/e.png|f.png");
    assert_eq!(list_sources(&report, Skipped), "g.png");
    assert_eq!(project.read("out/c.mwt"), intact);
}

#[test]
fn sources_that_share_an_output_both_fail() {
    let project = Project::with_images("a.png|a.tga|B.png|b.jpg|c.png|\u{c9}.png|e\u{301}.bmp");
    let report = project.run();
    assert_eq!(report.with_status(Failed).count(), 6);
    assert_error(&report, "a.png", "a.png: it would share its output with a.tga");
    assert_eq!(project.list_files("out"), "c.mwt");
}

#[test]
fn output_directory_may_be_the_source_directory_or_inside_it() {
    let project = Project::with_images("a.png|.git/b.png|._a.png|built/c.png");
    assert_eq!(list_sources(&project.run_between("art", "art/built"), Encoded), "a.png");
    assert_eq!(list_sources(&project.run_between("art", "art"), Encoded), "a.png|built/c.png");
}

#[test]
fn outputs_inside_the_source_directory_are_not_sources() {
    let project = Project::with_model();
    project.write("art/mipwave.toml", "copy = ['*']");
    for output in ["art/debug", "art/release", "art/debug", "art/release", "out"] {
        assert_eq!(project.run_between("art", output).errors().count(), 0);
        assert_eq!(project.list_files(output), "m.bin|m.gltf|wall.mwt");
    }
}

#[test]
fn copy_list_passes_files_through() {
    let project = Project::with_images("icon.png|levels/map.png");
    for name in ["a.OGG", "wip/b.ogg", ".c.ogg", "notes.txt", "levels/1.json", "levels/sky.hdr"] {
        project.write(&format!("art/{name}"), name);
    }
    project.write(
        "art/mipwave.toml",
        "exclude = ['wip']\ncopy = ['*.ogg', 'levels/', 'icon.png', '*.toml']",
    );
    assert_eq!(
        list_sources(&project.run(), Mirrored),
        "a.OGG|icon.png|levels/1.json|levels/sky.hdr"
    );
    assert_eq!(
        project.list_files("out"),
        "a.OGG|icon.png|levels/1.json|levels/map.mwt|levels/sky.hdr"
    );
    assert_eq!(project.read("out/icon.png"), project.read("art/icon.png"));
    assert_eq!(list_sources(&project.run(), Mirrored), "");

    project.write("art/mipwave.toml", "");
    project.run();
    assert_eq!(project.list_files("out"), "icon.mwt|levels/map.mwt");
}

#[test]
fn cancelled_build_resumes() {
    let project = Project::with_model();
    let mut build = project.create_build();
    build.threads = 1;
    let report = build.run_with(|progress| match progress.done {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    assert_eq!(report.unwrap().with_status(Cancelled).count(), 2);
    assert!(!project.path("out/m.gltf").exists());

    let report = project.run();
    assert_eq!(report.with_status(Skipped).count(), 1);
    assert_eq!(project.list_files("out"), "m.bin|m.gltf|wall.mwt");
}

#[cfg(unix)]
#[test]
fn source_symlinks_are_followed_except_in_cycles() {
    let project = Project::with_images("a.png");
    project.write_image("shared/b.png", 3);
    for (target, link) in
        [("../shared", "linked"), (".", "cycle"), ("missing", "c.png"), ("missing", "d.txt")]
    {
        std::os::unix::fs::symlink(target, project.path("art").join(link)).unwrap();
    }
    let report = project.run();
    assert_eq!(list_sources(&report, Encoded), "a.png|linked/b.png");
    assert_eq!(list_sources(&report, Failed), "c.png");
}
