//! Keeps [`StreamedImages`] in step with `Assets<Image>`.

use bevy::asset::{AssetLoadFailedEvent, AssetMut, RenderAssetUsages};
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use mipwave_wgpu::stream::Source;

use crate::images::{Request, StreamedFile, StreamedImage};
use crate::loader::{LoaderResults, OpenedFile};
use crate::{StreamedImages, source};

pub fn track_images(
    mut events: MessageReader<AssetEvent<Image>>,
    mut streamed: ResMut<StreamedImages>,
    mut images: ResMut<Assets<Image>>,
    server: Res<AssetServer>,
    results: Res<LoaderResults>,
) {
    let mut loaded_ids = HashSet::new();
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                // The change must not be an event, and must precede Bevy's own upload of a fallback.
                let Some(image) = images.get_mut_untracked(id) else { continue };
                if streamed.insert_file(id, &server, &results) {
                    loaded_ids.insert(id);
                } else if let Some(path) = results.take_texture_source(id) {
                    let file = server.load::<Image>(path);
                    // After a reload of the model, the texture that is drawn stays.
                    let residency = streamed.residency(id);
                    let texture = StreamedImage::new(file.id(), Some(file));
                    streamed.images.insert(id, StreamedImage { residency, ..texture });
                    image.asset_usage = RenderAssetUsages::MAIN_WORLD;
                    loaded_ids.insert(id);
                }
                if image.asset_usage.contains(RenderAssetUsages::RENDER_WORLD) {
                    streamed.remove(id);
                } else if let Some(streamed_image) = streamed.images.get_mut(&id) {
                    streamed_image.sampler = image.sampler.clone();
                }
            }
            AssetEvent::Unused { id } => streamed.remove(id),
            _ => {}
        }
    }
    if !loaded_ids.is_empty() {
        copy_file_descriptors(&streamed, &mut images, &loaded_ids);
    }
}

/// Gives a glTF texture back to Bevy, which shows its fallback, if its file cannot be loaded.
pub fn restore_fallbacks(
    mut failures: MessageReader<AssetLoadFailedEvent<Image>>,
    streamed: Res<StreamedImages>,
    mut images: ResMut<Assets<Image>>,
) {
    for failure in failures.read().filter(|failure| !streamed.files.contains_key(&failure.id)) {
        for (&id, _) in streamed.images.iter().filter(|(_, image)| image.file_id == failure.id) {
            if let Some(mut image) = images.get_mut(id).filter(|image| image.data.is_some()) {
                image.asset_usage = RenderAssetUsages::default();
            }
        }
    }
}

/// Sprites and UI bind an image again when it is marked as modified.
pub fn mark_replaced_images(
    mut streamed: ResMut<StreamedImages>,
    mut images: ResMut<Assets<Image>>,
) {
    for id in streamed.replaced.drain() {
        images.get_mut(id).map(AssetMut::into_inner);
    }
}

/// Replaces the fallback's size and texels in each glTF texture that is new or whose file is.
fn copy_file_descriptors(
    streamed: &StreamedImages,
    images: &mut Assets<Image>,
    loaded_ids: &HashSet<AssetId<Image>>,
) {
    for (&id, texture) in streamed.images.iter().filter(|(_, image)| image.file_handle.is_some()) {
        if (loaded_ids.contains(&id) || loaded_ids.contains(&texture.file_id))
            && let Some(file_image) = images.get(texture.file_id).cloned()
            && let Some(image) = images.get_mut_untracked(id)
        {
            image.texture_descriptor = file_image.texture_descriptor;
            image.data = file_image.data;
        }
    }
}

impl StreamedImages {
    /// Returns whether the loader has opened a file for the image `id` since the last call.
    fn insert_file(
        &mut self,
        id: AssetId<Image>,
        server: &AssetServer,
        results: &LoaderResults,
    ) -> bool {
        let Some(path) = server.get_path(id).map(|path| path.into_owned()) else { return false };
        let Some(OpenedFile { extent, options, rgb_options, bytes }) = results.take_file(&path)
        else {
            return false;
        };
        let create_ranged_source = || source::create_ranged_source(server.clone(), path.clone());
        let file = StreamedFile {
            load_id: self.files.get(&id).map_or(0, |file| file.load_id + 1),
            source: bytes.map_or_else(create_ranged_source, Source::bytes),
            path,
            extent,
            options,
            rgb_options,
            request: Request::Idle,
            settled_request: None,
        };
        self.files.insert(id, file);
        self.images.entry(id).or_insert_with(|| StreamedImage::new(id, None));
        true
    }

    fn remove(&mut self, id: AssetId<Image>) {
        self.files.remove(&id);
        self.images.remove(&id);
        self.texel_requests.remove(&id);
    }
}
