//! The render world's side: [`sync`] exchanges state with the main world, the [`streamer`] runs the
//! cache, and [`publish`] puts its textures where Bevy looks for images.

mod publish;
mod streamer;
mod sync;

use bevy::prelude::*;
use bevy::render::render_asset::prepare_assets;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use bevy::render::{Render, RenderStartup, RenderSystems};

use self::publish::Bindings;
use self::streamer::Streamer;

pub fn register(render_app: &mut SubApp, workers: usize) {
    // It also runs after a lost device, and every image then reloads.
    let start =
        move |mut commands: Commands, device: Res<RenderDevice>, queue: Res<RenderQueue>| {
            commands.insert_resource(Streamer::new(&device, &queue, workers));
            commands.insert_resource(Bindings::default());
        };
    let stream = publish::stream_images.in_set(RenderSystems::PrepareAssets);
    render_app
        .add_systems(RenderStartup, start)
        .add_systems(ExtractSchedule, sync::sync_with_main_world)
        .add_systems(Render, stream.before(prepare_assets::<GpuImage>));
}
