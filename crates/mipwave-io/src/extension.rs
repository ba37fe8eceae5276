//! File name extensions, whose letter case never matters.

use std::path::Path;

const IMAGE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "jfif", "tga", "bmp", "webp", "tif", "tiff"];

/// The extensions of the file types, other than its own, that mipwave reads or writes.
pub(crate) const OTHER_EXTENSIONS: &[&[&str]] = &[
    IMAGE_EXTENSIONS,
    &["exr", "hdr", "raw", "r8", "r16", "r32", "f32", "hgt", "asc"],
    &["ktx", "ktx2", "dds"],
    &["gltf", "glb", "json", "svg", "toml"],
];

/// Whether `path` has the extension of a PNG, JPEG, TGA, BMP, WebP or TIFF file.
pub fn has_image_extension(path: impl AsRef<Path>) -> bool {
    IMAGE_EXTENSIONS.contains(&to_lowercase(path.as_ref()).as_str())
}

/// The extension of `path` in lower case; empty if it has none.
pub(crate) fn to_lowercase(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
