//! `mipwave compare`.

use serde_json::Value;

use crate::decode::encoded;
use crate::encode::write_image;
use crate::sandbox::Sandbox;

fn to_f64(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

fn write_solid<const N: usize>(sandbox: &Sandbox, name: &str, texel: [u8; N]) {
    write_image(sandbox, name, [18, 9], |_, _| texel);
}

/// The scores of mip 0 of a solid texture against a solid source.
fn score_solid<const N: usize>(encoded: [u8; N], source: [u8; N], kind: &str) -> Value {
    let sandbox = Sandbox::with_fixtures(&[]);
    write_solid(&sandbox, "a.png", encoded);
    write_solid(&sandbox, "b.png", source);
    sandbox.ok(&format!("encode a.png -o a.mwt --lossless --kind {kind}"));
    sandbox.json("compare b.png a.mwt --json")["levels"][0].take()
}

#[test]
fn scores_match_the_encoder_and_the_index() {
    for name in ["bricks_albedo.png", "bricks_roughness.png", "foliage_cutout.png"] {
        let sandbox = Sandbox::with_fixtures(&[name]);
        let summary = sandbox.json(&format!("encode {name} -o a.mwt --json"));
        let report = sandbox.json(&format!("compare {name} a.mwt --json"));
        let levels = report["levels"].as_array().unwrap();
        assert!((to_f64(&levels[0]["psnr"]) - to_f64(&summary["psnr"])).abs() < 0.01, "{name}");
        assert_eq!(levels.iter().map(|mip| to_f64(&mip["bytes"])).sum::<f64>(), summary["bytes"]);
        for mip in levels {
            assert_eq!(mip["ssimulacra2"].is_null(), to_f64(&mip["width"]) < 8.0);
            assert!(mip["mean_angle"].is_null() && mip["coverage"].is_null());
        }
    }
}

#[test]
fn known_differences_get_their_known_scores() {
    let gray = score_solid([100], [110], "data");
    assert!((to_f64(&gray["psnr"]) - 28.13).abs() < 0.01 && gray["max_error"] == 10, "{gray}");

    let tilted = score_solid([128, 128, 255], [191, 128, 238], "normal");
    assert!((to_f64(&tilted["mean_angle"]) - 29.7).abs() < 0.1, "{tilted}");

    // The color of transparent texels is stored, but invisible.
    let transparent = score_solid([255, 0, 0, 0], [0, 0, 255, 0], "color");
    assert!(
        transparent["max_error"] == 255 && transparent["ssimulacra2"] == 100.0,
        "{transparent}"
    );
}

#[test]
fn blocks_are_scored_as_a_shader_sees_them() {
    for (name, formats) in [
        ("bricks_albedo.png", ["bc1", "bc7"]),
        ("bricks_roughness.png", ["bc4", "r8"]),
        ("bricks_normal.png", ["bc5", "rg8"]),
    ] {
        let sandbox = encoded(name, "--quality 95");
        for format in formats {
            let report = sandbox.json(&format!("compare {name} a.mwt --format {format} --json"));
            let levels = report["levels"].as_array().unwrap();
            let worst = levels.iter().filter_map(|mip| mip["psnr"].as_f64()).fold(99.0, f64::min);
            assert!(
                to_f64(&levels[0]["psnr"]) > 30.0 && worst > 25.0,
                "{name} as {format}: {worst}"
            );
        }
    }
}

#[test]
fn coverage_is_that_of_the_gpu_format() {
    let sandbox = Sandbox::with_fixtures(&[]);
    // Alpha rises from 0 to 252 along each row.
    write_image(&sandbox, "a.png", [64, 64], |x, y| {
        [4 * y, 90, 30, 4 * x].map(|value| value as u8)
    });
    for (cutoff, expected) in [(0.25, 0.75), (0.75, 0.25)] {
        sandbox.ok(&format!("encode a.png -o a.mwt --alpha-cutoff {cutoff}"));
        for (format, expected) in
            [("rgba8", expected), ("bc1", expected), ("bc7", expected), ("bc5", 1.0)]
        {
            let report = sandbox.json(&format!("compare a.png a.mwt --format {format} --json"));
            for mip in &report["levels"].as_array().unwrap()[..6] {
                assert_eq!(mip["source_coverage"], 1.0 - cutoff, "{mip}");
                assert_eq!(mip["coverage"], expected, "{format} at cutoff {cutoff}: {mip}");
            }
        }
    }
    assert!(sandbox.ok("compare a.png a.mwt").contains("source coverage  coverage"));
}

#[test]
fn a_resized_texture_is_scored_against_the_resized_source() {
    for name in ["bricks_albedo.png", "bricks_normal.png", "ui_panel.png"] {
        let sandbox = Sandbox::with_fixtures(&[name]);
        for flags in ["--max-size 50", "--max-size 50 --round-size", "--round-size"] {
            sandbox.ok(&format!("encode {name} -o a.mwt --lossless {flags}"));
            let report = sandbox.json(&format!("compare {name} a.mwt --json"));
            assert_eq!(report["levels"][0]["max_error"], 0, "{name} {flags}");
        }
    }
}

#[test]
fn the_picture_shows_source_result_and_difference() {
    let sandbox = encoded("bricks_albedo.png", "--quality 20");
    let text = sandbox.ok("compare bricks_albedo.png a.mwt --picture sheet.png");
    assert_eq!(text.lines().count(), 3 + 9, "{text}");
    sandbox.ok("decode a.mwt -o back.png");

    let [sheet, source, back] =
        ["sheet.png", "bricks_albedo.png", "back.png"].map(|name| sandbox.image(name));
    let width = sheet.extent().width as usize;
    let first_row =
        |panel: usize| &sheet.texels()[3 * (4 * width + panel * width / 3 + 4)..][..3 * 256];
    assert!(source.texels().starts_with(first_row(0)) && back.texels().starts_with(first_row(1)));
    let difference =
        first_row(0).iter().zip(first_row(1)).map(|(a, b)| a.abs_diff(*b).saturating_mul(8));
    assert!(difference.eq(first_row(2).iter().copied()));
}

#[test]
fn errors_name_their_cause() {
    let sandbox = encoded("bricks_albedo.png", "");
    write_solid(&sandbox, "small.png", [9]);
    let error = sandbox.error("compare small.png a.mwt");
    assert_eq!(error, "error: a.mwt: the texture is 256x256, but the source is 18x9");
    assert!(sandbox.error("compare a.mwt bricks_albedo.png").contains("already a mipwave"));
    assert!(
        sandbox.error("compare bricks_albedo.png a.mwt --picture small.png").contains("--force")
    );
}
