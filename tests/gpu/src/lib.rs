//! The device that the GPU checks share.

pub mod draw;
pub mod terrain;

use std::sync::LazyLock;

use wgpu::util::DeviceExt;

/// A Vulkan device. Any validation error on it panics.
pub struct Gpu {
    /// The device.
    pub device: wgpu::Device,
    /// The name, type and driver of its adapter.
    pub info: wgpu::AdapterInfo,
    /// Its queue.
    pub queue: wgpu::Queue,
}

/// The machine's GPU, or a software one. With neither, a check fails rather than passing unrun.
pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        }))
        .expect("no Vulkan device; on Debian, install mesa-vulkan-drivers and libvulkan1");
        let mobile_formats =
            wgpu::Features::TEXTURE_COMPRESSION_ETC2 | wgpu::Features::TEXTURE_COMPRESSION_ASTC;
        let required_features = wgpu::Features::TEXTURE_COMPRESSION_BC
            | wgpu::Features::PASSTHROUGH_SHADERS
            | adapter.features() & mobile_formats;
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Gpu { device, info: adapter.get_info(), queue }
    });
    &GPU
}

impl Gpu {
    /// Compiles WGSL.
    pub fn wgsl(&self, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// A buffer that holds `contents`.
    pub fn buffer(
        &self,
        usage: wgpu::BufferUsages,
        contents: &[impl bytemuck::Pod],
    ) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(contents);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// A 2D texture with one level, which can be copied to and from.
    pub fn texture(
        &self,
        size: wgpu::Extent3d,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        })
    }

    /// Binds `resources` to bindings 0, 1 and so on.
    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[wgpu::BindingResource<'_>],
    ) -> wgpu::BindGroup {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.iter().cloned().zip(0..).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    /// Runs the commands that `record` makes, and returns the `len` values that they copy into its
    /// buffer.
    pub fn read<T: bytemuck::Pod>(
        &self,
        len: usize,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Vec<T> {
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer = self.buffer(usage, &vec![T::zeroed(); len]);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        // Another test's poll may be the one that runs the callback.
        mapped.recv().unwrap().unwrap();
        bytemuck::cast_slice(&buffer.get_mapped_range(..).unwrap()).to_vec()
    }

    /// A texture's texels. Its rows must be a multiple of 256 bytes.
    pub fn read_texture<T: bytemuck::Pod>(&self, texture: &wgpu::Texture) -> Vec<T> {
        self.read((texture.width() * texture.height()) as usize, |encoder, buffer| {
            let bytes_per_row = Some(texture.width() * size_of::<T>() as u32);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
            let target = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
        })
    }
}
