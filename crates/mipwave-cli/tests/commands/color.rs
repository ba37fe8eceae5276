//! Color profiles in `mipwave encode` and `mipwave compare`.

use mipwave_assets::{Options, Source};

use crate::encode::write_image;
use crate::sandbox::Sandbox;

/// Transfer characteristics of ITU-T H.273.
const LINEAR: u8 = 8;
const PQ: u8 = 16;
const HLG: u8 = 18;

/// A sandbox with `a.png`, whose values are all 55 and whose cICP chunk declares `transfer`.
fn with_tagged_png(size: u32, transfer: u8) -> Sandbox {
    const IHDR_END: usize = 33;
    let sandbox = Sandbox::with_fixtures(&[]);
    write_image(&sandbox, "a.png", [size, size], |_, _| [55; 3]);
    let chunk = [*b"cICP", [1, transfer, 0, 1]].concat();
    let checksum = crc32fast::hash(&chunk).to_be_bytes();
    let png = sandbox.read("a.png");
    let (start, end) = png.split_at(IHDR_END);
    sandbox.write("a.png", [start, &4_u32.to_be_bytes(), &chunk, &checksum, end].concat());
    sandbox
}

#[test]
fn only_color_is_converted_to_srgb() {
    // The 16x16 image is lossless by detection, which does not prevent the conversion.
    for size in [16, 64] {
        let sandbox = with_tagged_png(size, LINEAR);
        // 55 / 255 in linear light is 128 in sRGB.
        for (flags, expected) in [
            ("", 128),
            (" --max-size 8", 128),
            (" --kind data", 55),
            (" --kind normal", 55),
            (" --lossless", 55),
        ] {
            let summary = sandbox.json(&format!("encode a.png -o a.mwt --json{flags}"));
            assert_eq!(summary["color_conversion"].is_string(), expected == 128, "{flags}");
            sandbox.ok("decode a.mwt -o back.png --force");
            let actual = sandbox.image("back.png").texels()[0];
            assert!(actual.abs_diff(expected) <= 1, "{size}x{size}{flags}: {actual}");

            let report = sandbox.json("compare a.png a.mwt --json");
            assert!(report["levels"][0]["max_error"].as_u64().unwrap() <= 1, "{flags}");
        }
    }
}

#[test]
fn a_models_image_is_not_converted() {
    let sandbox = with_tagged_png(16, LINEAR);
    let source = Source::read_model_image(sandbox.path("a.png")).unwrap();
    assert_eq!(source.prepare(&Options::default()).unwrap().image.texels()[0], 55);
}

#[test]
fn an_hdr_transfer_function_is_not_taken_for_srgb() {
    for (transfer, name) in [(PQ, "PQ"), (HLG, "HLG")] {
        let sandbox = with_tagged_png(16, transfer);
        for flags in ["", " --lossless"] {
            let error = sandbox.error(&format!("encode a.png -o a.mwt{flags}"));
            assert!(error.starts_with("error: a.png: ") && error.contains(name), "{error}");
            assert!(!sandbox.path("a.mwt").exists());
        }
        sandbox.ok("encode a.png -o a.mwt --kind data");
    }
}
