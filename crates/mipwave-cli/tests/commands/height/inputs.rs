//! The flags that describe a height file, and the advice that names them.

use image::RgbImage;

use crate::sandbox::Sandbox;

/// 32x32 hills from 0 to 1.
fn generate_hills() -> impl Iterator<Item = f32> {
    let generate = |x: f32, y: f32| 0.5 + 0.5 * (x / 6.0).sin() * (y / 9.0).cos();
    (0..1024u16).map(move |index| generate((index % 32).into(), (index / 32).into()))
}

#[track_caller]
fn assert_encoded_range(sandbox: &Sandbox, input: &str, expected: [f64; 2]) {
    let report = sandbox.json(&format!("height encode {input} -o a.mwh --json"));
    let is_close =
        |end: usize| (report["height_range"][end].as_f64().unwrap() - expected[end]).abs() < 1.0;
    assert!(is_close(0) && is_close(1), "{input}: {}", report["height_range"]);
}

#[test]
fn a_raw_file_in_another_layout_is_refused_with_the_flag_that_reads_it() {
    let sandbox = Sandbox::with_fixtures(&[]);
    let write = |name, encode: fn(f32) -> Vec<u8>| {
        sandbox.write(name, generate_hills().flat_map(encode).collect::<Vec<_>>());
    };
    write("mac.raw", |height| ((height * 9000.0) as u16).to_be_bytes().to_vec());
    write("u8.raw", |height| vec![(height * 255.0) as u8]);
    write("f32.raw", |height| (height * 900.0).to_le_bytes().to_vec());
    write("i16.raw", |height| ((height * 900.0 - 200.0) as i16).to_le_bytes().to_vec());
    for (name, flag, value, expected) in [
        ("mac.raw", "--byte-order", "big", [4.0, 8993.0]),
        ("u8.raw", "--sample-type", "u8", [0.0, 254.0]),
        ("f32.raw", "--sample-type", "f32", [0.4, 899.3]),
        ("i16.raw", "--sample-type", "i16", [-199.0, 699.0]),
    ] {
        let error = sandbox.error(&format!("height encode {name} -o a.mwh"));
        assert!(error.contains(flag), "{error}");
        assert_encoded_range(&sandbox, &format!("{name} {flag} {value}"), expected);
    }
}

#[test]
fn terrarium_needs_its_own_flag() {
    let sandbox = Sandbox::with_fixtures(&[]);
    RgbImage::from_pixel(4, 4, [130, 48, 0].into()).save(sandbox.path("a.png")).unwrap();
    for flags in ["", " --terrain-rgb"] {
        assert!(
            sandbox.error(&format!("height encode a.png -o a.mwh{flags}")).contains("--terrarium")
        );
    }
    assert_encoded_range(&sandbox, "a.png --terrarium", [560.0; 2]);
}

#[test]
fn normalized_heights_need_a_range_for_max_error() {
    let sandbox = Sandbox::with_fixtures(&[]);
    sandbox.write("a.r32", generate_hills().flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    assert!(sandbox.error("height encode a.r32 -o a.mwh --max-error 0.05").contains("--range"));
    assert!(!sandbox.path("a.mwh").exists());
    assert!(sandbox.ok("height encode a.r32 -o a.mwh").contains("--range"));
    let printed = sandbox.ok("height encode a.r32 -o a.mwh --max-error 0.05 --range 0:1");
    assert!(!printed.contains("--range"), "{printed}");
}
