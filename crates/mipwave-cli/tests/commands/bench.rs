//! `mipwave bench`.

use crate::decode::encoded;

#[test]
fn the_report_describes_the_file_and_the_runs() {
    let sandbox = encoded("bricks_albedo.png", "");
    let report = sandbox.json("bench a.mwt --format bc1 --json");
    assert_eq!((&report["width"], &report["height"]), (&256.into(), &256.into()));
    assert_eq!(report["bytes"], sandbox.read("a.mwt").len());
    assert_eq!(report["format"], "bc1");
    assert!(report["runs"].as_u64().unwrap() >= 5);

    let [rate, best_ms] = ["decode_mpx_per_s", "best_ms"].map(|key| report[key].as_f64().unwrap());
    assert_eq!((rate * best_ms * 1e3).round(), 256.0 * 256.0);
}

/// Only a benchmark that really decodes a mip notices that the mip is corrupt.
#[test]
fn every_mip_is_decoded() {
    let sandbox = encoded("bricks_albedo.png", "");
    let file = sandbox.read("a.mwt");
    let info = sandbox.json("info a.mwt --json");
    for level in &info["levels"].as_array().unwrap()[..6] {
        let mut corrupt = file.clone();
        corrupt[level["prefix_bytes"].as_u64().unwrap() as usize - 1] ^= 1;
        sandbox.write("corrupt.mwt", corrupt);
        let expected = sandbox.error("decode corrupt.mwt -o a.png");
        assert_eq!(sandbox.error("bench corrupt.mwt --format bc7"), expected, "{level}");
    }
}

#[test]
fn a_truncated_file_is_an_error() {
    let sandbox = encoded("bricks_albedo.png", "");
    let file = sandbox.read("a.mwt");
    sandbox.write("a.mwt", &file[..file.len() - 7]);
    let error = sandbox.error("bench a.mwt");
    assert!(error.starts_with("error: a.mwt: ") && error.contains("7 more bytes"), "{error}");
}
