//! Applies a cache's events to the GPU.

use std::collections::HashMap;

use mipwave_stream::{
    Budget, Cache, Capabilities, Config, Error, Event, Extent, Format, MipLevel, Residency,
    TextureId, Upload,
};

use crate::Image;

/// The GPU textures of one [`Cache`].
#[derive(Debug)]
pub struct Textures {
    device: wgpu::Device,
    queue: wgpu::Queue,
    shown: HashMap<TextureId, Image>,
    hidden: HashMap<TextureId, Image>,
    placeholder: Image,
    /// The pending copies. It is `Some` if there is anything to submit, including queued writes.
    encoder: Option<wgpu::CommandEncoder>,
}

/// A change that a renderer must handle.
#[derive(Debug)]
pub enum Change {
    /// The texture has a new [`Image`]. Bind groups on the old one stay valid, and hold its memory.
    Replaced,
    /// The texture was removed from the cache.
    Removed,
    /// The texture stopped loading, or waits for memory: see [`Event::Failed`].
    Failed(Error),
}

impl Textures {
    /// The block formats that the cache can use. Create the device with those that the adapter has.
    pub const COMPRESSION_FEATURES: wgpu::Features = wgpu::Features::TEXTURE_COMPRESSION_BC
        .union(wgpu::Features::TEXTURE_COMPRESSION_ASTC)
        .union(wgpu::Features::TEXTURE_COMPRESSION_ETC2);

    /// Creates an empty set of textures on `device` and `queue`.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let level = MipLevel::FULL;
        let image = Residency {
            base_extent: Extent::new(1, 1),
            first_level: level,
            format: Format::Rgba8,
            srgb: false,
        };
        let placeholder = Image::new(device, image);
        placeholder
            .write(queue, &Upload { image, level, rows: 0..1, bytes: &[128, 128, 128, 255] });
        Self {
            device: device.clone(),
            queue: queue.clone(),
            shown: HashMap::new(),
            hidden: HashMap::new(),
            placeholder,
            encoder: None,
        }
    }

    /// The default configuration, with the device's formats and size limit. Create the cache from it.
    pub fn config(&self) -> Config {
        // wgpu's OpenGL backend copies through framebuffers, which cannot hold blocks.
        let can_copy_blocks = self.device.adapter_info().backend != wgpu::Backend::Gl;
        let capabilities = Capabilities::from(self.device.features());
        Config {
            capabilities,
            block_formats: can_copy_blocks && capabilities != Capabilities::UNCOMPRESSED,
            max_side: self.device.limits().max_texture_dimension_2d,
            ..Config::default()
        }
    }

    /// Updates the cache, applies its events and submits them. Call it once a frame, before drawing.
    ///
    /// A texture that was replaced several times is listed once.
    pub fn update(&mut self, cache: &mut Cache, budget: Budget) -> Vec<(TextureId, Change)> {
        let mut changes = Vec::new();
        cache.update(budget, |id, event| {
            changes.extend(self.apply(id, event).map(|change| (id, change)))
        });
        if let Some(commands) = self.finish() {
            self.queue.submit([commands]);
        }
        let key = |(id, change): &(TextureId, Change)| (*id, matches!(change, Change::Failed(_)));
        changes.sort_by_key(key);
        changes.dedup_by_key(|change| key(change));
        changes
    }

    /// Applies one event, for engines that call [`Cache::update`] themselves.
    /// Submit [`finish`](Self::finish)'s commands before drawing with the images that it replaces.
    pub fn apply(&mut self, id: TextureId, event: Event) -> Option<Change> {
        match event {
            Event::Begin(image) => _ = self.hidden.insert(id, Image::new(&self.device, image)),
            Event::Upload(upload) => {
                self.hidden.get(&id)?.write(&self.queue, &upload);
                self.get_or_create_encoder();
            }
            Event::Show { kept, .. } => {
                let image = self.hidden.remove(&id)?;
                return Some(self.show_image(id, image, kept));
            }
            Event::Shrink(image) => {
                return Some(self.show_image(
                    id,
                    Image::new(&self.device, image),
                    Some(image.first_level),
                ));
            }
            Event::Cancel => _ = self.hidden.remove(&id),
            Event::Free => return self.shown.remove(&id).map(|_| Change::Removed),
            Event::Failed(error) => return Some(Change::Failed(error)),
        }
        None
    }

    /// The commands that complete the events so far, if any are needed.
    #[must_use = "replaced images are incomplete until these commands are submitted"]
    pub fn finish(&mut self) -> Option<wgpu::CommandBuffer> {
        self.encoder.take().map(wgpu::CommandEncoder::finish)
    }

    /// A texture's image, once its first mips have arrived.
    pub fn get(&self, id: TextureId) -> Option<&Image> {
        self.shown.get(&id)
    }

    /// The view to bind for a texture: its image, or one gray texel while it has none.
    pub fn view(&self, id: TextureId) -> &wgpu::TextureView {
        &self.get(id).unwrap_or(&self.placeholder).view
    }

    fn show_image(&mut self, id: TextureId, image: Image, kept: Option<MipLevel>) -> Change {
        if let Some((previous, first_level)) = self.shown.insert(id, image.clone()).zip(kept) {
            image.copy_levels(self.get_or_create_encoder(), &previous, first_level);
        }
        Change::Replaced
    }

    fn get_or_create_encoder(&mut self) -> &mut wgpu::CommandEncoder {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("mipwave streaming") };
        self.encoder.get_or_insert_with(|| self.device.create_command_encoder(&descriptor))
    }
}
