//! The height commands, `info` and `bench` with wavelet storage.

use serde_json::json;

use super::{LAKE, TERRAIN, create_sandbox, parse_floats};

#[test]
fn every_command_works_on_an_error_bounded_file() {
    let sandbox = create_sandbox();
    let flags = "--storage wavelet --max-error 0.01 --bits 4 --spacing 2,3 --origin -64,10";
    let report = sandbox.json(&format!("height encode {LAKE} -o a.mwh {flags} --json"));
    let comparison = sandbox.json(&format!("height compare {LAKE} a.mwh --json"));
    assert!((0.009..=0.01).contains(&comparison["max_error"].as_f64().unwrap()));
    assert_eq!(report["max_error"], comparison["max_error"]);
    assert_eq!(
        (&report["holes"], &comparison["mismatched_holes"]),
        (&comparison["holes"], &json!(0))
    );
    assert!(report["blocks"]["rms_error"].as_f64() > report["rms_error"].as_f64());
    assert_eq!(report["bytes"], sandbox.read("a.mwh").len());

    let info = sandbox.json("info a.mwh --json");
    let expected = json!({
        "storage": "wavelet", "version": 2, "format": "dense4", "tiles": 9,
        "spacing": [2.0, 3.0], "origin": [-64.0, 10.0], "height_range": report["height_range"],
    });
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| assert_eq!(&info[key], value, "{key}"));
    assert!(
        sandbox
            .ok("info a.mwh")
            .contains("wavelet storage, within 0.01 m, 9 tiles, loads as dense4")
    );
    assert_eq!(sandbox.json("bench a.mwh --json")["width"], 150);
    assert!(sandbox.ok("height decode a.mwh -o a.ktx2").contains("Rgba32Uint"));

    let prefix_len = info["levels"][2]["prefix_bytes"].as_u64().unwrap() as usize;
    sandbox.write("prefix.mwh", &sandbox.read("a.mwh")[..prefix_len]);
    assert!(sandbox.ok("height decode prefix.mwh -o far.r32 --mip 2").contains("38x23"));
    assert!(sandbox.error("height decode prefix.mwh -o near.r32 --mip 1").contains("cut short"));
}

#[test]
fn lossless_files_decode_to_their_source() {
    let sandbox = create_sandbox();
    let printed = sandbox.ok(&format!("height encode {TERRAIN} -o a.mwh --lossless"));
    assert!(
        printed.contains("stored: max error 0 m")
            && printed.contains("as dense8 blocks: max error")
    );
    sandbox.ok("height decode a.mwh -o a.r32");
    assert!(sandbox.read("a.r32") == sandbox.read(TERRAIN));
}

#[test]
fn adjacent_files_become_one_world() {
    let sandbox = create_sandbox();
    sandbox.write("N44W072.hgt", [1i16, 2, 3, 4].map(i16::to_be_bytes).concat());
    sandbox.write("N44W071.hgt", [2i16, 5, 4, 6].map(i16::to_be_bytes).concat());
    let report = sandbox.json("height encode N44W071.hgt N44W072.hgt -o a.mwh --lossless --json");
    assert_eq!(report["spacing"], json!([79_530.0, 111_122.0]));
    sandbox.ok("height decode a.mwh -o a.r32");
    assert_eq!(parse_floats(&sandbox.read("a.r32")), [1.0, 2.0, 5.0, 3.0, 4.0, 6.0]);
}

#[test]
fn flags_of_the_other_storage_are_refused() {
    let sandbox = create_sandbox();
    for (flags, expected) in [
        ("--storage wavelet", "wavelet storage needs --max-error METERS or --lossless"),
        ("--lossless --tile 65", "--tile does not apply to wavelet storage"),
        ("--lossless --classic", "--classic does not apply to wavelet storage"),
        ("--lossless --storage blocks", "--lossless needs --storage wavelet"),
        ("--spacing 2", "--spacing needs --storage wavelet"),
        ("--max-error 1 --bits 4", "--max-error together with a format needs --storage wavelet"),
        ("--max-error 0.00001", "--storage wavelet meets any bound"),
        ("--lossless --sea-level 1e37", "terrain_129x129.r32: invalid sea level"),
        (LAKE, "more than one input needs --storage wavelet"),
    ] {
        let error = sandbox.error(&format!("height encode {TERRAIN} {flags} -o a.mwh"));
        assert!(error.contains(expected), "{error}");
    }
    assert!(!sandbox.path("a.mwh").exists());
}
