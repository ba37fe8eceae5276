//! Selects a texture's GPU format from its file, the loader's settings and the device.

use bevy::image::ImageLoaderSettings;
use bevy::render::render_resource::TextureFormat;
use mipwave_wgpu::stream::{
    Capabilities, Compression, Format, FormatChoice, Kind, Options, Texture,
};
use mipwave_wgpu::texture_format;

#[derive(Debug, thiserror::Error)]
#[error("a .mwt texture cannot be loaded as {0:?}")]
pub struct UnsupportedFormat(TextureFormat);

/// The format of a texture, and another if that one lacks the B channel.
#[derive(Debug, PartialEq)]
pub struct Formats {
    pub format: Format,
    pub rgb_format: Option<Format>,
}

pub fn select_formats(
    texture: &Texture,
    settings: &ImageLoaderSettings,
    is_srgb: bool,
    capabilities: Capabilities,
) -> Result<Formats, UnsupportedFormat> {
    if let Some(requested) = settings.texture_format {
        let is_srgb = requested.is_srgb();
        let format = Format::texture_formats()
            .find(|&format| texture_format(format, is_srgb) == requested)
            .ok_or(UnsupportedFormat(requested))?;
        return Ok(Formats { format: format.with_srgb(is_srgb), rgb_format: None });
    }
    let select = |format, capabilities| {
        Options { format, srgb: Some(is_srgb) }.select_format(texture, capabilities)
    };
    if is_srgb || texture.description().kind != Kind::Normal {
        // `StandardMaterial` reads roughness from G and metalness from B, also in a gray map.
        let format = select(FormatChoice::SamplesRgb, capabilities);
        return Ok(Formats { format, rgb_format: None });
    }

    // `StandardMaterial` reconstructs Z from RG8, BC5 and EAC RG11, but also from any linear ASTC
    // format, which would lose a stored Z.
    let without_astc = capabilities.with(Compression::Astc, false);
    let rgb_format = select(FormatChoice::SamplesRgb, without_astc);
    let format = select(FormatChoice::Automatic, without_astc);
    Ok(if format.channel_count() == 2 {
        Formats { format, rgb_format: Some(rgb_format) }
    } else {
        Formats { format: rgb_format, rgb_format: None }
    })
}
