//! Gives the cache's textures to Bevy as the `GpuImage`s of the images that show them.

use std::time::Instant;

use bevy::image::ImageSampler;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{DefaultImageSampler, Sampler, TextureDescriptor};
use bevy::render::renderer::{PendingCommandBuffers, RenderDevice};
use bevy::render::texture::GpuImage;

use super::streamer::Streamer;
use crate::{ImageReplaced, loader};

#[derive(Resource, Default)]
pub struct Bindings {
    pub by_image: HashMap<AssetId<Image>, Binding>,
    /// The replacements of the last frame, for the main world.
    pub replaced: Vec<ImageReplaced>,
}

/// The render world's state of one streamed image.
pub struct Binding {
    pub file_id: AssetId<Image>,
    pub sampler: ImageSampler,
    /// Whether it has a user that may bind it only once, and so must see only a complete texture.
    pub is_whole: bool,
    pub published: Option<PublishedTexture>,
}

#[derive(Clone, Copy)]
pub struct PublishedTexture {
    /// The stream's generation, or `None` if the sampler has changed since.
    pub generation: Option<u64>,
    pub is_complete: bool,
}

pub fn stream_images(
    mut streamer: ResMut<Streamer>,
    mut bindings: ResMut<Bindings>,
    mut gpu_images: ResMut<RenderAssets<GpuImage>>,
    mut pending: ResMut<PendingCommandBuffers>,
    device: Res<RenderDevice>,
    default_sampler: Res<DefaultImageSampler>,
) {
    let start = Instant::now();
    let previous_uploaded_bytes = streamer.cache.stats().bytes_uploaded;
    let cache_time = streamer.update();
    // A frame's first submission also cleans up after the last frame, which would exceed the budget.
    pending.push(streamer.textures.finish());

    let Bindings { by_image, replaced } = &mut *bindings;
    for (&id, binding) in by_image {
        let Some(stream) = streamer.streams.get(&binding.file_id) else { continue };
        let generation = Some(stream.generation);
        if binding.published.is_some_and(|published| published.generation == generation)
            || binding.is_whole && !stream.is_complete
        {
            continue;
        }
        let Some(image) = streamer.get_image(stream) else { continue };
        let sampler = match &binding.sampler {
            ImageSampler::Default => (**default_sampler).clone(),
            ImageSampler::Descriptor(descriptor) => device.create_sampler(&descriptor.as_wgpu()),
        };
        gpu_images.insert(id, create_gpu_image(image, sampler));
        binding.published = Some(PublishedTexture { generation, is_complete: stream.is_complete });
        replaced.push(ImageReplaced { image: id, residency: image.residency });
    }
    streamer.uploaded_bytes = streamer.cache.stats().bytes_uploaded - previous_uploaded_bytes;
    streamer.update_time = start.elapsed();
    streamer.overhead = streamer.update_time.saturating_sub(cache_time);
}

fn create_gpu_image(image: &mipwave_wgpu::Image, sampler: Sampler) -> GpuImage {
    let texture = &image.texture;
    GpuImage {
        texture: texture.clone().into(),
        texture_view: image.view.clone().into(),
        sampler,
        texture_descriptor: TextureDescriptor {
            label: Some("mipwave texture"),
            // Sprites and UI divide their rectangles by this, whichever mips are resident.
            size: loader::to_extent_3d(image.residency.base_extent),
            mip_level_count: texture.mip_level_count(),
            sample_count: 1,
            dimension: texture.dimension(),
            format: texture.format(),
            usage: texture.usage(),
            view_formats: &[],
        },
        texture_view_descriptor: None,
        had_data: false,
    }
}
