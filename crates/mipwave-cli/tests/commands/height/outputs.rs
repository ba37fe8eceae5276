//! The reports of `height encode`, its overwrite policy, and 16-bit output.

use serde_json::json;

use super::{LAKE, TERRAIN, create_sandbox, parse_floats};

#[test]
fn the_json_report_matches_the_source_and_every_decoded_mip() {
    let sandbox = create_sandbox();
    let report = sandbox.json(&format!("height encode {TERRAIN} -o a.mwh --bits 4 --json"));
    let source = parse_floats(&sandbox.read(TERRAIN));
    for (end, select) in [f32::min, f32::max].into_iter().enumerate() {
        let reported = report["height_range"][end].as_f64().unwrap() as f32;
        assert_eq!(Some(reported), source.iter().copied().reduce(select));
    }
    assert_eq!(report["bytes"], sandbox.read("a.mwh").len());
    assert_eq!(report["max_error"], report["mips"][0]["max_error"]);

    let mips = report["mips"].as_array().unwrap();
    assert_eq!(mips.len(), 9);
    for (level, mip) in mips.iter().enumerate() {
        sandbox.ok(&format!("height decode a.mwh -o mip.r32 --mip {level} --force"));
        // A point mip is every 2^level-th sample.
        let reference =
            source.chunks(129).step_by(1 << level).flat_map(|row| row.iter().step_by(1 << level));
        let decoded = parse_floats(&sandbox.read("mip.r32"));
        let max_error = reference.zip(decoded).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(
            (mip["max_error"].as_f64().unwrap() - f64::from(max_error)).abs() < 1e-4,
            "mip {level}"
        );
    }
}

#[test]
fn sixteen_bit_files_read_back_with_the_printed_flags() {
    let sandbox = create_sandbox();
    sandbox.ok(&format!("height encode {LAKE} -o a.mwh"));
    let range = &sandbox.json("info a.mwh --json")["height_range"];
    let step = (range[1].as_f64().unwrap() - range[0].as_f64().unwrap()) / 65535.0;
    for name in ["b.png", "b.r16"] {
        let printed = sandbox.ok(&format!("height decode a.mwh -o {name}"));
        let (_, flags) = printed.trim_end().split_once("read it with ").unwrap();
        let report = sandbox.json(&format!("height compare {name} a.mwh {flags} --json"));
        assert!(report["max_error"].as_f64().unwrap() < 0.55 * step, "{report}");
        assert_eq!([&report["holes"], &report["mismatched_holes"]], [318, 0]);
    }
    assert!(sandbox.error("height decode a.mwh -o c.png --range 0:1").contains("does not hold"));
}

#[test]
fn regions_of_an_earlier_run_are_listed_and_pruned() {
    let sandbox = create_sandbox();
    let encode = |flags| sandbox.json(&format!("height encode {TERRAIN} -o w.mwh {flags} --json"));
    assert_eq!(encode("--tile 33")["orphans"], json!([]));
    sandbox.write("w_9_9.mwh", "not a heightmap");
    sandbox.write("w_far_0_0.mwh", sandbox.read("w_0_0.mwh"));
    let orphans = encode("--tile 65")["orphans"].clone();
    assert_eq!(orphans.as_array().unwrap().len(), 12);
    assert_eq!(orphans[0], "w_2_0.mwh");
    assert!(
        sandbox.ok(&format!("height encode {TERRAIN} -o w.mwh --tile 65")).contains("w_3_3.mwh")
    );

    assert_eq!(encode("--tile 65 --prune")["orphans"], orphans);
    let exists = ["w_3_3.mwh", "w_1_1.mwh", "w_9_9.mwh", "w_far_0_0.mwh"]
        .map(|name| sandbox.path(name).exists());
    assert_eq!(exists, [false, true, true, true]);
}

#[test]
fn textures_and_heightmaps_do_not_replace_each_other() {
    let sandbox = create_sandbox();
    sandbox.ok("encode bricks_albedo.png -o a.mwt");
    sandbox.ok(&format!("height encode {TERRAIN} -o a.mwh"));
    let read_both = || ["a.mwt", "a.mwh"].map(|name| sandbox.read(name));
    let before = read_both();
    sandbox.error("encode bricks_albedo.png -o a.mwh");
    for name in ["a.mwt", "new.mwt", "new.png"] {
        assert!(sandbox.error(&format!("height encode {TERRAIN} -o {name}")).contains("--force"));
    }
    sandbox.error(&format!("height compare {TERRAIN} a.mwh --picture a.mwt"));
    assert!(read_both() == before && !sandbox.path("new.mwt").exists());
}
