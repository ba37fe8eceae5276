//! The codec-specific part of `info` for a `.mwt` file.

use std::fmt;

use anyhow::Result;
use mipwave::container::{Extent, Header, Limits, MipLevel};
use mipwave_assets::{GpuFootprint, Usage};
use serde::Serialize;

use super::Details;

#[derive(Serialize)]
pub(super) struct Texture {
    #[serde(skip)]
    extent: Extent,
    #[serde(flatten)]
    usage: Usage,
    srgb: bool,
    lossless: bool,
    max_error: Option<u8>,
    default_format: &'static str,
    #[serde(flatten)]
    gpu: GpuFootprint,
}

impl Details for Texture {
    fn read(_header: &Header, bytes: &[u8]) -> Result<Self> {
        let texture = mipwave::texture::Texture::parse(bytes, &Limits::default())?;
        Ok(Self {
            extent: texture.extent(),
            usage: Usage::from(&texture),
            srgb: texture.is_srgb(),
            lossless: texture.is_lossless(),
            max_error: texture.max_error(),
            default_format: texture.default_format().name(),
            gpu: GpuFootprint::from(&texture),
        })
    }

    fn level_extent(&self, level: MipLevel) -> Extent {
        self.extent.mip(level)
    }
}

impl fmt::Display for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let coding = match self.max_error {
            None => "lossy".to_owned(),
            Some(0) => "lossless".to_owned(),
            Some(max_error) => format!("max error {max_error}"),
        };
        writeln!(f, "{}; {coding}; {}", self.usage, self.gpu)
    }
}
