//! Loads the corpus: `textures/*.png` and `heights/*_WxH.r32`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mipwave_texture::Kind;
use mipwave_types::{Extent, Heights};

use crate::Texture;

/// A heightmap from a file with a name such as `alps_512x256.r32`.
pub struct Heightmap {
    /// The file name without its size and extension.
    pub name: String,
    /// In meters, with NaN for holes.
    pub heights: Heights,
}

/// Loads the PNG files, sorted by name.
pub fn load_textures(corpus: &Path) -> Result<Vec<Texture>> {
    load_directory(&corpus.join("textures"), "png", load_texture)
}

/// Loads the R32 files, sorted by name.
pub fn load_heightmaps(corpus: &Path) -> Result<Vec<Heightmap>> {
    load_directory(&corpus.join("heights"), "r32", load_heightmap)
}

fn load_texture(path: &Path, stem: &str) -> Result<Texture> {
    let kind = match stem.split('_').next() {
        Some("normal") => Kind::Normal,
        Some("gray" | "orm") => Kind::Data,
        _ => Kind::Color,
    };
    Ok(Texture { name: stem.to_owned(), kind, image: image::open(path)?.try_into()? })
}

fn load_heightmap(path: &Path, stem: &str) -> Result<Heightmap> {
    let (name, (width, height)) = stem
        .rsplit_once('_')
        .and_then(|(name, size)| Some((name, size.split_once('x')?)))
        .context("the file name does not end in _WxH")?;
    let extent = Extent::new(width.parse()?, height.parse()?);
    let samples = fs::read(path)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    Ok(Heightmap { name: name.to_owned(), heights: Heights::new(extent, samples)? })
}

fn load_directory<T>(
    directory: &Path,
    extension: &str,
    load: fn(&Path, &str) -> Result<T>,
) -> Result<Vec<T>> {
    let entries = fs::read_dir(directory).with_context(|| directory.display().to_string())?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)));
    paths.sort();
    ensure!(!paths.is_empty(), "{} has no .{extension} files", directory.display());
    paths
        .iter()
        .map(|path| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            load(path, &stem).with_context(|| path.display().to_string())
        })
        .collect()
}
