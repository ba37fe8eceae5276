//! `mipwave decode`.

use std::f32::consts::TAU;

use insta::assert_snapshot;

use crate::encode::{gradient, write_image};
use crate::sandbox::{Sandbox, without_sizes};

/// A sandbox that holds the fixture `name` and, as `a.mwt`, its texture.
pub fn encoded(name: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::with_fixtures(&[name]);
    sandbox.ok(format!("encode {name} -o a.mwt {flags}").trim_end());
    sandbox
}

fn read_u32(file: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(file[offset..offset + 4].try_into().unwrap())
}

#[test]
fn a_lossless_file_round_trips() {
    for name in ["bricks_albedo.png", "bricks_roughness.png", "foliage_cutout.png", "ui_panel.png"]
    {
        let sandbox = encoded(name, "--lossless");
        sandbox.ok("decode a.mwt -o back.PNG --threads 3");
        assert!(sandbox.image("back.PNG") == sandbox.image(name), "{name}");
    }
}

#[test]
fn a_prefix_holds_its_mip() {
    let sandbox = encoded("bricks_albedo.png", "");
    let len = sandbox.json("info a.mwt --json")["levels"][2]["prefix_bytes"].as_u64().unwrap();
    sandbox.write("cut.mwt", &sandbox.read("a.mwt")[..len as usize]);
    for extension in ["png", "ktx2"] {
        sandbox.ok(&format!("decode a.mwt -o whole.{extension} --mip 2"));
        sandbox.ok(&format!("decode cut.mwt -o cut.{extension} --mip 2"));
        assert_eq!(
            sandbox.read(&format!("cut.{extension}")),
            sandbox.read(&format!("whole.{extension}"))
        );
    }
    assert_eq!(sandbox.image("cut.png").extent(), mipwave::Extent::new(64, 64));

    let errors = [
        "cut.mwt -o b.png --mip 1",
        "cut.mwt -o b.dds",
        "a.mwt -o b.png --mip 255",
        "a.mwt -o b.jpg",
        "a.mwt -o b.png --format bc7",
        "a.mwt -o bricks_albedo.png",
        "bricks_albedo.png -o b.png",
    ]
    .map(|arguments| sandbox.error(&format!("decode {arguments}")));
    assert_snapshot!(without_sizes(&errors.join("\n")));
    assert!(!sandbox.path("b.png").exists() && !sandbox.path("b.dds").exists());
}

#[test]
fn each_kind_gets_its_gpu_format() {
    // The name, the flags, and the format's numbers in Vulkan and Direct3D.
    for (name, flags, vulkan, dxgi) in [
        ("bricks_albedo.png", "", 146, 99),
        ("bricks_albedo.png", " --format bc1", 134, 72),
        ("bricks_albedo.png", " --format rgba8", 43, 29),
        ("bricks_normal.png", "", 141, 83),
        ("bricks_normal.png", " --format bc7", 145, 98),
        ("bricks_roughness.png", "", 139, 80),
    ] {
        let sandbox = encoded(name, "");
        sandbox.ok(&format!("decode a.mwt -o a.ktx2{flags}"));
        sandbox.ok(&format!("decode a.mwt -o a.dds{flags}"));
        let actual = (read_u32(&sandbox.read("a.ktx2"), 12), read_u32(&sandbox.read("a.dds"), 128));
        assert_eq!(actual, (vulkan, dxgi), "{name}{flags}");
    }
}

#[test]
fn a_top_mip_of_partial_blocks_is_uncompressed() {
    let sandbox = Sandbox::with_fixtures(&[]);
    for (size, mip, vulkan, dxgi) in
        [(50, 0, 43, 29), (63, 0, 43, 29), (40, 1, 146, 99), (40, 2, 43, 29), (50, 2, 146, 99)]
    {
        write_image(&sandbox, "a.png", [size, size], gradient);
        sandbox.ok("encode a.png -o a.mwt");
        sandbox.ok(&format!("decode a.mwt -o a.ktx2 --force --mip {mip}"));
        sandbox.ok(&format!("decode a.mwt -o a.dds --force --mip {mip}"));
        let actual = (read_u32(&sandbox.read("a.ktx2"), 12), read_u32(&sandbox.read("a.dds"), 128));
        assert_eq!(actual, (vulkan, dxgi), "{size}x{size}, mip {mip}");
    }
}

#[test]
fn only_one_channel_ktx2_files_have_a_swizzle() {
    const ENTRY: &[u8] = b"KTXswizzle\0rrr1\0";
    let sandbox = encoded("bricks_roughness.png", "");
    for (flags, expected) in [("", true), (" --format r8", true), (" --format bc7", false)] {
        sandbox.ok(&format!("decode a.mwt -o a.ktx2 --force{flags}"));
        let file = sandbox.read("a.ktx2");
        let key_values = &file[read_u32(&file, 56) as usize..][..read_u32(&file, 60) as usize];
        assert_eq!(
            key_values.windows(ENTRY.len()).any(|bytes| bytes == ENTRY),
            expected,
            "{flags}"
        );
    }
}

#[test]
fn normals_whose_z_cannot_be_rebuilt_keep_blue() {
    let sandbox = Sandbox::with_fixtures(&[]);
    write_image(&sandbox, "statue_normal.png", [64, 64], |x, y| {
        let (sin_u, cos_u) = (x as f32 * TAU / 64.0).sin_cos();
        let (sin_v, cos_v) = (y as f32 * TAU / 128.0).sin_cos();
        [sin_v * cos_u, cos_v, sin_v * sin_u].map(|component| (component * 127.5 + 128.0) as u8)
    });
    write_image(&sandbox, "rock_normal_ao.png", [64, 64], |x, y| {
        [96 + x, 96 + y, 255 - x / 8 * (y / 8) * 3].map(|value| value as u8)
    });
    for name in ["statue_normal.png", "rock_normal_ao.png"] {
        assert_eq!(sandbox.json(&format!("encode {name} -o a.mwt --json"))["kind"], "normal");
        sandbox.ok("decode a.mwt -o a.ktx2 --force");
        assert_eq!(read_u32(&sandbox.read("a.ktx2"), 12), 145, "{name} is not BC7");
    }
}

#[test]
fn a_dds_holds_the_whole_chain_from_the_largest_mip() {
    const HEADER_LEN: usize = 148;
    let sandbox = encoded("bricks_albedo.png", "--lossless");
    sandbox.ok("decode a.mwt -o bc7.dds --format bc7");
    let file = sandbox.read("bc7.dds");
    assert_eq!((read_u32(&file, 28), file.len() - HEADER_LEN), (9, 87_408));

    sandbox.ok("decode a.mwt -o rgba8.dds");
    let source = sandbox.image("bricks_albedo.png");
    assert!(sandbox.read("rgba8.dds")[HEADER_LEN..].starts_with(source.to_rgba().as_flattened()));
}
