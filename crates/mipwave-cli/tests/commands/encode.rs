//! `mipwave encode` on one image.

use image::ColorType;
use insta::assert_snapshot;
use regex_lite::Regex;

use crate::sandbox::{Sandbox, without_sizes};

/// Writes a PNG file whose texel at `x`, `y` has the `N` channels that `texel` gives.
pub fn write_image<const N: usize>(
    sandbox: &Sandbox,
    name: &str,
    [width, height]: [u32; 2],
    texel: impl Fn(u32, u32) -> [u8; N],
) {
    let texels: Vec<u8> = (0..width * height).flat_map(|i| texel(i % width, i / width)).collect();
    let color = [ColorType::L8, ColorType::La8, ColorType::Rgb8, ColorType::Rgba8][N - 1];
    image::save_buffer(sandbox.path(name), &texels, width, height, color).unwrap();
}

/// A smooth picture, for images of up to 64 texels a side.
pub fn gradient(x: u32, y: u32) -> [u8; 3] {
    [4 * x, 4 * y, x + y].map(|value| value as u8)
}

fn with_bricks() -> Sandbox {
    Sandbox::with_fixtures(&["bricks_albedo.png"])
}

#[test]
fn the_report_gives_each_decision() {
    let names =
        ["bricks_albedo.png", "bricks_normal.png", "bricks_roughness.png", "foliage_cutout.png"];
    let sandbox = Sandbox::with_fixtures(&names);
    let mut text = names.map(|name| sandbox.ok(&format!("encode {name} -o {name}.mwt"))).concat();
    text += &sandbox.ok("encode foliage_cutout.png -o a.mwt --alpha data --wrap --json");
    let text = Regex::new(r"[\d.]+%").unwrap().replace_all(&text, "N%");
    assert_snapshot!(without_sizes(&text));
}

#[test]
fn reports_name_the_selected_gpu_format() {
    let sandbox = Sandbox::with_fixtures(&[]);
    write_image(&sandbox, "odd.png", [50, 50], gradient);
    for (flags, size, format, bytes) in [
        ("", 50, "rgba8", 4 * (2500 + 625 + 144 + 36 + 9 + 1)),
        (" --round-size", 52, "bc7", 16 * (169 + 49 + 16 + 4 + 1 + 1)),
        (" --max-size 8", 8, "bc7", 16 * (4 + 1 + 1 + 1)),
        (" --max-size 8 --lossless", 8, "rgba8", 4 * (64 + 16 + 4 + 1)),
    ] {
        let summary = sandbox.json(&format!("encode odd.png -o a.mwt --json{flags}"));
        assert_eq!(summary["source_bytes"], sandbox.read("odd.png").len());
        for report in [summary, sandbox.json("info a.mwt --json")] {
            assert_eq!(report["width"], size, "{flags}");
            assert_eq!(report["gpu_format"], format, "{flags}");
            assert_eq!(report["gpu_bytes"], bytes, "{flags}");
        }
    }
}

#[test]
fn mipwave_toml_resizes() {
    let sandbox = with_bricks();
    sandbox.write("mipwave.toml", "[defaults]\nmax-size = 70\nround-size = true\n");
    let text = sandbox.ok("encode bricks_albedo.png -o a.mwt");
    assert!(text.starts_with("a.mwt: 68x68 ") && text.contains("resized from 256x256"), "{text}");
    let summary = sandbox.json("encode bricks_albedo.png -o a.mwt --round-size=false --json");
    assert_eq!(summary["width"], 70);
}

#[test]
fn a_tiny_image_is_lossless_unless_a_flag_sets_the_rate() {
    let sandbox = Sandbox::with_fixtures(&[]);
    write_image(&sandbox, "a.png", [16, 16], |x, y| {
        [x * y, 37 * x, 91 * y].map(|value| value as u8)
    });
    let text = sandbox.ok("encode a.png -o a.mwt");
    assert!(text.contains("lossless: it is a tiny image\n  rgba8 on the GPU"), "{text}");
    sandbox.ok("decode a.mwt -o back.png");
    assert_eq!(sandbox.image("back.png"), sandbox.image("a.png"));

    assert_eq!(sandbox.json("encode a.png -o a.mwt --lossless=false --json")["lossless"], false);
    sandbox.ok("encode a.png -o b.mwt --quality 75");
    assert_eq!(sandbox.read("a.mwt"), sandbox.read("b.mwt"));
}

#[test]
fn the_file_records_the_flags() {
    let sandbox = Sandbox::with_fixtures(&["foliage_cutout.png"]);
    sandbox.ok("encode --wrap foliage_cutout.png -o a.mwt --kind Data --alpha-cutoff 0.3");
    let info = sandbox.json("info a.mwt --json");
    assert_eq!((&info["kind"], &info["alpha_cutoff"]), (&"data".into(), &0.3.into()));
    assert_eq!((&info["wrap"], &info["srgb"]), (&true.into(), &false.into()));
}

#[test]
fn targets_are_met() {
    let sandbox = with_bricks();
    let encode = |flags| sandbox.json(&format!("encode bricks_albedo.png -o a.mwt --json {flags}"));
    assert!((40.0..40.3).contains(&encode("--psnr 40")["psnr"].as_f64().unwrap()));
    assert!((0.97..=1.0).contains(&encode("--bpp 1")["bpp"].as_f64().unwrap()));
    assert!(encode("--lossless")["psnr"].is_null());
    assert_eq!(encode("--drop 1000")["dropped_details"], 1000);

    let bytes = |flags| encode(flags)["bytes"].as_u64().unwrap();
    let default_bytes = bytes("--quality 75");
    for flags in ["--quality 30", "--drop 50%", "--max-weight 10", "--palette 3"] {
        assert!(bytes(flags) < default_bytes, "{flags}");
    }
    assert_ne!(bytes("--effort fast"), default_bytes);
}

#[test]
fn threads_do_not_change_the_file() {
    let sandbox = with_bricks();
    let [one, eight] = [1, 8].map(|threads| {
        sandbox.ok(&format!("encode bricks_albedo.png -o a.mwt --threads {threads}"));
        sandbox.read("a.mwt")
    });
    assert_eq!(one, eight);
}

#[test]
fn invalid_requests_write_nothing() {
    let sandbox = with_bricks();
    sandbox.write("empty.png", "");
    sandbox.write("cut.png", &sandbox.read("bricks_albedo.png")[..999]);
    sandbox.write("sky.hdr", "#?RADIANCE\n");
    let errors = [
        "empty.png",
        "cut.png",
        "sky.hdr",
        "bricks_albedo.png --quality 0",
        "bricks_albedo.png --psnr 40 --bpp 1",
        "bricks_albedo.png --quality 90 --lossless",
        "bricks_albedo.png --lossless --drop 5",
        "bricks_albedo.png --drop 5 --max-weight 1",
        "bricks_albedo.png --drop 101%",
        "bricks_albedo.png --psnr NaN",
        "bricks_albedo.png --palette 2",
        "bricks_albedo.png --max-size 0",
        "bricks_albedo.png --alpha-cutoff 128",
    ]
    .map(|arguments| sandbox.error(&format!("encode {arguments} -o a.mwt")));
    assert_snapshot!(errors.join("\n"));
    assert!(
        sandbox.error("encode bricks_albedo.png -o a.mwt --bpp 0.001").contains("out of reach")
    );
    assert!(sandbox.error("encode gone.png -o a.mwt").starts_with("error: gone.png: "));
    assert!(!sandbox.path("a.mwt").exists());
}

#[test]
fn other_files_are_replaced_only_by_force() {
    let sandbox = with_bricks();
    sandbox.write("notes.txt", "keep");
    assert!(sandbox.error("encode bricks_albedo.png -o notes.txt").contains("--force"));
    assert_eq!(sandbox.read("notes.txt"), b"keep");
    sandbox.ok("encode bricks_albedo.png -o notes.txt --force");
    sandbox.error("encode bricks_albedo.png -o ./bricks_albedo.png --force");
}

#[test]
fn another_formats_extension_requires_force() {
    let sandbox = Sandbox::with_fixtures(&["ui_panel.png"]);
    for name in ["a.PNG", "a.ktx2"] {
        assert!(sandbox.error(&format!("encode ui_panel.png -o {name}")).contains("a .mwt file"));
        assert!(!sandbox.path(name).exists());
    }
    sandbox.ok("encode ui_panel.png -o a.png --force");
    assert!(sandbox.error("compare ui_panel.png a.png --picture b.jpg").contains("name in .png"));
}
