//! Finds the encoded bytes of a model's images: in a file, a `data:` URI or a buffer view.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mipwave::io::has_image_extension;
use serde_json::Value;

use super::blob::Blob;
use super::buffers::Buffers;
use super::json::{as_integer, iter_array};
use super::uri::{decode_data_uri, parse_data_uri_type, resolve_uri};
use crate::Error;
use crate::batch::hash::hash_bytes;
use crate::batch::texture::TEXTURE_EXTENSION;

/// An image that becomes a texture.
#[derive(Clone)]
pub struct ModelImage {
    /// The image's file, or `MODEL/images/INDEX` if it is embedded. Relative to the source directory.
    pub source: PathBuf,
    /// The path of its first texture, relative to the output directory.
    pub output: PathBuf,
    pub embedded: Option<EmbeddedImage>,
}

/// An image that has no file of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct EmbeddedImage {
    /// Relative to the source directory.
    pub model_path: PathBuf,
    pub data: Blob,
    pub hash: u64,
}

/// Returns `None` if image `index` does not exist, is remote, or has a format that builds cannot read.
pub fn locate_image(
    document: &Value,
    buffers: &mut Buffers,
    index: usize,
) -> Result<Option<ModelImage>, Error> {
    let image = &document["images"][index];
    let uri = image["uri"].as_str();
    let model_path = buffers.model_path;
    if let Some(uri) = uri
        && let Some(source) = resolve_uri(buffers.tree, model_path, uri)?
    {
        let output = source.with_extension(TEXTURE_EXTENSION);
        let is_supported = has_image_extension(&source);
        return Ok(is_supported.then_some(ModelImage { source, output, embedded: None }));
    }

    let media_type = image["mimeType"].as_str().or_else(|| parse_data_uri_type(uri?));
    let subtype = media_type.and_then(|media_type| media_type.strip_prefix("image/"));
    if subtype.is_some_and(|subtype| !has_image_extension(format!("image.{subtype}"))) {
        return Ok(None);
    }
    let data = match (uri, as_integer(&image["bufferView"])) {
        (Some(uri), _) => decode_data_uri(uri, &format!("/images/{index}"))?.map(Blob::from_bytes),
        (None, Some(view_index)) => buffers.get_view(document, view_index)?,
        (None, None) => None,
    };
    let Some(data) = data else { return Ok(None) };
    let hash = hash_bytes(&data.read()?);
    Ok(Some(ModelImage {
        source: model_path.join("images").join(index.to_string()),
        output: name_model_part(model_path, index, TEXTURE_EXTENSION),
        embedded: Some(EmbeddedImage { model_path: model_path.to_owned(), data, hash }),
    }))
}

/// The output for an image or buffer of a model, such as `ship.glb.0.mwt`.
pub fn name_model_part(model_path: &Path, index: usize, extension: &str) -> PathBuf {
    model_path.with_added_extension(format!("{index}.{extension}"))
}

/// The images that must stay as they are, because an extension or a texture that is not among
/// `converted_textures` refers to them.
pub fn find_retained_images(
    document: &Value,
    converted_textures: &HashSet<usize>,
) -> HashSet<usize> {
    let mut references = Vec::new();
    for (index, texture) in iter_array(&document["textures"]).enumerate() {
        if !converted_textures.contains(&index) {
            references.push(&texture["source"]);
        }
        let extensions = texture["extensions"].as_object().into_iter().flatten();
        references.extend(extensions.map(|(_, extension)| &extension["source"]));
    }
    for light in iter_array(&document["extensions"]["EXT_lights_image_based"]["lights"]) {
        references.extend(iter_array(&light["specularImages"]).flat_map(iter_array));
    }
    references.into_iter().filter_map(as_integer).collect()
}
