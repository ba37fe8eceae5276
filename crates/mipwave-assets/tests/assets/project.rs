//! A temporary project that builds `art` into `out`.

use std::fs;
use std::path::PathBuf;

use mipwave::io::{Overwrite, write_png};
use mipwave::texture::Texture;
use mipwave::{Extent, Limits};
use mipwave_assets::{Build, BuildReport, Status};
use serde_json::{Value, json};
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Creates a project with a small RGBA image in `art` for each of the `|`-separated `names`.
    pub fn with_images(names: &str) -> Self {
        let project = Self::new();
        names.split('|').for_each(|name| project.write_image(&format!("art/{name}"), 7));
        project
    }

    /// Creates a project in which `art/m.gltf` refers to `m.bin` and `wall.png`.
    pub fn with_model() -> Self {
        let project = Self::with_images("wall.png");
        project.write("art/m.bin", "mesh");
        project.write_model("art/m.gltf", &create_model("wall.png"));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn write_model(&self, name: &str, model: &Value) {
        self.write(name, model.to_string());
    }

    pub fn write_image(&self, name: &str, seed: u8) {
        let texels: Vec<u8> = (0..=255).map(|index: u8| index.wrapping_mul(seed)).collect();
        self.write_png(name, Extent::new(8, 8), 4, &texels);
    }

    /// Writes a 128x128 PNG of noise, which has too many colors to be lossless by default.
    pub fn write_noise(&self, name: &str, channel_count: u8) {
        let mut state = 1_u32;
        let samples = std::iter::repeat_with(|| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 24) as u8
        });
        let texels: Vec<u8> = samples.take(128 * 128 * usize::from(channel_count)).collect();
        self.write_png(name, Extent::new(128, 128), channel_count, &texels);
    }

    pub fn write_png(&self, name: &str, extent: Extent, channel_count: u8, texels: &[u8]) {
        let mut png = Vec::new();
        write_png(&mut png, extent, channel_count, texels).unwrap();
        self.write(name, png);
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn read_model(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn read_texture(&self, name: &str) -> Texture {
        Texture::parse(&self.read(name), &Limits::default()).unwrap()
    }

    /// The `|`-separated paths of the files in `directory`, without the manifest and its journal.
    pub fn list_files(&self, directory: &str) -> String {
        let root = self.path(directory);
        let entries = WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries
            .filter(|entry| !entry.file_type().is_dir())
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with(".mipwave-build."));
        let paths =
            files.map(|file| file.path().strip_prefix(&root).unwrap().display().to_string());
        paths.collect::<Vec<_>>().join("|").replace('\\', "/")
    }

    pub fn create_build(&self) -> Build {
        Build::new(self.path("art"), self.path("out"))
    }

    pub fn run(&self) -> BuildReport {
        self.create_build().run().unwrap()
    }

    pub fn run_between(&self, source: &str, output: &str) -> BuildReport {
        Build::new(self.path(source), self.path(output)).run().unwrap()
    }

    pub fn run_with_force(&self) -> BuildReport {
        let mut build = self.create_build();
        build.overwrite = Overwrite::AnyFile;
        build.run().unwrap()
    }

    pub fn run_with_prune(&self) -> BuildReport {
        let mut build = self.create_build();
        build.prune = true;
        build.run().unwrap()
    }
}

/// A model with the buffer `m.bin` and one base color texture.
pub fn create_model(image_uri: &str) -> Value {
    json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "m.bin", "byteLength": 4 }],
        "images": [{ "uri": image_uri }],
        "textures": [{ "source": 0 }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
    })
}

/// The URI of the image that `MIPWAVE_texture` names in the texture at `texture_index`.
pub fn find_mipwave_uri(model: &Value, texture_index: usize) -> &str {
    let source = &model["textures"][texture_index]["extensions"]["MIPWAVE_texture"]["source"];
    model["images"][source.as_u64().unwrap() as usize]["uri"].as_str().unwrap()
}

/// The `|`-separated sources that have `status`.
pub fn list_sources(report: &BuildReport, status: Status) -> String {
    report.with_status(status).map(|file| &*file.source).collect::<Vec<_>>().join("|")
}

#[track_caller]
pub fn assert_error(report: &BuildReport, source: &str, expected: &str) {
    let file = report.files.iter().find(|file| file.source == source).unwrap();
    assert!(file.error.as_ref().is_some_and(|error| error.contains(expected)), "{file:?}");
}
