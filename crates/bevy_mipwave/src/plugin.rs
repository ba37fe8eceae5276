//! Registers the loaders, and orders the systems.

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::image::{CompressedImageFormatSupport, ImageLoader};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use mipwave_wgpu::Textures;
use mipwave_wgpu::stream::Capabilities;

use crate::demand::{self, DemandSystems};
use crate::heights::{self, HeightmapLoader};
use crate::loader::{self, LoaderResults, TextureLoader};
use crate::{HeightmapAsset, ImageReplaced, StreamedImages, StreamingBudgets, StreamingSettings};
use crate::{diagnostics, render, texels, tracking};

/// Streams `.mwt` textures and loads `.mwh` heightmaps. Add it after `DefaultPlugins`, or after
/// `AssetPlugin` on a server.
#[derive(Clone, Copy, Debug)]
pub struct MipwavePlugin {
    /// Threads that decode large mips. The default is 1. With none, the render thread decodes
    /// them within its frame budget.
    pub workers: usize,
}

impl Default for MipwavePlugin {
    fn default() -> Self {
        Self { workers: 1 }
    }
}

impl Plugin for MipwavePlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<HeightmapAsset>()
            .preregister_asset_loader::<HeightmapLoader>(&heights::EXTENSIONS)
            .preregister_asset_loader::<TextureLoader>(&loader::EXTENSIONS)
            .init_resource::<LoaderResults>()
            .init_resource::<StreamingBudgets>()
            .init_resource::<StreamingSettings>()
            .init_resource::<StreamedImages>()
            .add_message::<ImageReplaced>();
        diagnostics::register(app);

        let Some(render_app) = app.get_sub_app_mut(RenderApp) else {
            // Without a renderer there is nothing to wait for.
            app.world_mut().resource_mut::<StreamedImages>().is_sharp = true;
            return;
        };
        render::register(render_app, self.workers);
        add_main_world_systems(app);
        heights::add_shader(app);
        #[cfg(feature = "pbr")]
        crate::pbr::register(app);
        #[cfg(feature = "gltf")]
        crate::gltf::register(app);
    }

    fn finish(&self, app: &mut App) {
        let world = app.world();
        let device = world.get_resource::<RenderDevice>().zip(world.get_resource::<RenderQueue>());
        let config =
            device.map(|(device, queue)| Textures::new(device.wgpu_device(), queue).config());
        let support = world.get_resource::<CompressedImageFormatSupport>();
        let heightmap_loader = HeightmapLoader {
            max_side: config.map_or(u32::MAX, |config| config.max_side),
            creates_texture: world.contains_resource::<Assets<Image>>(),
        };
        let texture_loader = TextureLoader {
            results: world.resource::<LoaderResults>().clone(),
            capabilities: config
                .map_or(Capabilities::UNCOMPRESSED, |config| config.effective_capabilities()),
            other_formats: ImageLoader::new(support.map(|support| support.0).unwrap_or_default()),
        };
        app.register_asset_loader(heightmap_loader).register_asset_loader(texture_loader);
    }
}

fn add_main_world_systems(app: &mut App) {
    let stages = (
        DemandSystems::Track.after(AssetEventSystems),
        DemandSystems::Measure.after(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible),
        DemandSystems::Resolve,
    );
    let modify_images = (
        tracking::mark_replaced_images,
        tracking::restore_fallbacks,
        texels::decode_requested_texels,
    );
    app.configure_sets(PostUpdate, stages.chain()).add_systems(
        PostUpdate,
        (
            modify_images.before(AssetEventSystems),
            (tracking::track_images, demand::reset_demand).chain().in_set(DemandSystems::Track),
            demand::add_manual_demand.in_set(DemandSystems::Measure),
            demand::resolve_requests.in_set(DemandSystems::Resolve),
        ),
    );
    #[cfg(feature = "sprite_picking")]
    app.add_systems(PostUpdate, texels::request_pickable_texels.in_set(DemandSystems::Measure));
}
