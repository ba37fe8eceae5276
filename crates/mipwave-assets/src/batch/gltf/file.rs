//! Reads the JSON document of a `.gltf` or `.glb` file.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::blob::Blob;
use super::glb::Glb;
use super::json::visit_objects;
use super::uri::parse_uri;
use crate::Error;
use crate::batch::error::BuildError;
use crate::files::{has_extension, read_text};

/// Whether `path` ends in `.gltf` or `.glb`, in any letter case.
pub fn has_model_extension(path: impl AsRef<Path>) -> bool {
    ["gltf", "glb"].iter().any(|extension| has_extension(path.as_ref(), extension))
}

/// Returns the document, which is an object, and the chunks of a `.glb` file.
pub fn read_document(path: &Path) -> Result<(Value, Option<Glb>), Error> {
    let (document, glb) = if has_extension(path, "glb") {
        let glb = Glb::parse(&Blob::from_file(path)?)?;
        (serde_json::from_slice::<Value>(&glb.json.read()?), Some(glb))
    } else {
        (serde_json::from_str(&read_text(path)?), None)
    };
    let document = document.map_err(BuildError::InvalidJson)?;
    if !document["asset"]["version"].as_str().is_some_and(|version| version.starts_with("2.")) {
        return Err(BuildError::NotGltf2.into());
    }
    Ok((document, glb))
}

/// The paths that the valid URIs of the model at `path` spell. All are relative to `root`.
pub fn list_referenced_paths(root: &Path, path: &Path) -> Result<Vec<PathBuf>, Error> {
    let (mut document, _) = read_document(&root.join(path))?;
    let mut paths = Vec::new();
    visit_objects(&mut document, &mut |object| {
        paths.extend(object["uri"].as_str().and_then(|uri| parse_uri(path, uri).ok()?));
    });
    Ok(paths)
}
