//! Points a model's textures at their `.mwt` files, and serializes it with their fallbacks.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::EXTENSION;
use super::blob::concatenate;
use super::fallback::encode_fallback;
use super::glb::{CHUNK_ALIGNMENT, serialize_glb};
use super::images::ModelImage;
use super::json::{get_or_insert_object, iter_array, push_item};
use super::materials::ImageUse;
use super::model::{BinaryChunk, Container, Model};
use super::uri::{encode_data_uri, format_uri};
use crate::Error;

const FALLBACK_MEDIA_TYPE: &str = "image/png";

/// A model that lacks only the data of its fallback images.
pub struct ConvertedModel {
    pub dependencies: Vec<Dependency>,
    pub unconverted_image_count: usize,
    document: Value,
    container: Container,
    /// The `.mwt` file of each fallback, by image index. Relative to the output directory.
    fallbacks: BTreeMap<usize, PathBuf>,
}

/// A file that a converted model refers to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    /// Relative to the source directory.
    pub source: PathBuf,
    /// Relative to the output directory.
    pub output: PathBuf,
}

/// The indices of the two images that stand for one `.mwt` file.
#[derive(Clone, Copy)]
struct ImagePair {
    fallback: usize,
    mipwave: usize,
}

impl ConvertedModel {
    /// Points every slot at the texture that `find_output` returns for its image and use.
    ///
    /// New images and textures are appended to their arrays, so that existing indices stay valid.
    pub fn new(mut model: Model, find_output: impl Fn(&ModelImage, &ImageUse) -> PathBuf) -> Self {
        let document = &mut model.document;
        let unconverted_image_count =
            iter_array(&document["images"]).count() - model.free_images.len();
        let copies = model.resources.into_iter().map(|file| (file.clone(), file));
        let buffers = model.buffer_files.into_keys().map(|output| (model.path.clone(), output));
        let mut dependencies: BTreeSet<_> =
            copies.chain(buffers).map(|(source, output)| Dependency { source, output }).collect();

        let mut image_pairs: HashMap<(usize, PathBuf), ImagePair> = HashMap::new();
        let mut texture_indices: HashMap<usize, HashMap<PathBuf, usize>> = HashMap::new();
        for slot in &model.slots {
            let image = &model.images[&slot.image_index];
            let output = find_output(image, &slot.image_use);
            let pair = image_pairs.entry((slot.image_index, output.clone())).or_insert_with(|| {
                let is_free = model.free_images.remove(&slot.image_index);
                add_image_pair(
                    document,
                    slot.image_index,
                    is_free,
                    format_uri(&model.path, &output),
                )
            });

            // A texture keeps its index for its first output, and is duplicated for each other.
            let indices = texture_indices.entry(slot.texture_index).or_default();
            let is_first_output = indices.is_empty();
            let texture_index = *indices.entry(output.clone()).or_insert_with(|| {
                if is_first_output {
                    return slot.texture_index;
                }
                let copy = document["textures"][slot.texture_index].clone();
                push_item(document, "textures", copy)
            });
            let texture = &mut document["textures"][texture_index];
            texture["source"] = pair.fallback.into();
            get_or_insert_object(texture, "extensions")[EXTENSION] =
                json!({ "source": pair.mipwave });
            *document.pointer_mut(&slot.index_pointer).expect("the slot is in the document") =
                texture_index.into();
            dependencies.insert(Dependency { source: image.source.clone(), output });
        }
        let is_declared = iter_array(&document["extensionsUsed"]).any(|name| name == EXTENSION);
        if !model.slots.is_empty() && !is_declared {
            push_item(document, "extensionsUsed", EXTENSION.into());
        }

        let fallbacks = image_pairs.into_iter().map(|((_, output), pair)| (pair.fallback, output));
        Self {
            dependencies: dependencies.into_iter().collect(),
            unconverted_image_count,
            document: model.document,
            container: model.container,
            fallbacks: fallbacks.collect(),
        }
    }

    /// Returns the model's file. Its textures must be up to date in `output_directory`.
    pub fn serialize(&self, output_directory: &Path) -> Result<Vec<u8>, Error> {
        let mut document = self.document.clone();
        let mut fallbacks = Vec::new();
        for (&index, texture) in &self.fallbacks {
            fallbacks.push((index, encode_fallback(&fs::read(output_directory.join(texture))?)?));
        }
        let binary = match &self.container {
            Container::Glb { binary: Some(chunk), .. } => {
                Some(append_fallbacks(&mut document, chunk, fallbacks)?)
            }
            Container::Glb { binary: None, .. } | Container::Json => {
                for (index, png) in fallbacks {
                    document["images"][index]["uri"] =
                        encode_data_uri(FALLBACK_MEDIA_TYPE, &png).into();
                }
                None
            }
        };
        match &self.container {
            Container::Json => Ok(format!("{document:#}\n").into_bytes()),
            Container::Glb { extension_chunks, .. } => {
                let json = document.to_string();
                Ok(serialize_glb(json.as_bytes(), binary.as_deref(), &extension_chunks.read()?)?)
            }
        }
    }
}

/// Appends an image for the `.mwt` file at `uri`. The fallback takes `original_index` if that
/// `is_free`. New images have the name of the original.
fn add_image_pair(
    document: &mut Value,
    original_index: usize,
    is_free: bool,
    uri: String,
) -> ImagePair {
    let name = document["images"][original_index].get("name");
    let mut image = name.map_or(json!({}), |name| json!({ "name": name }));
    let fallback =
        if is_free { original_index } else { push_item(document, "images", image.clone()) };
    image["uri"] = uri.into();
    ImagePair { fallback, mipwave: push_item(document, "images", image) }
}

/// Returns the data of `chunk` followed by the `fallbacks`, and gives their images buffer views.
fn append_fallbacks(
    document: &mut Value,
    chunk: &BinaryChunk,
    fallbacks: Vec<(usize, Vec<u8>)>,
) -> Result<Vec<u8>, Error> {
    let mut data = concatenate(&chunk.parts)?;
    let mut free_views = chunk.free_views.iter().copied();
    for (image_index, png) in fallbacks {
        data.resize(data.len().next_multiple_of(CHUNK_ALIGNMENT), 0);
        let view_index =
            free_views.next().unwrap_or_else(|| push_item(document, "bufferViews", json!({})));
        let view = &mut document["bufferViews"][view_index];
        view["buffer"] = 0.into();
        view["byteOffset"] = data.len().into();
        view["byteLength"] = png.len().into();
        data.extend(png);

        let image = &mut document["images"][image_index];
        image["bufferView"] = view_index.into();
        image["mimeType"] = FALLBACK_MEDIA_TYPE.into();
    }
    document["buffers"][0]["byteLength"] = data.len().into();
    Ok(data)
}
