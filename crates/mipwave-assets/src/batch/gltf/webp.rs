//! Handles `EXT_texture_webp`, the one texture extension whose images a build can encode.

use serde_json::Value;

use super::json::{as_integer, iter_array, remove_property};

const EXTENSION: &str = "EXT_texture_webp";

/// The index of the image to encode for `texture`: its `source`, or else its WebP image.
pub fn select_source(texture: &Value) -> Option<usize> {
    as_integer(&texture["source"]).or_else(|| find_webp_source(texture))
}

/// Removes the extension from each of the textures whose WebP image is the one to encode, and from
/// the document's lists if no texture has it afterwards.
pub fn remove_encoded_webp_sources(
    document: &mut Value,
    texture_indices: impl IntoIterator<Item = usize>,
) {
    let mut was_removed = false;
    for index in texture_indices {
        let texture = &mut document["textures"][index];
        if find_webp_source(texture) == select_source(texture) {
            was_removed |= remove_property(&mut texture["extensions"], EXTENSION).is_some();
        }
    }
    let is_used = |texture: &Value| !texture["extensions"][EXTENSION].is_null();
    if !was_removed || iter_array(&document["textures"]).any(is_used) {
        return;
    }
    for key in ["extensionsUsed", "extensionsRequired"] {
        if let Some(Value::Array(names)) = document.get_mut(key) {
            names.retain(|name| name != EXTENSION);
            // The schema forbids an empty list.
            if names.is_empty() {
                remove_property(document, key);
            }
        }
    }
}

fn find_webp_source(texture: &Value) -> Option<usize> {
    as_integer(&texture["extensions"][EXTENSION]["source"])
}
