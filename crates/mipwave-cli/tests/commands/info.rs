//! `mipwave info`, and through it the errors that every command shares.

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, without_sizes};

/// A sandbox that holds `whole.mwt`, and that file's bytes.
fn with_texture() -> (Sandbox, Vec<u8>) {
    let sandbox = Sandbox::with_fixtures(&["foliage_cutout.png"]);
    sandbox.ok("encode foliage_cutout.png -o whole.mwt --alpha-cutoff 0.5 --wrap");
    let file = sandbox.read("whole.mwt");
    (sandbox, file)
}

#[test]
fn a_complete_file() {
    let (sandbox, _) = with_texture();
    assert_snapshot!("text", without_sizes(&sandbox.ok("info whole.mwt")));
    assert_snapshot!("json", without_sizes(&sandbox.ok("info whole.mwt --json")));
}

#[test]
fn a_truncated_file() {
    let (sandbox, file) = with_texture();
    let mip_1 = &sandbox.json("info whole.mwt --json")["levels"][1];
    sandbox.write("cut.mwt", &file[..mip_1["prefix_bytes"].as_u64().unwrap() as usize]);
    assert_snapshot!(without_sizes(&sandbox.ok("info cut.mwt")));
}

#[test]
fn invalid_files() {
    let (sandbox, file) = with_texture();
    let flip_bit =
        |offset: usize| [&file[..offset], &[file[offset] ^ 2], &file[offset + 1..]].concat();
    let errors = [
        ("empty", Vec::new()),
        ("foreign", b"GIF89a".to_vec()),
        ("cut_header", file[..20].to_vec()),
        ("newer", [&file[..4], &[3], &file[5..]].concat()),
        ("damaged_header", flip_bit(20)),
        ("damaged_level", flip_bit(file.len() - 1)),
    ]
    .map(|(name, bytes)| {
        sandbox.write(name, bytes);
        sandbox.error(&format!("info {name}"))
    });
    assert_snapshot!(without_sizes(&errors.join("\n")));
    assert!(sandbox.error("info not\nthere").starts_with("error: not\u{fffd}there: "));
}
