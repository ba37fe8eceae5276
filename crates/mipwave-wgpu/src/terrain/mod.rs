//! Draws the patches that a [`LodSelector`](mipwave_world::LodSelector) has selected.
//!
//! Tiles are uploaded in their compact form. A compute pass decodes each new patch once, with its
//! normals and its morph targets, so that drawing reads one cached vertex and decodes nothing.

mod pipeline;
mod slots;
mod tiles;
mod vertices;

use std::fmt;

use mipwave_world::{Camera, PATCH_CELLS, Patch, Terrain};

pub use self::pipeline::TerrainMaterial;
use self::pipeline::create_pipeline;
use self::vertices::VertexCache;

const INDEX_COUNT: u32 = 6 * PATCH_CELLS * PATCH_CELLS;

/// The two vertex attributes of `terrain_vertex` in `draw.wgsl`.
type Instance = [u32; 8];
/// `TerrainFrame` in `draw.wgsl`.
type Frame = [u32; 28];

/// Draws one [`Terrain`] for one camera, in one instanced call.
pub struct TerrainRenderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    cache: VertexCache,
    pipeline: wgpu::RenderPipeline,
    frame: wgpu::Buffer,
    indices: wgpu::Buffer,
    instances: wgpu::Buffer,
    /// The bind group and the instance count of the last [`prepare`](Self::prepare).
    prepared: Option<(wgpu::BindGroup, u32)>,
}

impl TerrainRenderer {
    /// Creates the pipelines for `terrain`, which need not have any tiles yet.
    ///
    /// The device needs compute shaders, and storage buffers in the vertex stage.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        terrain: &Terrain,
        material: &TerrainMaterial<'_>,
    ) -> Self {
        let indices = create_buffer(device, wgpu::BufferUsages::INDEX, 2 * u64::from(INDEX_COUNT));
        queue.write_buffer(&indices, 0, bytemuck::cast_slice(&list_indices()));
        Self {
            device: device.clone(),
            queue: queue.clone(),
            cache: VertexCache::new(device, queue, terrain),
            pipeline: create_pipeline(device, material),
            frame: create_buffer(device, wgpu::BufferUsages::UNIFORM, size_of::<Frame>() as u64),
            indices,
            instances: create_buffer(device, wgpu::BufferUsages::VERTEX, 0),
            prepared: None,
        }
    }

    /// Uploads and decodes what `patches` need, and submits that work. Call it once a frame, with
    /// the terrain that the renderer was created for, and submit the frame before the next call.
    pub fn prepare(&mut self, terrain: &Terrain, camera: &Camera, patches: &[Patch]) {
        let slots = self.cache.update(terrain, patches);
        let to_instance = |(patch, slot): (&Patch, Option<u32>)| -> Option<Instance> {
            let [x, y] = patch.id.origin();
            let [a, b, c, d] = patch.detail.map(f32::to_bits);
            Some([x, y, patch.id.level.0.into(), slot?, a, b, c, d])
        };
        let instances: Vec<_> = patches.iter().zip(slots).filter_map(to_instance).collect();
        let bytes: &[u8] = bytemuck::cast_slice(instances.as_flattened());
        if bytes.len() as u64 > self.instances.size() {
            self.instances =
                create_buffer(&self.device, wgpu::BufferUsages::VERTEX, 2 * bytes.len() as u64);
        }
        self.queue.write_buffer(&self.instances, 0, bytes);
        self.queue.write_buffer(
            &self.frame,
            0,
            bytemuck::cast_slice(&describe_frame(terrain, camera)),
        );
        let layout = self.pipeline.get_bind_group_layout(0);
        let bind_group =
            bind_buffers(&self.device, &layout, None, &[&self.frame, &self.cache.vertices]);
        self.prepared = (!instances.is_empty()).then_some((bind_group, instances.len() as u32));
    }

    /// Draws the prepared patches. It sets the pipeline and bind group 0; set the material's first.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let Some((bind_group, instance_count)) = &self.prepared else { return };
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, bind_group, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        pass.draw_indexed(0..INDEX_COUNT, 0, 0..*instance_count);
    }

    /// The GPU memory of the renderer. It grows with the visible patches, not with the world.
    pub fn memory_bytes(&self) -> u64 {
        self.cache.memory_bytes() + self.indices.size() + self.instances.size()
    }

    /// The number of patches that the compute pass has decoded so far.
    pub fn decoded_patch_count(&self) -> u64 {
        self.cache.decoded_count
    }
}

impl fmt::Debug for TerrainRenderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TerrainRenderer")
            .field("memory_bytes", &self.memory_bytes())
            .finish_non_exhaustive()
    }
}

/// Two triangles for each cell, counterclockwise from above in right-handed coordinates.
fn list_indices() -> Vec<u16> {
    let side = PATCH_CELLS as u16 + 1;
    let corners = (0..side - 1).flat_map(|y| (0..side - 1).map(move |x| y * side + x));
    corners
        .flat_map(|corner| [0, side, 1, 1, side, side + 1].map(|offset| corner + offset))
        .collect()
}

/// Splits the eye's position into whole samples and a remainder, which keeps `f32` precise.
fn describe_frame(terrain: &Terrain, camera: &Camera) -> Frame {
    let placement = terrain.placement();
    let extent = terrain.grid().extent();
    let last = [extent.width - 1, extent.height - 1];
    let [x, height, z] = camera.position;
    let position = placement.to_samples([x, z]);
    let sample = [0, 1].map(|axis| (position[axis] as u32).min(last[axis]));
    let [sample_x, sample_z] = placement.to_world(sample.map(f64::from));
    let [x_spacing, z_spacing] = placement.spacing;
    let floats = [x - sample_x, height, z - sample_z, 0.0, x_spacing, z_spacing];

    let matrix = camera.view_projection.as_flattened().iter().map(|element| element.to_bits());
    let mut words =
        matrix.chain(sample).chain(last).chain(floats.map(|value| (value as f32).to_bits()));
    std::array::from_fn(|_| words.next().unwrap_or(0))
}

fn create_buffer(device: &wgpu::Device, usage: wgpu::BufferUsages, size: u64) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("mipwave terrain"),
        size,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// Binds `texture`, if there is one, and then `buffers`, from binding 0.
fn bind_buffers(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    texture: Option<&wgpu::TextureView>,
    buffers: &[&wgpu::Buffer],
) -> wgpu::BindGroup {
    let buffers = buffers.iter().map(|buffer| buffer.as_entire_binding());
    let resources = texture.map(wgpu::BindingResource::TextureView).into_iter().chain(buffers);
    let to_entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(resources).map(to_entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
