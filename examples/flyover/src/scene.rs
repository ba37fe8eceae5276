//! Each frame: request the tiles and layers, update the cache, select the patches, and draw.

use anyhow::{Context, Result, bail};
use mipwave::stream::{
    Budget, Cache, Config, Format, FormatChoice, MipLevel, Options, TextureId, WorldId,
};
use mipwave::world::{Camera, LodSelector, TileFormat};
use mipwave_wgpu::{Change, Textures};

use crate::Args;
use crate::camera::get_camera;
use crate::gpu::Gpu;
use crate::island::Island;
use crate::layers::LayerArray;
use crate::renderer::Renderer;

pub struct Scene {
    pub cache: Cache,
    world: WorldId,
    selector: LodSelector,
    textures: Textures,
    layer_ids: Vec<TextureId>,
    layers: LayerArray,
    renderer: Renderer,
    /// The time and the camera of the last update.
    view: Option<(f32, Camera)>,
}

impl Scene {
    pub fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        island: Island,
        args: &Args,
    ) -> Result<Self> {
        let mut textures = Textures::new(&gpu.device, &gpu.queue);
        let memory_bytes = usize::from(args.memory_mb) << 20;
        let mut cache = Cache::new(Config { memory_bytes, ..textures.config() });

        // The renderer's pipelines depend on the header, so wait for it.
        let world = cache.add_world(island.world, TileFormat::Blocks);
        while !cache.stats().settled {
            textures.update(&mut cache, Budget::UNLIMITED);
            std::thread::yield_now();
        }
        if let Some(failure) = cache.take_world_failures().pop() {
            bail!("{}: {}", args.world.clone().unwrap_or_default().display(), failure.error);
        }
        let terrain = cache.terrain(world).context("--memory-mb cannot hold the world's header")?;
        let renderer = Renderer::new(gpu, format, terrain, args.tint);

        let layers = LayerArray::new(gpu, island.layer_side, island.layers.len());
        let options = Options { format: FormatChoice::Fixed(Format::Rgba8), srgb: Some(true) };
        let layer_ids = island.layers.into_iter().map(|file| cache.add(file, options)).collect();
        let selector = LodSelector::default();
        Ok(Self { cache, world, selector, textures, layer_ids, layers, renderer, view: None })
    }

    pub fn update(&mut self, seconds: f32, screen: wgpu::Extent3d, budget: Budget) -> Result<()> {
        self.cache.request_tiles(self.world, self.selector.requests(), 1.0)?;
        for &id in &self.layer_ids {
            self.cache.request(id, MipLevel::FULL, 1.0)?;
        }
        for (id, change) in self.textures.update(&mut self.cache, budget) {
            if let Change::Failed(error) = change {
                return Err(error.into());
            }
            let layer = self.layer_ids.iter().position(|&layer_id| layer_id == id);
            if let Some((layer, image)) = layer.zip(self.textures.get(id)) {
                self.layers.copy_layer(layer, image);
            }
        }
        for failure in self.cache.take_world_failures() {
            eprintln!("Drawing a coarser level: {}", failure.error);
        }

        let terrain = self.cache.terrain(self.world).context("the header is loaded")?;
        let camera = get_camera(seconds, terrain, screen);
        let previous_seconds = self.view.replace((seconds, camera)).map_or(seconds, |view| view.0);
        self.selector.update(terrain, &camera, seconds - previous_seconds);
        Ok(())
    }

    pub fn draw(&mut self, target: &wgpu::Texture) {
        if let (Some(terrain), Some((_, camera))) = (self.cache.terrain(self.world), &self.view) {
            self.renderer.draw(terrain, camera, self.selector.patches(), &self.layers, target);
        }
    }
}
