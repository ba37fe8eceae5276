//! `mipwave walk`. Its time budget is generous here, so that no result depends on the CPU's speed.

use mipwave::texture::Decoder;

use crate::sandbox::Sandbox;

const MB: f64 = (1 << 20) as f64;

fn create_sandbox() -> Sandbox {
    let sandbox = Sandbox::with_fixtures(&["bricks_albedo.png"]);
    sandbox.ok("encode bricks_albedo.png -o bricks.mwt");
    sandbox.write("assets/walls/BRICKS.MWT", sandbox.read("bricks.mwt"));
    sandbox
}

/// Runs a walk with `arguments`, and returns a function that gets a number by its JSON pointer.
fn run_walk(sandbox: &Sandbox, arguments: &str) -> impl Fn(&str) -> f64 + use<> {
    let report = sandbox.json(&format!("walk assets --budget-ms 1000 --json {arguments}"));
    move |pointer| report.pointer(pointer).and_then(|value| value.as_f64()).expect(pointer)
}

#[test]
fn report_matches_the_files_and_the_scene() {
    let sandbox = create_sandbox();
    let get_number = run_walk(&sandbox, "--textures 60");
    let file = sandbox.read("bricks.mwt");
    let file_bytes = file.len() as f64;
    let texture = Decoder::new(&file).unwrap().texture().clone();
    let chain_mb = texture.default_format().chain_bytes(texture.extent()) as f64 / MB;

    let settings = ["/textures", "/files", "/budget_ms", "/memory_mb"].map(&get_number);
    assert_eq!(settings, [60.0, 1.0, 1000.0, 64.0]);
    assert_eq!(get_number("/file_bytes"), 60.0 * file_bytes);
    // The first read of each file covers its header and its mips up to 16x16.
    assert_eq!(get_number("/startup_bytes_read"), 60.0 * 2048.0);
    assert!((9.0..15.0).contains(&get_number("/mean_visible")));

    // The seeded path passes every texture.
    assert_eq!(get_number("/whole/bytes_read"), 60.0 * file_bytes);
    assert_eq!(get_number("/whole/peak_mb"), 60.0 * chain_mb);
    assert_eq!(get_number("/whole/frames"), 3600.0);
    assert!(get_number("/frames") >= 3600.0 + get_number("/startup_frames"));
    assert!(get_number("/max_ms") > 0.0 && get_number("/whole/max_ms") > 0.0);

    assert_eq!(get_number("/evictions"), 0.0);
    assert!(get_number("/sharp_percent") > 90.0 && get_number("/max_wait_frames") >= 1.0);
    assert!(get_number("/bytes_read") > 50.0 * file_bytes);
    assert!(get_number("/peak_mb") > 50.0 * chain_mb);
}

#[test]
fn small_memory_budget_is_met_by_evicting_and_reloading() {
    let get_number = run_walk(&create_sandbox(), "--textures 60 --memory-mb 3");
    assert!((2.5..=3.0).contains(&get_number("/peak_mb")));
    assert!(get_number("/evictions") > 0.0);
    assert!(get_number("/bytes_read") > get_number("/file_bytes"));
}

#[test]
fn plot_has_three_charts_and_is_not_overwritten() {
    let sandbox = create_sandbox();
    let text = sandbox.ok("walk assets --textures 5 --plot walk.svg");
    assert!(text.starts_with("5 textures from 1 files, "), "{text}");

    let svg = String::from_utf8(sandbox.read("walk.svg")).unwrap();
    assert!(svg.starts_with("<svg ") && svg.trim_end().ends_with("</svg>"));
    let point_counts = svg.split("points=\"").skip(1).map(|rest| {
        let (points, _) = rest.split_once('"').unwrap();
        points.split_whitespace().count()
    });
    assert_eq!(point_counts.filter(|&point_count| point_count >= 3600).count(), 3);
    assert!(sandbox.error("walk assets --plot walk.svg").starts_with("error: walk.svg: "));
    assert_eq!(sandbox.read("walk.svg"), svg.as_bytes());
}

#[test]
fn insufficient_memory_is_reported_for_any_texture_count() {
    let sandbox = create_sandbox();
    for texture_count in [200, 100_000] {
        assert_eq!(
            sandbox.error(&format!("walk assets --memory-mb 0.25 --textures {texture_count}")),
            format!(
                "error: the memory budget of 262144 bytes cannot hold the mips up to 16x16 of \
                 {texture_count} textures; raise --memory-mb or lower --textures"
            )
        );
    }
}

#[test]
fn invalid_input_is_named() {
    let sandbox = create_sandbox();
    assert!(sandbox.error("walk nowhere").starts_with("error: nowhere: "));
    sandbox.write("other/readme.txt", "");
    assert_eq!(sandbox.error("walk other"), "error: other: the directory contains no .mwt files");
    sandbox.write("other/fake.mwt", "a picture");
    assert!(sandbox.error("walk other").ends_with("fake.mwt: not a mipwave file"));
}
