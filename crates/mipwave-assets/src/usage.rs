//! What a texture's header says, as reports show it.

use std::fmt;

use mipwave::MipLevel;
use mipwave::texture::{Alpha, Capabilities, Texture};
use serde::Serialize;

/// How a texture is meant to be used, in the terms of the options.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// The number of channels, from 1 to 4.
    pub channels: usize,
    /// `color`, `data` or `normal`.
    pub kind: &'static str,
    /// `transparency` or `data`, if the texture has alpha.
    pub alpha: Option<&'static str>,
    /// The alpha test of a cutout, to two decimals.
    pub alpha_cutoff: Option<f64>,
    /// Whether the texture tiles.
    pub wrap: bool,
}

impl From<&Texture> for Usage {
    fn from(texture: &Texture) -> Self {
        let description = texture.description();
        let alpha =
            if description.alpha_is_transparency() { Alpha::Transparency } else { Alpha::Data };
        let to_fraction = |value: u8| (f64::from(value) / 2.55).round() / 100.0;
        Self {
            channels: texture.channels().count(),
            kind: description.kind.into(),
            alpha: texture.channels().has_alpha().then(|| alpha.into()),
            alpha_cutoff: description.cutoff.map(|cutoff| to_fraction(cutoff.to_u8())),
            wrap: description.wrap,
        }
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = ["gray", "gray and alpha", "RGB", "RGBA"][self.channels - 1];
        write!(f, "{layout}, kind {}", self.kind)?;
        if let Some(alpha) = self.alpha {
            write!(f, ", alpha {alpha}")?;
        }
        if let Some(cutoff) = self.alpha_cutoff {
            write!(f, ", cutoff {cutoff}")?;
        }
        if self.wrap { write!(f, ", wrap") } else { Ok(()) }
    }
}

/// The image that a desktop GPU holds for a texture's whole mip chain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GpuFootprint {
    /// The name of the format, as `--format` takes it.
    #[serde(rename = "gpu_format")]
    pub format: &'static str,
    /// The size of all mips in that format.
    #[serde(rename = "gpu_bytes")]
    pub bytes: usize,
    /// Whether the format is uncompressed only because mip 0 is not a whole number of blocks.
    #[serde(skip)]
    pub is_unaligned: bool,
}

impl From<&Texture> for GpuFootprint {
    fn from(texture: &Texture) -> Self {
        let format = texture.select_format(MipLevel::FULL, Capabilities::BC);
        Self {
            format: format.to_linear().name(),
            bytes: format.chain_bytes(texture.extent()),
            is_unaligned: format != texture.preferred_format(Capabilities::BC),
        }
    }
}

impl fmt::Display for GpuFootprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on the GPU, {} bytes", self.format, self.bytes)
    }
}
