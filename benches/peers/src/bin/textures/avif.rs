//! AVIF through `avif_tool.c`, compiled at run time against the libavif in `AVIF_PREFIX`.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use mipwave_types::{Channels, Extent, Image};
use tempfile::TempDir;

const TOOL_SOURCE: &str = include_str!("avif_tool.c");
const TOOL: &str = "avif_tool";
/// The file that the tool converts in place.
const IMAGE_FILE: &str = "image";

pub struct Avif {
    directory: TempDir,
}

impl Avif {
    pub fn build() -> Result<Self> {
        let prefix = env::var_os("AVIF_PREFIX")
            .context("set AVIF_PREFIX to the directory that has libavif's include/ and lib/")?;
        let prefix = std::path::absolute(prefix)?;
        let avif = Self { directory: tempfile::tempdir()? };
        let source = avif.get_path("avif_tool.c");
        fs::write(&source, TOOL_SOURCE)?;
        let mut compiler = Command::new("cc");
        compiler.arg(source).arg("-o").arg(avif.get_path(TOOL));
        compiler.arg("-I").arg(prefix.join("include")).arg("-L").arg(prefix.join("lib"));
        compiler.arg(format!("-Wl,-rpath,{}/lib", prefix.display())).arg("-lavif");
        read_output(&mut compiler)?;
        Ok(avif)
    }

    /// The versions of libavif and of its codecs.
    pub fn get_version(&self) -> Result<String> {
        self.run_tool("version")
    }

    /// Encodes and decodes `image`, and returns the file's length with the decoded image.
    pub fn round_trip(&self, image: &Image, quality: u8) -> Result<(usize, Image<'static>)> {
        let extent @ Extent { width, height } = image.extent();
        let path = self.get_path(IMAGE_FILE);
        let operation = format!("libavif {} {quality} {TOOL_SOURCE}", self.get_version()?);
        let file = peers::get_or_compute(&operation, &[image], || {
            let rgba = image.to_rgba().as_flattened().to_vec();
            fs::write(&path, Image::from_rgba(extent, Channels::Rgb, rgba)?.texels())?;
            self.run_tool(&format!("encode {IMAGE_FILE} {width} {height} {quality}"))?;
            Ok(fs::read(&path)?)
        })?;
        fs::write(&path, &file)?;
        self.run_tool(&format!("decode {IMAGE_FILE}"))?;
        Ok((file.len(), Image::new(extent, Channels::Rgb, fs::read(path)?)?))
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn run_tool(&self, arguments: &str) -> Result<String> {
        let mut tool = Command::new(self.get_path(TOOL));
        read_output(tool.args(arguments.split(' ')).current_dir(&self.directory))
    }
}

fn read_output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {message}");
    Ok(String::from_utf8(output.stdout)?)
}
