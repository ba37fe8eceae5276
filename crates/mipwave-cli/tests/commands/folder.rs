//! `mipwave encode` on a directory. The build's own rules are tested in `mipwave-assets`.

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, without_sizes};

/// Creates a sandbox with a copy of one small image under each of `names`.
fn create_sandbox(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with_fixtures(&["foliage_cutout.png"]);
    names.iter().for_each(|name| sandbox.write(name, sandbox.read("foliage_cutout.png")));
    sandbox
}

#[test]
fn failed_file_does_not_stop_the_build() {
    let sandbox = create_sandbox(&["art/leaf.png", "art/deep/leaf_mask.PNG"]);
    sandbox.write("art/bad.png", "no image");
    sandbox.write("art/ship.glb", "glTF");
    sandbox.write("art/sky.exr", "");
    sandbox.write("art/notes.txt", "ignored");
    sandbox.write("out/old.mwt", "");
    let transcripts = ["", " --json"].map(|flags| {
        let output = sandbox.command(&format!("encode art -o out{flags}")).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    });
    assert_snapshot!(
        without_sizes(&transcripts.join("\n")).replace("art\\\\", "art/").replace('\\', "/")
    );
}

#[test]
fn single_image_matches_its_directory_build() {
    let sandbox = create_sandbox(&["art/deep/leaf.png"]);
    sandbox.write("mipwave.toml", "[files.'art/**']\nlossless = true\nwrap = true");
    for (flags, is_lossless) in [("", true), (" --quality 40", false)] {
        sandbox.ok(&format!("encode art -o out --memory 0{flags}"));
        sandbox.ok(&format!("encode art/deep/leaf.png -o a.mwt{flags}"));
        assert_eq!(sandbox.read("a.mwt"), sandbox.read("out/deep/leaf.mwt"));
        let info = sandbox.json("info a.mwt --json");
        assert_eq!((&info["lossless"], &info["wrap"]), (&is_lossless.into(), &true.into()));
    }
}

#[test]
fn model_converts_alone() {
    let sandbox = create_sandbox(&["leaf.png", "unused.png"]);
    let model = serde_json::json!({
        "asset": { "version": "2.0" },
        "images": [{ "uri": "leaf.png" }],
        "textures": [{ "source": 0 }],
        "materials": [{ "emissiveTexture": { "index": 0 } }],
    });
    sandbox.write("tree.gltf", model.to_string());
    let report = sandbox.json("encode tree.gltf -o out --json");
    let files = report["files"].as_array().unwrap();
    assert_eq!(Vec::from_iter(files.iter().map(|file| &file["output"])), ["leaf.mwt", "tree.gltf"]);
}

#[test]
fn prune_and_force_reach_the_build() {
    let sandbox = create_sandbox(&["art/a.png"]);
    sandbox.write("art/mipwave.toml", "copy = ['*.txt']");
    sandbox.write("art/notes.txt", "original");
    sandbox.ok("encode art -o out");
    sandbox.write("out/notes.txt", "edited");
    std::fs::remove_file(sandbox.path("art/a.png")).unwrap();
    let output = sandbox.command("encode art -o out").output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(
        errors.contains("notes.txt: it was modified after the build wrote it; use --force"),
        "{errors}"
    );
    assert!(!output.status.success() && sandbox.path("out/a.mwt").exists());

    assert_eq!(sandbox.json("encode art -o out --force --prune --json")["removed"][0], "a.mwt");
    assert_eq!(sandbox.read("out/notes.txt"), b"original");
}

#[cfg(unix)]
#[test]
fn interrupted_build_stops_cleanly_and_resumes() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let sandbox = create_sandbox(&["art/a.png", "art/b.png"]);
    // The build blocks on reading its manifest from this FIFO, so the signal's timing is fixed.
    let manifest = sandbox.path("out/.mipwave-build.json");
    std::fs::create_dir(sandbox.path("out")).unwrap();
    assert!(Command::new("mkfifo").arg(&manifest).status().unwrap().success());
    let mut command = sandbox.command("encode art -o out");
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);

    let pipe = std::fs::File::create(&manifest).unwrap();
    Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    assert!(notes.next().unwrap().contains("Interrupt again"));
    drop(pipe);
    assert_eq!(notes.next().unwrap(), "error: interrupted; run the command again to resume");
    assert_eq!(child.wait().unwrap().code(), Some(1));

    std::fs::remove_file(manifest).unwrap();
    assert!(!sandbox.path("out/a.mwt").exists() && !sandbox.path("out/b.mwt").exists());
    sandbox.ok("encode art -o out");
    assert_eq!(sandbox.read("out/a.mwt"), sandbox.read("out/b.mwt"));
}
