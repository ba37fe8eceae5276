//! `mipwave height`, and `info` and `bench` on its files.

mod inputs;
mod outputs;
mod wavelet;

use insta::assert_snapshot;
use mipwave::Extent;
use mipwave::heightmap::Heightmap;

use crate::sandbox::Sandbox;

const TERRAIN: &str = "terrain_129x129.r32";
const LAKE: &str = "lake_holes_150x91.r32";

fn create_sandbox() -> Sandbox {
    Sandbox::with_fixtures(&[TERRAIN, LAKE, "bricks_albedo.png"])
}

fn parse_floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

#[test]
fn each_format_prints_its_size_and_error() {
    let sandbox = create_sandbox();
    let flags = [
        "--bits 8",
        "--bits 4",
        "--bits 2 --effort 0",
        "--classic",
        "--max-error 0.3 --mip-filter none",
    ];
    let printed =
        flags.map(|flags| sandbox.ok(&format!("height encode {TERRAIN} -o a.mwh {flags}")));
    assert_snapshot!(printed.concat() + &sandbox.ok(&format!("height encode {LAKE} -o a.mwh")));
}

#[test]
fn info_compare_and_bench() {
    let sandbox = create_sandbox();
    sandbox.ok(&format!("height encode {LAKE} -o a.mwh --bits 4"));
    assert_snapshot!("info", sandbox.ok("info a.mwh"));
    assert_snapshot!(
        "compare",
        sandbox.ok(&format!("height compare {LAKE} a.mwh --picture a.png"))
    );
    assert_snapshot!("compare_json", sandbox.ok(&format!("height compare {LAKE} a.mwh --json")));
    assert_eq!(mipwave::io::image_extent(sandbox.path("a.png")).unwrap(), Extent::new(450, 91));
    assert!(sandbox.json("bench a.mwh --json")["decode_mpx_per_s"].as_f64().unwrap() > 0.0);
}

#[test]
fn every_output_holds_the_decoded_heights() {
    let sandbox = create_sandbox();
    sandbox.ok(&format!("height encode {LAKE} -o a.mwh"));
    for name in ["b.r32", "b.exr", "b.TIF"] {
        sandbox.ok(&format!("height decode a.mwh -o {name}"));
        let report = sandbox.json(&format!("height compare {name} a.mwh --json"));
        assert!(report["max_error"] == 0.0 && report["mismatched_holes"] == 0, "{report}");
    }
}

#[test]
fn a_mip_decodes_from_a_prefix() {
    let sandbox = create_sandbox();
    sandbox.ok(&format!("height encode {TERRAIN} -o a.mwh"));
    let len = sandbox.json("info a.mwh --json")["levels"][2]["prefix_bytes"].as_u64().unwrap();
    sandbox.write("truncated.mwh", &sandbox.read("a.mwh")[..len as usize]);
    assert_eq!(
        sandbox.ok("height decode truncated.mwh -o truncated.r32 --mip 2"),
        "truncated.r32: 33x33\n"
    );
    sandbox.ok("height decode a.mwh -o complete.r32 --mip 2");
    assert!(sandbox.read("truncated.r32") == sandbox.read("complete.r32"));
}

#[test]
fn regions_share_their_constants_and_edges() {
    let sandbox = create_sandbox();
    assert_snapshot!(sandbox.ok(&format!("height encode {TERRAIN} -o w.mwh --tile 65 --bits 2")));
    let constants = |name| sandbox.json(&format!("info {name} --json"))["shader_constants"].clone();
    assert!(constants("w_0_0.mwh").is_array() && constants("w_0_0.mwh") == constants("w_1_1.mwh"));
    let [upper, lower] = ["w_1_0", "w_1_1"].map(|name| {
        sandbox.ok(&format!("height decode {name}.mwh -o {name}.r32"));
        parse_floats(&sandbox.read(&format!("{name}.r32")))
    });
    assert_eq!(upper[64 * 65..], lower[..65]);
}

#[test]
fn one_ramp_gives_the_same_heights_from_any_file() {
    let sandbox = create_sandbox();
    let extent = Extent::new(64, 64);
    let codes: Vec<u16> = (0..4096).map(|index| 30_000 + index % 64 * 3 + index / 64).collect();
    let unit: Vec<f32> = codes.iter().map(|&code| f32::from(code) / 65535.0).collect();
    let meters: Vec<f32> = unit.iter().map(|unit| unit * 1000.0 - 100.0).collect();
    for (name, samples) in [("unit.exr", &unit), ("meters.exr", &meters)] {
        let file = std::fs::File::create(sandbox.path(name)).unwrap();
        mipwave::io::write_heights(file, mipwave::io::HeightFormat::Exr, extent, samples).unwrap();
    }
    sandbox.write("ramp.r16", codes.iter().flat_map(|code| code.to_le_bytes()).collect::<Vec<_>>());
    let png = image::ImageBuffer::<image::Luma<u16>, _>::from_raw(64, 64, codes).unwrap();
    png.save(sandbox.path("ramp.png")).unwrap();

    let ranged =
        ["unit.exr", "ramp.r16", "ramp.png"].map(|name| format!("{name} --range -100:900"));
    for input in ranged.iter().map(String::as_str).chain(["meters.exr"]) {
        sandbox.ok(&format!("height encode {input} -o a.mwh"));
        let error = &sandbox.json("height compare meters.exr a.mwh --json")["max_error"];
        assert!(error.as_f64().unwrap() < 0.002, "{input}: {error}");
    }
}

#[test]
fn bad_input_names_its_cause_and_writes_nothing() {
    let sandbox = create_sandbox();
    sandbox.ok(&format!("height encode {TERRAIN} -o a.mwh"));
    let mut file = sandbox.read("a.mwh");
    sandbox.write("truncated.mwh", &file[..2000]);
    file[3000] ^= 1;
    sandbox.write("corrupt.mwh", file);
    sandbox.write("short_129x129.r32", &sandbox.read(TERRAIN)[4..]);
    let errors = [
        "height encode short_129x129.r32 -o out.mwh",
        "height encode bricks_albedo.png -o out.mwh",
        "height encode lake_holes_150x91.r32 -o out.mwh --classic",
        "height encode terrain_129x129.r32 -o out.mwh --max-error 0.00001",
        "height encode terrain_129x129.r32 -o lake_holes_150x91.r32",
        "height decode truncated.mwh -o out.r32",
        "height decode corrupt.mwh -o out.r32 --mip 1",
        "height decode a.mwh -o out.r32 --mip 9",
        "height decode a.mwh -o terrain_129x129.r32",
        "height compare a.mwh lake_holes_150x91.r32",
        "bench a.mwh --format bc7",
    ];
    assert_snapshot!(errors.map(|arguments| sandbox.error(arguments)).join("\n"));
    assert!(!sandbox.path("out.mwh").exists() && !sandbox.path("out.r32").exists());
}

#[test]
fn shaders_take_the_texture_that_was_asked_for() {
    let sandbox = Sandbox::with_fixtures(&[]);
    let flags = [
        "wgsl",
        "wgsl --array --carrier float",
        "glsl --bits 4",
        "hlsl --classic --array",
        "godot",
    ];
    let signatures = flags.map(|flags| {
        let source = sandbox.ok(&format!("height shader {flags}"));
        let lines = source.lines().skip_while(|line| !line.contains("mw_texel("));
        lines.take(8).collect::<Vec<_>>().join("\n")
    });
    assert_snapshot!(signatures.join("\n\n"));
}

#[test]
fn gpu_files_hold_the_blocks_as_they_are_and_give_the_constants() {
    let sandbox = create_sandbox();
    // The flags, and the format's number in Vulkan and in Direct3D.
    let cases = [
        ("--bits 4", "", 107, 3),
        ("--bits 8", " --carrier float", 109, 2),
        ("--classic", "", 98, 42),
    ];
    for (format, carrier, vulkan, dxgi) in cases {
        sandbox.ok(&format!("height encode {TERRAIN} -o a.mwh {format}"));
        let map = Heightmap::from_bytes(&sandbox.read("a.mwh"), &Default::default()).unwrap();
        let constants = format!("{:?}", map.layout().shader_constants());
        for (name, format_offset, number) in [("a.ktx2", 12, vulkan), ("a.dds", 128, dxgi)] {
            let printed = sandbox.ok(&format!("height decode a.mwh -o {name} --force{carrier}"));
            let file = sandbox.read(name);
            assert!(printed.contains(&constants) && file.ends_with(&map.texture()), "{name}");
            assert_eq!(file[format_offset..][..4], u32::to_le_bytes(number));
        }
        let pair = format!("mipwave.shader_constants\0{constants}");
        assert!(String::from_utf8_lossy(&sandbox.read("a.ktx2")).contains(&pair));
    }
    assert!(sandbox.error("height decode a.mwh -o b.dds --mip 1").contains("holds every mip"));
}
