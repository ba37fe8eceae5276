//! Hands the last frame's results to the main world, and takes this frame's requests.

use bevy::prelude::*;
use bevy::render::MainWorld;
use bevy::render::render_asset::RenderAssets;
use bevy::render::texture::GpuImage;

use super::publish::{Binding, Bindings};
use super::streamer::Streamer;
use crate::{StreamedImages, diagnostics};

pub fn sync_with_main_world(
    mut main: ResMut<MainWorld>,
    If(mut streamer): If<ResMut<Streamer>>,
    If(mut bindings): If<ResMut<Bindings>>,
    mut gpu_images: ResMut<RenderAssets<GpuImage>>,
) {
    let stats = streamer.cache.stats();
    diagnostics::record(&mut main, stats, streamer.update_time, streamer.uploaded_bytes);
    main.write_message_batch(bindings.replaced.iter().copied());
    streamer.budgets = *main.resource();

    let streamed = main.resource_mut::<StreamedImages>().into_inner();
    for replacement in bindings.replaced.drain(..) {
        if let Some(image) = streamed.images.get_mut(&replacement.image) {
            image.residency = Some(replacement.residency);
            streamed.replaced.insert(replacement.image);
        }
    }
    report_settled_requests(&streamer, streamed);
    streamer.set_files(&streamed.files);
    update_bindings(&mut bindings, streamed, &mut gpu_images);
}

fn report_settled_requests(streamer: &Streamer, streamed: &mut StreamedImages) {
    let is_settled = streamer.is_settled();
    for (id, file) in &mut streamed.files {
        let stream = streamer.streams.get(id).filter(|stream| stream.load_id == file.load_id);
        file.settled_request =
            stream.filter(|_| is_settled).and_then(|stream| stream.request.level());
    }
}

fn update_bindings(
    bindings: &mut Bindings,
    streamed: &mut StreamedImages,
    gpu_images: &mut RenderAssets<GpuImage>,
) {
    bindings.by_image.retain(|id, _| streamed.images.contains_key(id));
    for (&id, image) in &mut streamed.images {
        let binding = bindings.by_image.entry(id).or_insert_with(|| Binding {
            file_id: image.file_id,
            sampler: image.sampler.clone(),
            is_whole: false,
            published: None,
        });
        binding.file_id = image.file_id;
        binding.is_whole = image.demand.is_whole();
        if binding.sampler != image.sampler {
            binding.sampler = image.sampler.clone();
            binding.published.iter_mut().for_each(|published| published.generation = None);
        }
        // A material retries until its images exist, so it binds the complete texture in the end.
        if binding
            .published
            .take_if(|published| binding.is_whole && !published.is_complete)
            .is_some()
        {
            gpu_images.remove(id);
        }
        image.is_published = binding.published.is_some();
    }
}
