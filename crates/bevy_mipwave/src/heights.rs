//! `.mwh` heightmaps as assets, and the shader module that reads them.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, RenderAssetUsages, uuid_handle};
use bevy::prelude::*;
use bevy::render::render_resource::TextureDimension;
use mipwave_wgpu::UploadError;
use mipwave_wgpu::heightmap::{self, Carrier, Heightmap, Language, Limits};

use crate::loader;

pub(crate) const EXTENSIONS: [&str; 2] = ["mwh", "MWH"];
const SHADER: Handle<Shader> = uuid_handle!("5d0f6c1e-8a57-4f0b-9b43-72c6e1a9d3f8");

/// A `.mwh` file. It has all the queries of a [`Heightmap`], such as `height_at` and `normal_at`.
#[derive(Asset, TypePath, Deref, Debug)]
pub struct HeightmapAsset {
    #[deref]
    map: Heightmap,
    #[dependency]
    texture: Handle<Image>,
}

impl HeightmapAsset {
    /// The compressed blocks, to bind as a `texture_2d<u32>`. Its label is `texture`.
    pub fn texture(&self) -> &Handle<Image> {
        &self.texture
    }

    /// The `map` argument of the functions in `mipwave::heightmap`.
    pub fn constants(&self) -> IVec4 {
        self.map.layout().shader_constants().into()
    }
}

#[derive(TypePath)]
pub(crate) struct HeightmapLoader {
    pub max_side: u32,
    /// `false` in an app that has no `Image` assets, such as a server.
    pub creates_texture: bool,
}

impl AssetLoader for HeightmapLoader {
    type Asset = HeightmapAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<HeightmapAsset> {
        let mut file = Vec::new();
        reader.read_to_end(&mut file).await?;
        let map = Heightmap::from_bytes(&file, &Limits::default())?;
        if !self.creates_texture {
            return Ok(HeightmapAsset { map, texture: Handle::default() });
        }
        let extent = map.layout().texture_extent();
        if extent.width.max(extent.height) > self.max_side {
            return Err(UploadError::TooLarge { extent, limit: self.max_side }.into());
        }
        let image = Image::new(
            loader::to_extent_3d(extent),
            TextureDimension::D2,
            map.texture().into_owned(),
            map.layout().texture_format(Carrier::Integer).into(),
            RenderAssetUsages::RENDER_WORLD,
        );
        Ok(HeightmapAsset { map, texture: context.add_labeled_asset("texture".to_owned(), image) })
    }

    fn extensions(&self) -> &[&str] {
        &EXTENSIONS
    }
}

pub(crate) fn add_shader(app: &mut App) {
    let source = heightmap::Shader::new(Language::Wgsl).to_string();
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    // Bevy names a module after its embedded path.
    shaders
        .insert(&SHADER, Shader::from_wesl(source, "embedded://mipwave/heightmap.wesl"))
        .expect("a UUID handle is always valid");
}
