//! The ground's array texture. Each layer is a copy of a streamed texture's resident mips.

use mipwave_wgpu::Image;

use crate::gpu::Gpu;

pub struct LayerArray {
    gpu: Gpu,
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    /// The finest mip that each layer has received.
    first_levels: Vec<u32>,
}

impl LayerArray {
    pub fn new(gpu: &Gpu, side: u32, layer_count: usize) -> Self {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: side,
                height: side,
                depth_or_array_layers: layer_count as u32,
            },
            mip_level_count: side.ilog2() + 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let view = texture.create_view(&Default::default());
        Self { gpu: gpu.clone(), texture, view, first_levels: vec![side.ilog2(); layer_count] }
    }

    pub fn copy_layer(&mut self, layer: usize, image: &Image) {
        let first_level = u32::from(image.residency.first_level.0);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for mip_level in 0..image.texture.mip_level_count() {
            let origin = wgpu::Origin3d { z: layer as u32, ..wgpu::Origin3d::ZERO };
            encoder.copy_texture_to_texture(
                wgpu::TexelCopyTextureInfo { mip_level, ..image.texture.as_image_copy() },
                wgpu::TexelCopyTextureInfo {
                    mip_level: first_level + mip_level,
                    origin,
                    ..self.texture.as_image_copy()
                },
                image.texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2),
            );
        }
        self.gpu.queue.submit([encoder.finish()]);
        self.first_levels[layer] = self.first_levels[layer].min(first_level);
    }

    /// A sampler that reads only the mips that every layer has.
    pub fn create_sampler(&self) -> wgpu::Sampler {
        let is_software = self.gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        self.gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::MirrorRepeat,
            address_mode_v: wgpu::AddressMode::MirrorRepeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            lod_min_clamp: self.first_levels.iter().copied().max().unwrap_or(0) as f32,
            anisotropy_clamp: if is_software { 1 } else { 8 },
            ..Default::default()
        })
    }
}
