//! The part of `info`'s report that is specific to a `.mwh` file.

use std::fmt;

use anyhow::Result;
use mipwave::container::{Extent, Header, Limits, MipLevel};
use mipwave::heightmap::{FileInfo, Format, Layout};
use serde::Serialize;

use super::Details;
use crate::height::meters::Elevation;

#[derive(Serialize)]
pub(super) struct Heightmap {
    #[serde(skip)]
    layout: Layout,
    format: &'static str,
    bits_per_sample: u32,
    mip_filter: &'static str,
    #[serde(flatten)]
    elevation: Elevation,
    texture: Texture,
    shader_constants: [i32; 4],
}

/// The one texture that holds every mip on the GPU.
#[derive(Serialize)]
struct Texture {
    width: u32,
    height: u32,
    channels: &'static str,
    bytes: u64,
}

impl Details for Heightmap {
    fn read(header: &Header, bytes: &[u8]) -> Result<Self> {
        let info = FileInfo::parse(bytes, &Limits::default())?;
        let is_complete = bytes.len() as u64 >= header.file_len();
        let height_range = if is_complete { info.height_range(bytes)? } else { None };
        let layout = info.layout().clone();
        let extent = layout.texture_extent();
        Ok(Self {
            format: layout.format().name(),
            bits_per_sample: layout.format().bits_per_sample(),
            mip_filter: layout.mip_filter().name(),
            elevation: Elevation { height_range, sea_level: info.sea_level() },
            texture: Texture {
                width: extent.width,
                height: extent.height,
                channels: if layout.format() == Format::Classic { "R32" } else { "RGBA32" },
                bytes: extent.area() * u64::from(layout.texel_size()),
            },
            shader_constants: layout.shader_constants(),
            layout,
        })
    }

    fn level_extent(&self, level: MipLevel) -> Extent {
        self.layout.level_extent(level).expect("the layout has the container's levels")
    }
}

impl fmt::Display for Heightmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { format, bits_per_sample, mip_filter, shader_constants, .. } = self;
        let Texture { width, height, channels, bytes } = self.texture;
        writeln!(f, "{format}, {bits_per_sample} bits a sample, mip filter {mip_filter}")?;
        writeln!(f, "{}", self.elevation)?;
        writeln!(f, "on the GPU: {width}x{height} {channels}, {bytes} bytes")?;
        writeln!(f, "shader constants: {shader_constants:?}")
    }
}
