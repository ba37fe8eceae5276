//! Heightmaps on the GPU, still compressed.

use mipwave_heightmap::{Carrier, Extent, Heightmap, Language, Layout, Rect, Shader};
use wgpu::{TextureUsages, TextureViewDimension};

use crate::image::size;

/// Why a heightmap could not be uploaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum UploadError {
    #[error(
        "the heightmap's texture is {extent}, but the device takes {limit} a side; cut it into regions"
    )]
    TooLarge { extent: Extent, limit: u32 },
    #[error("a texture array takes from 1 to {limit} regions, not {count}")]
    RegionCount { count: usize, limit: u32 },
    #[error("there is no layer {layer}; the texture has {count}")]
    NoSuchLayer { layer: u32, count: u32 },
    #[error("the heightmap for layer {layer} differs from the texture in size, format or range")]
    Mismatch { layer: u32 },
    #[error(transparent)]
    Heightmap(#[from] mipwave_heightmap::Error),
}

/// One heightmap, or the regions of a world, as a texture of blocks that a shader decodes.
#[derive(Clone, Debug)]
pub struct HeightTexture {
    texture: wgpu::Texture,
    view: wgpu::TextureView,
    constants: [i32; 4],
    shader: Shader,
}

impl HeightTexture {
    /// Uploads a heightmap with its mips, as a `texture_2d<u32>`.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        map: &Heightmap,
    ) -> Result<Self, UploadError> {
        let heights = Self::empty(device, map.layout(), None)?;
        heights.write_layer(queue, 0, map)?;
        Ok(heights)
    }

    /// Uploads the regions of one world as the layers of a `texture_2d_array<u32>`.
    pub fn regions(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        maps: &[&Heightmap],
    ) -> Result<Self, UploadError> {
        let (count, limit) = (maps.len(), device.limits().max_texture_array_layers);
        if !(1..=limit as usize).contains(&count) {
            return Err(UploadError::RegionCount { count, limit });
        }
        let heights = Self::empty(device, maps[0].layout(), Some(count as u32))?;
        (0..).zip(maps).try_for_each(|(layer, map)| heights.write_layer(queue, layer, map))?;
        Ok(heights)
    }

    /// Replaces a whole layer. A lone heightmap is layer 0.
    pub fn write_layer(
        &self,
        queue: &wgpu::Queue,
        layer: u32,
        map: &Heightmap,
    ) -> Result<(), UploadError> {
        self.write(queue, layer, map.layout(), map.layout().texture_extent().into(), &map.texture())
    }

    /// Uploads one of the rectangles that an edit of `map` returned.
    pub fn write_rect(
        &self,
        queue: &wgpu::Queue,
        layer: u32,
        map: &Heightmap,
        dirty: Rect,
    ) -> Result<(), UploadError> {
        self.write(queue, layer, map.layout(), dirty, &map.texels(dirty)?)
    }

    /// The texture of blocks.
    pub fn texture(&self) -> &wgpu::Texture {
        &self.texture
    }

    /// The view to bind. It stays the same through edits.
    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    /// The `map` argument of the shader's functions.
    pub fn constants(&self) -> [i32; 4] {
        self.constants
    }

    /// The WGSL functions that read this texture, such as `mw_height`. Put them before your own.
    pub fn shader(&self) -> Shader {
        self.shader
    }

    fn empty(
        device: &wgpu::Device,
        layout: &Layout,
        layers: Option<u32>,
    ) -> Result<Self, UploadError> {
        let (extent, limit) = (layout.texture_extent(), device.limits().max_texture_dimension_2d);
        if extent.width.max(extent.height) > limit {
            return Err(UploadError::TooLarge { extent, limit });
        }
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("mipwave heightmap"),
            size: wgpu::Extent3d { depth_or_array_layers: layers.unwrap_or(1), ..size(extent) },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: layout.texture_format(Carrier::Integer).into(),
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let dimension = layers.map(|_| TextureViewDimension::D2Array);
        let view =
            texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
        let shader = Shader {
            language: Language::Wgsl,
            format: Some(layout.format()),
            carrier: Carrier::Integer,
            array: layers.is_some(),
        };
        Ok(Self { texture, view, constants: layout.shader_constants(), shader })
    }

    fn write(
        &self,
        queue: &wgpu::Queue,
        layer: u32,
        layout: &Layout,
        rect: Rect,
        texels: &[u8],
    ) -> Result<(), UploadError> {
        let count = self.texture.depth_or_array_layers();
        if layer >= count {
            return Err(UploadError::NoSuchLayer { layer, count });
        } else if layout.shader_constants() != self.constants {
            return Err(UploadError::Mismatch { layer });
        }
        let origin = wgpu::Origin3d { x: rect.x, y: rect.y, z: layer };
        let bytes_per_row = Some(rect.width * layout.texel_size());
        queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() },
            texels,
            wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() },
            size(rect.extent()),
        );
        Ok(())
    }
}
