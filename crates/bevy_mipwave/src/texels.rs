//! Decodes images into `Image::data`, for code that reads texels on the CPU.

use bevy::asset::AssetPath;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use mipwave_texture::{Decoder, Extent, Format, MipLevel};

use crate::{StreamedImages, loader, source};

/// The extent of mip 0, and its texels as RGBA8.
type Texels = (Extent, Vec<u8>);

/// The decoding of one version of an image's file.
pub struct DecodeJob {
    load_id: u64,
    /// `None` once it has finished.
    task: Option<Task<Result<Texels>>>,
}

pub fn decode_requested_texels(
    streamed: Res<StreamedImages>,
    server: Res<AssetServer>,
    mut images: ResMut<Assets<Image>>,
    mut jobs: Local<HashMap<AssetId<Image>, DecodeJob>>,
) {
    jobs.retain(|id, _| streamed.texel_requests.contains(id));
    for &id in &streamed.texel_requests {
        let file = streamed.images.get(&id).and_then(|image| streamed.files.get(&image.file_id));
        let Some(file) = file else { continue };
        let job = match jobs.get_mut(&id) {
            Some(job) if job.load_id == file.load_id => job,
            _ => {
                let future = decode_texels(server.clone(), file.path.clone());
                let task = Some(AsyncComputeTaskPool::get().spawn(future));
                jobs.insert(id, DecodeJob { load_id: file.load_id, task });
                continue;
            }
        };
        let Some(result) = job.task.as_mut().and_then(check_ready) else { continue };
        job.task = None;
        match (result, images.get_mut(id)) {
            (Ok((extent, texels)), Some(mut image)) => {
                image.texture_descriptor.size = loader::to_extent_3d(extent);
                image.texture_descriptor.format = match file.options.srgb {
                    Some(true) => TextureFormat::Rgba8UnormSrgb,
                    _ => TextureFormat::Rgba8Unorm,
                };
                image.data = Some(texels);
            }
            (Ok(_), None) => {}
            (Err(error), _) => error!("{}: {error}", file.path),
        }
    }
}

/// Sprite picking reads the alpha under the pointer.
#[cfg(feature = "sprite_picking")]
pub fn request_pickable_texels(
    mut streamed: ResMut<StreamedImages>,
    sprites: Query<&Sprite, With<Pickable>>,
    settings: If<Res<SpritePickingSettings>>,
) {
    if matches!(settings.picking_mode, SpritePickingMode::BoundingBox) {
        return;
    }
    for sprite in &sprites {
        if streamed.images.contains_key(&sprite.image.id()) {
            streamed.request_texels(&sprite.image);
        }
    }
}

async fn decode_texels(server: AssetServer, path: AssetPath<'static>) -> Result<Texels> {
    let file = source::read_file(&server, &path).await?;
    let mut decoder = Decoder::new(&file)?;
    let mut mips = decoder.decode_mip_chain(&file, MipLevel::FULL, Format::Rgba8)?;
    Ok((decoder.texture().extent(), mips.swap_remove(0)))
}
