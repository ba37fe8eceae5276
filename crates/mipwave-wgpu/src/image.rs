//! The wgpu texture of one [`Residency`].

use mipwave_stream::{Extent, Format, MipLevel, Residency, Upload};
use wgpu::{TextureFormat, TextureUsages};

/// A texture's resident mips. Clones share the GPU's memory, and keep it alive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Image {
    /// The mips that the texture holds.
    pub residency: Residency,
    /// The texture, which can be bound and copied from.
    pub texture: wgpu::Texture,
    /// A view of all the texture's mips.
    pub view: wgpu::TextureView,
}

/// The wgpu equivalent of `format`. Formats of one or two channels have no sRGB variant.
pub fn texture_format(format: Format, srgb: bool) -> TextureFormat {
    format.with_srgb(srgb).into()
}

pub(crate) fn size(Extent { width, height }: Extent) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

impl Image {
    pub(crate) fn new(device: &wgpu::Device, residency: Residency) -> Self {
        let extent = residency.extent();
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("mipwave texture"),
            size: size(extent),
            mip_level_count: extent.mip_count().into(),
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: texture_format(residency.format, residency.srgb),
            usage: TextureUsages::TEXTURE_BINDING
                | TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST,
            view_formats: &[],
        });
        Self { residency, view: texture.create_view(&Default::default()), texture }
    }

    pub(crate) fn write(&self, queue: &wgpu::Queue, upload: &Upload) {
        let origin = wgpu::Origin3d { y: upload.rows.start, ..wgpu::Origin3d::ZERO };
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(upload.row_bytes() as u32),
            ..Default::default()
        };
        let size =
            wgpu::Extent3d { height: upload.rows.len() as u32, ..self.physical_size(upload.level) };
        queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..self.copy_info(upload.level) },
            upload.bytes,
            layout,
            size.physical_size(self.texture.format()),
        );
    }

    /// Copies `first_level` and all coarser levels from `source`.
    pub(crate) fn copy_levels(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        source: &Self,
        first_level: MipLevel,
    ) {
        for level in self.residency.levels().filter(|&level| level >= first_level) {
            encoder.copy_texture_to_texture(
                source.copy_info(level),
                self.copy_info(level),
                self.physical_size(level),
            );
        }
    }

    fn copy_info(&self, level: MipLevel) -> wgpu::TexelCopyTextureInfo<'_> {
        let mip_level = self.residency.gpu_level(level);
        wgpu::TexelCopyTextureInfo { mip_level, ..self.texture.as_image_copy() }
    }

    /// The size of `level`, rounded up to whole blocks as copies require.
    fn physical_size(&self, level: MipLevel) -> wgpu::Extent3d {
        size(self.residency.base_extent.mip(level)).physical_size(self.texture.format())
    }
}
