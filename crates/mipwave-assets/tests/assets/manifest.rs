//! The build manifest under deletion, corruption, a killed build and concurrent builds.

use std::fs::File;
use std::io::Write;
use std::ops::ControlFlow;
use std::panic::catch_unwind;
use std::thread;

use mipwave_assets::Status::{Encoded, Mirrored, Skipped};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use crate::project::{Project, list_sources};

const MANIFEST: &str = "out/.mipwave-build.json";
const JOURNAL: &str = "out/.mipwave-build.journal";

#[test]
fn lost_manifest_encodes_everything_and_needs_no_force() {
    let project = Project::with_model();
    project.run();
    project.remove(MANIFEST);
    project.write("art/m.bin", "more");
    let report = project.run();
    assert_eq!(list_sources(&report, Encoded), "wall.png");
    assert_eq!(list_sources(&report, Mirrored), "m.bin");

    project.write(MANIFEST, "{");
    assert_eq!(list_sources(&project.run(), Encoded), "wall.png");
}

#[test]
fn identical_outputs_are_adopted_without_any_record() {
    let project = Project::with_model();
    project.run();
    project.remove(MANIFEST);
    project.remove(JOURNAL);
    assert_eq!(list_sources(&project.run(), Skipped), "m.bin|m.gltf");
    project.write("art/m.bin", "more");
    assert_eq!(list_sources(&project.run(), Mirrored), "m.bin");
}

#[test]
fn manifest_of_version_0_1_0_identifies_its_outputs() {
    let project = Project::with_model();
    project.write_image("art/wip/secret.png", 3);
    project.run();
    let entries = ["m.bin", "m.gltf", "wall.mwt", "wip/secret.mwt"].map(|output| {
        let content = xxh3_64(&project.read(&format!("out/{output}")));
        (output.to_owned(), json!({ "recipe": 1, "content": content }))
    });
    project.write(MANIFEST, json!(serde_json::Map::from_iter(entries)).to_string());
    project.remove(JOURNAL);

    project.write("art/m.bin", "more");
    project.write("art/mipwave.toml", "exclude = ['wip']");
    let report = project.run();
    assert_eq!(list_sources(&report, Mirrored), "m.bin");
    assert_eq!(report.removed, ["wip/secret.mwt"]);
}

#[test]
fn killed_build_keeps_its_progress() {
    let project = Project::with_images("a.png|b.png|c.png");
    let mut build = project.create_build();
    build.threads = 1;
    // A panic skips the end of the build, as a kill does.
    let result = catch_unwind(|| {
        build.run_with(|progress| {
            assert!(progress.done < 2, "simulated kill");
            ControlFlow::Continue(())
        })
    });
    assert!(result.is_err() && !project.path(MANIFEST).exists());
    let mut journal = File::options().append(true).open(project.path(JOURNAL)).unwrap();
    journal.write_all(b"\n[\"c.mwt\",{\"input_h").unwrap();
    let temp_file = File::create(project.path("out/.mipwave-Ab12Cd.tmp")).unwrap();
    temp_file.set_modified(std::time::UNIX_EPOCH).unwrap();
    drop((journal, temp_file));

    assert_eq!(list_sources(&project.run(), Skipped), "a.png|b.png");
    assert_eq!(project.list_files("out"), "a.mwt|b.mwt|c.mwt");
}

#[test]
fn concurrent_builds_write_each_output_once() {
    let project = Project::with_model();
    (0..8).for_each(|index| project.write_noise(&format!("art/{index}.png"), 3));
    let reports = thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| project.run())).map(|thread| thread.join().unwrap())
    });
    let count_status =
        |status| reports.iter().flat_map(|report| report.with_status(status)).count();
    assert_eq!([Encoded, Mirrored, Skipped].map(count_status), [9, 2, 3 * 11]);
}

#[test]
fn up_to_date_build_modifies_no_file() {
    let project = Project::with_model();
    project.run();
    for name in [MANIFEST, JOURNAL] {
        let file = File::options().write(true).open(project.path(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    project.run();
    for name in [MANIFEST, JOURNAL] {
        assert_eq!(
            project.path(name).metadata().unwrap().modified().unwrap(),
            std::time::UNIX_EPOCH
        );
    }
}

#[test]
fn entry_is_removed_with_its_output() {
    let project = Project::with_images("deleted.png|pruned.png|kept.png");
    let is_recorded = |name| {
        [MANIFEST, JOURNAL]
            .map(|file| String::from_utf8(project.read(file)).unwrap().contains(name))
    };
    project.run();
    for name in ["art/deleted.png", "out/deleted.mwt", "art/pruned.png"] {
        project.remove(name);
    }
    project.run();
    assert_eq!(["deleted", "pruned"].map(is_recorded), [[false; 2], [true; 2]]);
    project.run_with_prune();
    assert_eq!(["pruned", "kept"].map(is_recorded), [[false; 2], [true; 2]]);
}
