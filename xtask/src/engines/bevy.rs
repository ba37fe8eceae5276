//! Makes the assets of Bevy's examples, renders them without a window and checks the pixels.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::checkerboard;
use crate::cargo::{self, Workspace};

const CHECK_SIZES: [(u32, u32); 6] =
    [(1, 1), (64, 64), (745, 512), (1000, 1000), (2048, 2048), (4096, 4096)];
const SMALL_TEXTURE_COUNT: usize = 200;
const WALL_IMAGES: [&str; 3] = ["bricks_albedo.png", "bricks_normal.png", "bricks_roughness.png"];
/// Names a `.glb` file that the scene `extended_material` draws in place of the wall.
const MODEL_VARIABLE: &str = "MIPWAVE_MODEL";

pub fn run() -> Result<()> {
    make_assets(&cargo::root().join("crates/bevy_mipwave"))?;
    let frames = Workspace::read("Cargo.toml")?.target_directory.join("engines/frames");
    fs::create_dir_all(&frames)?;
    for target in [&["--doc"][..], &["--test", "frames"]] {
        let mut test = cargo::command("test --config xtask/engines.toml --profile engines");
        test.args(["--package", "bevy_mipwave", "--features", "processor"]).args(target);
        // Mesa's software device spends longer optimizing shaders than running them.
        cargo::run(test.env("MIPWAVE_FRAMES", &frames).env("GALLIVM_PERF", "nopt"))?;
    }
    println!("The frames are in {}", frames.display());
    Ok(())
}

/// The sources stay in `assets/source`, so that the tests can draw them too.
fn make_assets(package: &Path) -> Result<()> {
    let art = package.join("examples/art");
    let assets = package.join("assets");
    let source = assets.join("source");
    write_sources(&art, &source)?;
    write_processor_sources(&art, &source, &assets.join("unprocessed"))?;
    fs::copy(art.join("terrain.wesl"), assets.join("terrain.wesl"))?;

    let mipwave = cargo::build_mipwave("debug")?;
    let encode = |arguments: &[&str], input: &Path, output: &Path| {
        cargo::run(Command::new(&mipwave).args(arguments).arg(input).arg("--output").arg(output))
    };
    encode(&["encode", "--effort", "fast"], &source, &assets)?;
    let heights = cargo::root().join("fixtures/terrain_129x129.r32");
    encode(&["height", "encode"], &heights, &assets.join("terrain.mwh"))?;

    let wall = fs::read_to_string(art.join("wall.gltf"))?;
    fs::write(assets.join("wall_0.1.0.gltf"), wall.replace(".png", ".mwt"))?;
    fs::create_dir_all(assets.join("checks/small"))?;
    for index in 0..SMALL_TEXTURE_COUNT {
        fs::copy(
            assets.join("checks/64x64.mwt"),
            assets.join(format!("checks/small/{index}.mwt")),
        )?;
    }
    Ok(())
}

fn write_sources(art: &Path, source: &Path) -> Result<()> {
    let fixtures = cargo::root().join("fixtures");
    fs::create_dir_all(source.join("checks"))?;
    for name in WALL_IMAGES.into_iter().chain(["foliage_cutout.png"]) {
        fs::copy(fixtures.join(name), source.join(name))?;
    }
    fs::copy(fixtures.join("bricks_albedo.png"), source.join("floor.png"))?;
    for (width, height) in CHECK_SIZES {
        let path = source.join(format!("checks/{width}x{height}.png"));
        checkerboard::write_png(&path, width, height)?;
    }

    fs::copy(art.join("wall.gltf"), source.join("wall.gltf"))?;
    fs::write(source.join("wall.glb"), pack_wall(source)?)?;
    let model = env::var_os(MODEL_VARIABLE).map_or(source.join("wall.glb"), Into::into);
    fs::copy(&model, source.join("model.glb")).with_context(|| model.display().to_string())?;
    Ok(())
}

fn write_processor_sources(art: &Path, source: &Path, directory: &Path) -> Result<()> {
    fs::create_dir_all(directory)?;
    for name in WALL_IMAGES.into_iter().chain(["wall.gltf"]) {
        fs::copy(source.join(name), directory.join(name))?;
    }
    fs::copy(source.join("floor.png"), directory.join("small.png"))?;
    fs::copy(art.join("small.png.meta"), directory.join("small.png.meta"))?;
    Ok(())
}

/// Returns `wall.gltf` as a GLB file whose binary chunk holds the images.
fn pack_wall(source: &Path) -> Result<Vec<u8>> {
    let mut model: Value = serde_json::from_slice(&fs::read(source.join("wall.gltf"))?)?;
    let mut views = model["bufferViews"].as_array().context("the wall has no views")?.clone();
    views.iter_mut().for_each(|view| view["buffer"] = 1.into());
    let mut binary = Vec::new();
    for (index, name) in WALL_IMAGES.into_iter().enumerate() {
        let png = fs::read(source.join(name))?;
        model["images"][index] = json!({ "bufferView": views.len(), "mimeType": "image/png" });
        views.push(json!({ "buffer": 0, "byteOffset": binary.len(), "byteLength": png.len() }));
        binary.extend(png);
        binary.resize(binary.len().next_multiple_of(4), 0);
    }
    model["bufferViews"] = views.into();
    model["buffers"] = json!([{ "byteLength": binary.len() }, model["buffers"][0]]);

    let mut json = model.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let [version, file_len, json_len, binary_len] =
        [2, 28 + json.len() + binary.len(), json.len(), binary.len()]
            .map(|word| (word as u32).to_le_bytes());
    let header = [*b"glTF", version, file_len, json_len, *b"JSON"].concat();
    Ok([header, json, [binary_len, *b"BIN\0"].concat(), binary].concat())
}
