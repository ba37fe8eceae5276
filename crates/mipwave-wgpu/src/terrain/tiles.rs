//! The texture array through which tiles reach the compute pass.

use mipwave_heightmap::{Carrier, Language, Shader};
use mipwave_world::{Extent, ResidentTile, TILE_SIZE, Terrain, TileId};

use super::slots::SlotCache;
use crate::image::size;

/// Enough for the tiles under a few hundred new patches. More are decoded in several batches.
const LAYER_COUNT: u32 = 64;

const FLOAT_FETCH: &str = "
@group(0) @binding(0) var tiles: texture_2d_array<f32>;
fn fetch_height(layer: i32, position: vec2i) -> f32 { return textureLoad(tiles, position, layer, 0).x; }
";

pub struct TileArray {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    pub layers: SlotCache<TileId>,
    /// WGSL that declares the array at binding 0, and `fetch_height` to read it.
    pub fetch_source: String,
}

impl TileArray {
    pub fn new(device: &wgpu::Device, terrain: &Terrain) -> Self {
        let (extent, format, fetch_source) = match terrain.block_layout() {
            None => (
                Extent::new(TILE_SIZE, TILE_SIZE),
                wgpu::TextureFormat::R32Float,
                FLOAT_FETCH.to_owned(),
            ),
            Some(layout) => {
                let carrier = Carrier::Integer;
                let format = Some(layout.format());
                let functions = Shader { language: Language::Wgsl, format, carrier, array: true };
                let [width, height, center, flags] = layout.shader_constants();
                let source = format!(
                    "{functions}
                    @group(0) @binding(0) var tiles: texture_2d_array<u32>;
                    fn fetch_height(layer: i32, position: vec2i) -> f32 {{
                        return mw_fetch(tiles, layer, vec4i({width}, {height}, {center}, {flags}), position, 0);
                    }}"
                );
                (layout.texture_extent(), layout.texture_format(carrier).into(), source)
            }
        };
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("mipwave terrain tiles"),
            size: wgpu::Extent3d { depth_or_array_layers: LAYER_COUNT, ..size(extent) },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let view = texture.create_view(&Default::default());
        Self { texture, view, layers: SlotCache::new(LAYER_COUNT as usize), fetch_source }
    }

    pub fn memory_bytes(&self) -> u64 {
        self.texture.format().theoretical_memory_footprint(self.texture.size())
    }

    /// The layer that holds `tile`, after uploading it if needed. `None` if this batch is full.
    pub fn get_or_upload(&mut self, queue: &wgpu::Queue, tile: &ResidentTile) -> Option<u32> {
        if let Some(layer) = self.layers.find(tile.id(), tile.revision()) {
            return Some(layer);
        }
        let layer = self.layers.allocate(tile.id(), tile.revision())?;
        match tile.blocks() {
            Some(blocks) => self.write_layer(queue, layer, &blocks.texture()),
            None => {
                let mut rows = vec![[0.0; TILE_SIZE as usize]; TILE_SIZE as usize];
                (0..).zip(&mut rows).for_each(|(y, row)| tile.samples().copy_row(y, row));
                self.write_layer(queue, layer, bytemuck::cast_slice(rows.as_flattened()));
            }
        }
        Some(layer)
    }

    fn write_layer(&self, queue: &wgpu::Queue, layer: u32, texels: &[u8]) {
        let origin = wgpu::Origin3d { z: layer, ..wgpu::Origin3d::ZERO };
        let bytes_per_row = Some(texels.len() as u32 / self.texture.height());
        queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() },
            texels,
            wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() },
            wgpu::Extent3d { depth_or_array_layers: 1, ..self.texture.size() },
        );
    }
}
