//! A model with its URIs resolved, and with the images that become textures taken out of it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::blob::{Blob, concatenate};
use super::buffers::Buffers;
use super::compaction::compact_buffers;
use super::file::read_document;
use super::images::{ModelImage, find_retained_images, locate_image, name_model_part};
use super::json::{as_integer, remove_property, visit_objects};
use super::materials::{ImageUse, TextureSlot, find_texture_slots};
use super::uri::{encode_data_uri, format_uri, is_data_uri, resolve_uri};
use super::webp::remove_encoded_webp_sources;
use crate::Error;
use crate::batch::error::BuildError;
use crate::batch::scan::SourceTree;

/// Sources are relative to the source directory, and outputs to the output directory.
pub struct Model {
    pub path: PathBuf,
    /// The files that are copied unchanged.
    pub resources: BTreeSet<PathBuf>,
    /// The remaining parts of each buffer file that held images, by its output.
    pub buffer_files: BTreeMap<PathBuf, Vec<Blob>>,
    pub(super) document: Value,
    pub(super) container: Container,
    /// The images that become textures, by index.
    pub(super) images: BTreeMap<usize, ModelImage>,
    /// The material slots that sample those images.
    pub(super) slots: Vec<TextureSlot>,
    /// The indices of the images whose data was removed, and which can hold a fallback.
    pub(super) free_images: BTreeSet<usize>,
}

pub enum Container {
    Json,
    Glb { binary: Option<BinaryChunk>, extension_chunks: Blob },
}

/// Buffer 0 of a GLB file.
pub struct BinaryChunk {
    pub parts: Vec<Blob>,
    /// The indices of the buffer views that can hold a fallback.
    pub free_views: Vec<usize>,
}

impl Model {
    /// Fails unless every local URI names a file that the build may publish.
    pub fn read(tree: &SourceTree, path: &Path) -> Result<Self, Error> {
        let (mut document, glb) = read_document(&tree.root.join(path))?;
        let mut buffers = Buffers::new(tree, path);
        let has_glb_buffer =
            document["buffers"][0].is_object() && document["buffers"][0]["uri"].is_null();
        let binary = glb.as_ref().and_then(|glb| glb.binary.as_ref()).filter(|_| has_glb_buffer);
        let binary = binary.map(|chunk| buffers.open_binary_chunk(&document, chunk)).transpose()?;

        let mut slots = find_texture_slots(&document)?;
        let mut images = BTreeMap::new();
        for index in slots.iter().map(|slot| slot.image_index).collect::<BTreeSet<_>>() {
            images
                .extend(locate_image(&document, &mut buffers, index)?.map(|image| (index, image)));
        }
        slots.retain(|slot| images.contains_key(&slot.image_index));

        let textures: HashSet<_> = slots.iter().map(|slot| slot.texture_index).collect();
        remove_encoded_webp_sources(&mut document, textures.iter().copied());
        let retained = find_retained_images(&document, &textures);
        let free_images =
            images.keys().copied().filter(|index| !retained.contains(index)).collect();
        let image_views = remove_image_data(&mut document, &free_images);
        let mut compaction = compact_buffers(&mut document, &mut buffers, image_views)?;

        let binary = binary.map(|chunk| BinaryChunk {
            parts: compaction.buffers.remove(&0).unwrap_or_else(|| vec![chunk]),
            free_views: compaction.free_views,
        });
        let container = glb.map_or(Container::Json, |glb| Container::Glb {
            binary,
            extension_chunks: glb.extension_chunks,
        });
        let mut model = Self {
            path: path.to_owned(),
            resources: BTreeSet::new(),
            buffer_files: BTreeMap::new(),
            document,
            container,
            images,
            slots,
            free_images,
        };
        model.rewrite_uris(tree, compaction.buffers)?;
        Ok(model)
    }

    /// Each slot that samples an image which becomes a texture.
    pub fn image_uses(&self) -> impl Iterator<Item = (&ModelImage, ImageUse)> {
        self.slots.iter().map(|slot| (&self.images[&slot.image_index], slot.image_use))
    }

    /// Points the `compacted_buffers` at their new data, and all other URIs at their files' exact names.
    fn rewrite_uris(
        &mut self,
        tree: &SourceTree,
        compacted_buffers: BTreeMap<usize, Vec<Blob>>,
    ) -> Result<(), Error> {
        let mut buffer_uris = Vec::new();
        for (index, parts) in compacted_buffers {
            let old_uri = self.document["buffers"][index]["uri"].take();
            let uri = if old_uri.as_str().is_some_and(is_data_uri) {
                encode_data_uri("application/octet-stream", &concatenate(&parts)?)
            } else {
                // Other models may share the original file, so the output gets its own name.
                let output = name_model_part(&self.path, index, "bin");
                let uri = format_uri(&self.path, &output);
                self.buffer_files.insert(output, parts);
                uri
            };
            buffer_uris.push((index, uri));
        }
        self.collect_resources(tree)?;
        for (index, uri) in buffer_uris {
            self.document["buffers"][index]["uri"] = uri.into();
        }
        Ok(())
    }

    fn collect_resources(&mut self, tree: &SourceTree) -> Result<(), BuildError> {
        let mut first_error = None;
        visit_objects(&mut self.document, &mut |object| {
            let Some(uri) = object["uri"].as_str() else { return };
            match resolve_uri(tree, &self.path, uri) {
                Ok(Some(file)) => {
                    object["uri"] = format_uri(&self.path, &file).into();
                    self.resources.insert(file);
                }
                Ok(None) => {}
                Err(error) => _ = first_error.get_or_insert(error),
            }
        });
        first_error.map_or(Ok(()), Err)
    }
}

/// Removes the data and type of each image in `indices`, and returns the buffer views that held data.
fn remove_image_data(document: &mut Value, indices: &BTreeSet<usize>) -> BTreeSet<usize> {
    let mut views = BTreeSet::new();
    for &index in indices {
        let image = &mut document["images"][index];
        let [uri, view, _] =
            ["uri", "bufferView", "mimeType"].map(|key| remove_property(image, key));
        if !uri.is_some_and(|uri| uri.is_string()) {
            views.extend(view.as_ref().and_then(as_integer));
        }
    }
    views
}
