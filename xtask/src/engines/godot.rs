//! Assembles the Godot demo with its addon, assets and tests, and runs them in the engine.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::{checkerboard, godot_addon};
use crate::cargo::{self, Workspace};

const RENDERERS: [&str; 2] = ["mobile", "gl_compatibility"];
const SUITES: [&str; 6] = ["textures", "heightmaps", "worlds", "errors", "shaders", "demo"];
const TERRAIN: &str = "terrain_129x129.r32";

/// The name of each height format in the tests, with its flags.
const HEIGHT_FORMATS: [(&str, &[&str]); 4] = [
    ("classic", &["--classic"]),
    ("8", &["--bits", "8"]),
    ("4", &["--bits", "4"]),
    ("2", &["--bits", "2"]),
];

pub fn run(corpus: Option<&Path>) -> Result<()> {
    let directory = Workspace::read("Cargo.toml")?.target_directory.join("engines/godot");
    if directory.exists() {
        fs::remove_dir_all(&directory)?;
    }
    let project =
        Project { path: directory.join("project"), mipwave: cargo::build_mipwave("debug")? };
    project.assemble()?;

    // The editor scans the project and loads the demo's resources to export them.
    let export_directory = directory.join("export");
    let pack = export_directory.join("demo.pck");
    // A pack holds no native library, which must lie beside it.
    godot_addon::install(&export_directory, &project.mipwave)?;
    run_godot(create_godot_command(&project.path).args(["--headless", "--import"]))?;
    run_godot(
        create_godot_command(&project.path)
            .args(["--headless", "--export-pack", "Linux"])
            .arg(&pack),
    )?;

    for renderer in RENDERERS {
        let frames = directory.join("frames").join(renderer);
        run_suites(create_godot_command(&project.path), renderer, &frames, &SUITES)?;
    }
    let mut exported = create_godot_command(&export_directory);
    exported.arg("--main-pack").arg(&pack);
    run_suites(exported, RENDERERS[0], &directory.join("frames/exported"), &["demo"])?;
    println!("The demo is in {0}/project, and the frames in {0}/frames", directory.display());

    corpus.map_or(Ok(()), |corpus| time_loading(&project, corpus, &directory.join("corpus")))
}

/// A Godot project's directory, with the path of the `mipwave` command that fills it.
struct Project {
    path: PathBuf,
    mipwave: PathBuf,
}

impl Project {
    fn assemble(&self) -> Result<()> {
        copy_files(&cargo::root().join("examples/godot"), &self.path)?;
        copy_files(&cargo::root().join("tests/godot"), &self.path.join("tests"))?;
        fs::rename(
            self.path.join("tests/export_presets.cfg"),
            self.path.join("export_presets.cfg"),
        )?;
        godot_addon::install(&self.path, &self.mipwave)?;

        // A headless Godot 4.6 crashes on exit if it has discovered any extension in that run.
        fs::create_dir(self.path.join(".godot"))?;
        fs::write(
            self.path.join(".godot/extension_list.cfg"),
            "res://addons/mipwave/mipwave.gdextension\n",
        )?;

        let sources = self.path.join("sources");
        copy_files(&cargo::root().join("fixtures"), &sources)?;
        fs::write(sources.join(".gdignore"), "")?;
        fs::create_dir(self.path.join("assets"))?;
        fs::create_dir(self.path.join("variants"))?;
        self.encode_textures()?;
        self.encode_heightmaps()
    }

    fn encode_textures(&self) -> Result<()> {
        for name in ["bricks_albedo", "bricks_normal", "bricks_roughness"] {
            self.encode(
                &["encode", "--wrap"],
                &format!("{name}.png"),
                &format!("assets/{name}.mwt"),
            )?;
        }
        self.encode(&["encode", "--lossless"], "ui_panel.png", "assets/lossless.mwt")?;
        for (width, height) in [(50, 30), (100, 36)] {
            let name = format!("size_{width}x{height}");
            checkerboard::write_png(&self.path.join(format!("sources/{name}.png")), width, height)?;
            self.encode(
                &["encode", "--quality", "75"],
                &format!("{name}.png"),
                &format!("assets/{name}.mwt"),
            )?;
        }
        Ok(())
    }

    /// The demo's terrain; and for each format, its shader includes and maps with a sea and holes.
    fn encode_heightmaps(&self) -> Result<()> {
        self.encode(&["height", "encode"], TERRAIN, "assets/terrain.mwh")?;
        let world = "height encode --storage wavelet --max-error 0.01 --spacing 2 --origin -128,0";
        self.encode(&world.split(' ').collect::<Vec<_>>(), TERRAIN, "assets/world.mwh")?;
        let terrain = fs::read(self.path.join("sources").join(TERRAIN))?;
        let flood = |&sample: &[u8; 4]| f32::from_le_bytes(sample).max(100.3).to_le_bytes();
        let coast: Vec<u8> = terrain.as_chunks().0.iter().flat_map(flood).collect();
        fs::write(self.path.join("sources/coast.r32"), coast)?;

        for (format, flags) in HEIGHT_FORMATS {
            let second_map = if format == "classic" {
                ("terrain", TERRAIN)
            } else {
                ("holes", "lake_holes_150x91.r32")
            };
            for (name, source) in [("coast", "coast.r32"), second_map] {
                let arguments = [&["height", "encode"], flags].concat();
                self.encode(&arguments, source, &format!("variants/{name}_{format}.mwh"))?;
            }
        }
        for (format, flags) in HEIGHT_FORMATS.into_iter().chain([("any", &[][..])]) {
            for (suffix, array_flags) in [("", &[][..]), ("_array", &["--array"])] {
                let path = self.path.join(format!("variants/{format}{suffix}.gdshaderinc"));
                godot_addon::write_shader_include(
                    &self.mipwave,
                    &[flags, array_flags].concat(),
                    &path,
                )?;
            }
        }
        Ok(())
    }

    /// Runs `mipwave` with `arguments`. `source` is relative to `sources`, `output` to the project.
    fn encode(&self, arguments: &[&str], source: &str, output: &str) -> Result<()> {
        let mut command = Command::new(&self.mipwave);
        command.args(arguments).arg(self.path.join("sources").join(source));
        cargo::run(command.arg("--output").arg(self.path.join(output)).stdout(Stdio::null()))
    }
}

/// Godot in `directory`, under a virtual display on a Linux machine without one.
fn create_godot_command(directory: &Path) -> Command {
    let godot = env::var_os("GODOT").unwrap_or_else(|| "godot".into());
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some());
    let mut command = if cfg!(target_os = "linux") && !has_display {
        let mut xvfb = Command::new("xvfb-run");
        xvfb.arg("--auto-servernum").arg(godot);
        xvfb
    } else {
        Command::new(godot)
    };
    command.current_dir(directory).args(["--audio-driver", "Dummy"]);
    command
}

fn run_suites(mut godot: Command, renderer: &str, frames: &Path, suites: &[&str]) -> Result<()> {
    fs::create_dir_all(frames)?;
    godot.args([
        "--rendering-method",
        renderer,
        "--fixed-fps",
        "60",
        "--script",
        "res://tests/runner.gd",
    ]);
    // Mesa's software devices spend longer optimizing the shaders than running them.
    let log = run_godot(godot.arg("--").arg(frames).args(suites).env("GALLIVM_PERF", "nopt"))?;
    ensure!(log.contains("\n0 failures"), "the tests did not finish on {renderer}");
    Ok(())
}

/// Prints and returns Godot's output. Errors in scripts and shaders fail it, though Godot exits with 0.
fn run_godot(command: &mut Command) -> Result<String> {
    let output = command.output().context("cannot start Godot; set GODOT to its path")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let log = String::from_utf8_lossy(&output.stdout).into_owned();
    print!("{log}");
    let has_errors = ["SCRIPT ERROR", "SHADER ERROR", "[panic"]
        .iter()
        .any(|marker| errors.contains(marker) || log.contains(marker));
    ensure!(
        output.status.success() && !has_errors,
        "{command:?} failed with {}:\n{errors}",
        output.status
    );
    Ok(log)
}

fn time_loading(project: &Project, corpus: &Path, encoded: &Path) -> Result<()> {
    let sources = cargo::resolve_path(&corpus.join("textures"))?;
    cargo::run(
        Command::new(&project.mipwave).arg("encode").arg(&sources).arg("--output").arg(encoded),
    )?;
    for renderer in RENDERERS {
        let mut godot = create_godot_command(&project.path);
        godot.args([
            "--rendering-method",
            renderer,
            "--script",
            "res://tests/load_benchmark.gd",
            "--",
        ]);
        run_godot(godot.arg(encoded).arg(&sources))?;
    }
    Ok(())
}

/// Copies the files of `source`, without its subdirectories, into the new directory `destination`.
fn copy_files(source: &Path, destination: &Path) -> Result<()> {
    fs::create_dir_all(destination)?;
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), destination.join(entry.file_name()))?;
        }
    }
    Ok(())
}
