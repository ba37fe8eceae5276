//! Reads the `MIPWAVE_texture` extension of glTF models.
//!
//! Bevy loads each texture's fallback as an image, with its label and sampler. That image stays in
//! the model's materials, and gets its GPU texture from the `.mwt` file.

use bevy::asset::{AssetPath, LoadContext};
use bevy::gltf::extensions::{
    ErasedGltfExtensionHandler, GltfExtensionHandler, GltfExtensionHandlers,
};
use bevy::gltf::gltf::image::Source;
use bevy::gltf::{GltfLoaderSettings, gltf};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use percent_encoding::percent_decode_str;

use crate::StreamedImages;
use crate::demand::DemandSystems;
use crate::loader::LoaderResults;

const EXTENSION: &str = "MIPWAVE_texture";

pub fn register(app: &mut App) {
    let Some(handlers) = app.world().get_resource::<GltfExtensionHandlers>() else { return };
    let results = app.world().resource::<LoaderResults>().clone();
    handlers.0.write_blocking().push(Box::new(Handler { results, paths: HashMap::new() }));
    app.add_systems(PostUpdate, wait_for_models.in_set(DemandSystems::Measure));
}

#[derive(Clone)]
struct Handler {
    results: LoaderResults,
    /// The `.mwt` files of the model that is loading, by texture index.
    paths: HashMap<usize, AssetPath<'static>>,
}

impl GltfExtensionHandler for Handler {
    fn dyn_clone(&self) -> Box<dyn ErasedGltfExtensionHandler> {
        Box::new(self.clone())
    }

    fn on_root(&mut self, context: &mut LoadContext, model: &gltf::Gltf, _: &GltfLoaderSettings) {
        let images: Vec<_> = model.images().collect();
        for texture in model.textures() {
            let Some(extension) = texture.extension_value(EXTENSION) else { continue };
            let image = extension["source"].as_f64().and_then(|index| images.get(index as usize));
            match image.and_then(|image| resolve_path(context.path(), image)) {
                Some(path) => _ = self.paths.insert(texture.index(), path),
                None => warn!(
                    "{}: the {EXTENSION} source of texture {} is not an image with a valid URI",
                    context.path(),
                    texture.index()
                ),
            }
        }
    }

    fn on_texture(&mut self, texture: &gltf::Texture, fallback: Handle<Image>) {
        if let Some(path) = self.paths.remove(&texture.index()) {
            self.results.insert_texture_source(fallback.id(), path);
        }
    }
}

fn resolve_path(model_path: &AssetPath, image: &gltf::Image) -> Option<AssetPath<'static>> {
    let Source::Uri { uri, .. } = image.source() else { return None };
    // As a path, so that `#` in a file name is not taken for a label.
    let relative = percent_decode_str(uri).decode_utf8().ok()?.into_owned();
    Some(model_path.resolve_embed(&AssetPath::from_path_buf(relative.into())))
}

/// A model's surfaces make their requests only once it has been spawned.
fn wait_for_models(
    mut streamed: ResMut<StreamedImages>,
    roots: Query<&WorldAssetRoot, Without<Children>>,
    server: Res<AssetServer>,
) {
    if roots.iter().any(|root| server.load_state(&root.0).is_loading()) {
        streamed.is_sharp = false;
    }
}
