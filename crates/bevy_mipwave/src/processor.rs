//! An asset processor that encodes images as mipwave textures under their own names.

use bevy::asset::AsyncWriteExt;
use bevy::asset::io::Writer;
use bevy::asset::processor::{Process, ProcessContext, ProcessError};
use bevy::image::ImageLoaderSettings;
use bevy::prelude::*;
use bevy::tasks::AsyncComputeTaskPool;
use mipwave::io::{DecodedImage, ImageOptions};
use mipwave_assets::{Options, Source};

use crate::loader::TextureLoader;

/// Makes [`MipwaveProcessor`] the default for image files. Add it after `MipwavePlugin`, in an app
/// with `AssetMode::Processed`. It does nothing where Bevy's asset processor does not run.
#[derive(Clone, Debug)]
pub struct MipwaveProcessorPlugin {
    /// The file extensions to encode. The default is `png`, `jpg` and `jpeg`.
    pub extensions: Vec<&'static str>,
}

impl Default for MipwaveProcessorPlugin {
    fn default() -> Self {
        Self { extensions: vec!["png", "jpg", "jpeg"] }
    }
}

impl Plugin for MipwaveProcessorPlugin {
    fn build(&self, app: &mut App) {
        app.register_asset_processor(MipwaveProcessor);
        for extension in &self.extensions {
            app.set_default_asset_processor::<MipwaveProcessor>(extension);
        }
    }
}

/// Encodes an image. Its settings in a `.meta` file are those of `mipwave.toml`.
#[derive(TypePath, Clone, Copy, Debug)]
pub struct MipwaveProcessor;

impl Process for MipwaveProcessor {
    type Settings = Options;
    type OutputLoader = TextureLoader;

    async fn process(
        &self,
        context: &mut ProcessContext<'_>,
        options: &Options,
        writer: &mut Writer,
    ) -> Result<ImageLoaderSettings, ProcessError> {
        let result = encode_asset(context, *options, writer).await;
        result.map_err(ProcessError::AssetSaveError)?;
        Ok(ImageLoaderSettings::default())
    }
}

async fn encode_asset(
    context: &mut ProcessContext<'_>,
    options: Options,
    writer: &mut Writer,
) -> Result {
    let path = context.path().path().to_owned();
    let mut file = Vec::new();
    context.asset_reader().read_to_end(&mut file).await?;
    // The processor runs on the I/O pool, which an encode would block for seconds.
    let task = AsyncComputeTaskPool::get().spawn(async move {
        // Bevy's own loader ignores the orientation and the color profile too.
        let image_options = ImageOptions { apply_orientation: false, ..default() };
        let image = DecodedImage::decode(&file, &image_options)?.image;
        Result::<_>::Ok(Source::new(path, image).encode(&options)?.0)
    });
    Ok(writer.write_all(&task.await?).await?)
}
