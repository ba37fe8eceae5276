//! Loads the header of a `.mwt` file as an `Image` that has a size and no texels.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::asset::io::{Reader, VecReader};
use bevy::asset::{AssetLoader, AssetPath, AsyncReadExt, LoadContext, RenderAssetUsages};
use bevy::image::{ImageLoader, ImageLoaderSettings};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension};
use mipwave_wgpu::stream::{Capabilities, Extent, Format, FormatChoice, Limits, Options, Texture};

use crate::format::{Formats, select_formats};
use crate::source;

pub const EXTENSIONS: [&str; 2] = ["mwt", "MWT"];

/// What streaming needs to know of a file, and an `Image` has no field for.
pub struct OpenedFile {
    pub extent: Extent,
    pub options: Options,
    pub rgb_options: Option<Options>,
    /// The whole file, if it cannot be read by range.
    pub bytes: Option<Vec<u8>>,
}

/// Carries data from loaders, which cannot reach the world, to the systems that track images.
#[derive(Resource, Clone, Default)]
pub struct LoaderResults(Arc<Mutex<Results>>);

#[derive(Default)]
struct Results {
    files: HashMap<AssetPath<'static>, OpenedFile>,
    /// The `.mwt` file of each glTF texture, by the ID of its fallback image.
    texture_sources: HashMap<AssetId<Image>, AssetPath<'static>>,
}

impl LoaderResults {
    pub fn take_file(&self, path: &AssetPath<'static>) -> Option<OpenedFile> {
        self.lock().files.remove(path)
    }

    #[cfg(feature = "gltf")]
    pub fn insert_texture_source(&self, fallback: AssetId<Image>, path: AssetPath<'static>) {
        self.lock().texture_sources.insert(fallback, path);
    }

    pub fn take_texture_source(&self, fallback: AssetId<Image>) -> Option<AssetPath<'static>> {
        self.lock().texture_sources.remove(&fallback)
    }

    fn lock(&self) -> MutexGuard<'_, Results> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(TypePath)]
pub struct TextureLoader {
    pub results: LoaderResults,
    pub capabilities: Capabilities,
    /// Bevy gives its newest image loader the names that none claims, such as `wall.PNG`.
    pub other_formats: ImageLoader,
}

impl AssetLoader for TextureLoader {
    type Asset = Image;
    /// The glTF loader passes sRGB and the sampler only to loaders with these settings.
    type Settings = ImageLoaderSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &ImageLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Image> {
        // The asset processor keeps the source's name, so a texture can have any extension.
        let extension = context.path().get_extension().unwrap_or_default();
        let has_own_extension = extension.eq_ignore_ascii_case("mwt");
        let mut bytes = Vec::new();
        let texture = match read_header(reader, &mut bytes).await {
            Ok(texture) => texture,
            Err(error) if has_own_extension => return Err(error),
            Err(_) => {
                Reader::read_to_end(reader, &mut bytes).await?;
                let mut reader = VecReader::new(bytes);
                return Ok(self.other_formats.load(&mut reader, settings, context).await?);
            }
        };
        if settings.array_layout.is_some() {
            return Err("a .mwt texture cannot be loaded as an array".into());
        }
        // `is_srgb` defaults to true, so only a processed image follows it as its source would.
        let is_srgb = settings.is_srgb && (texture.is_srgb() || !has_own_extension);
        let Formats { format, rgb_format } =
            select_formats(&texture, settings, is_srgb, self.capabilities)?;

        let has_ranges = source::has_ranges(reader, context.path());
        if !has_ranges {
            Reader::read_to_end(reader, &mut bytes).await?;
        }
        let file = OpenedFile {
            extent: texture.extent(),
            options: to_options(format),
            rgb_options: rgb_format.map(to_options),
            bytes: (!has_ranges).then_some(bytes),
        };
        self.results.lock().files.insert(context.path().clone(), file);

        // Bevy uploads nothing for an image of the main world, so the plugin owns its `GpuImage`.
        let mut image = Image::new_uninit(
            to_extent_3d(texture.extent()),
            TextureDimension::D2,
            format.or_fallback(texture.extent(), self.capabilities).into(),
            RenderAssetUsages::MAIN_WORLD,
        );
        image.sampler = settings.sampler.clone();
        Ok(image)
    }

    fn extensions(&self) -> &[&str] {
        &EXTENSIONS
    }
}

pub fn to_extent_3d(Extent { width, height }: Extent) -> Extent3d {
    Extent3d { width, height, depth_or_array_layers: 1 }
}

fn to_options(format: Format) -> Options {
    Options { format: FormatChoice::Fixed(format.to_linear()), srgb: Some(format.is_srgb()) }
}

async fn read_header(reader: &mut dyn Reader, bytes: &mut Vec<u8>) -> Result<Texture> {
    loop {
        let error = match Texture::parse(bytes, &Limits::default()) {
            Ok(texture) => return Ok(texture),
            Err(error) => error,
        };
        let mut missing = (&mut *reader).take(error.missing_bytes().unwrap_or(0));
        if missing.read_to_end(bytes).await? == 0 {
            return Err(error.into());
        }
    }
}
