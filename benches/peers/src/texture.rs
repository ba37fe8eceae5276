//! A source texture, and the variants of it that the suites measure.

use anyhow::Result;
use mipwave_texture::{Description, Encoder, ExecutionOptions, Goal, Kind, Settings};
use mipwave_types::{Channels, Extent, Image};

/// An 8-bit image with its kind.
pub struct Texture {
    /// The file name without its extension, such as `albedo_wood`.
    pub name: String,
    pub kind: Kind,
    pub image: Image<'static>,
}

impl Texture {
    pub fn extent(&self) -> Extent {
        self.image.extent()
    }

    /// The number of texels in mip 0.
    pub fn texel_count(&self) -> f64 {
        self.extent().area() as f64
    }

    /// Converts the time for one pass over this texture to Mtexel/s.
    pub fn to_throughput(&self, seconds: f64) -> f64 {
        self.texel_count() / 1e6 / seconds
    }

    pub fn description(&self) -> Description {
        Description { kind: self.kind, ..Description::default() }
    }

    /// A single-threaded encoder with the default settings for this kind, except for `goal`.
    pub fn create_encoder(&self, goal: Goal) -> Encoder {
        let settings = Settings { description: self.description(), goal, ..Settings::default() };
        Encoder::new(settings).with_execution(ExecutionOptions::single_threaded())
    }

    /// Returns the bytes of a `.mwt` file.
    pub fn encode(&self, goal: Goal) -> Result<Vec<u8>> {
        Ok(self.create_encoder(goal).encode(&self.image)?.bytes)
    }

    /// Replaces the texels, keeping the name and the kind.
    pub fn with_image(&self, image: Image<'static>) -> Self {
        Self { name: self.name.clone(), kind: self.kind, image }
    }

    /// Drops the alpha channel.
    pub fn to_opaque(&self) -> Result<Self> {
        let has_color = self.image.channels().has_color();
        let channels = if has_color { Channels::Rgb } else { Channels::Gray };
        let rgba = self.image.to_rgba().as_flattened().to_vec();
        Ok(self.with_image(Image::from_rgba(self.extent(), channels, rgba)?))
    }

    /// Crops or repeats the texture to `extent`, from its top left corner.
    pub fn tile_to(&self, extent: Extent) -> Result<Self> {
        self.copy_wrapping(0, 0, extent)
    }

    /// Crops the texture around its center to at most `max_dimension` texels a side.
    pub fn crop_center(&self, max_dimension: u32) -> Result<Self> {
        let Extent { width, height } = self.extent();
        let crop = Extent::new(width.min(max_dimension), height.min(max_dimension));
        self.copy_wrapping((width - crop.width) / 2, (height - crop.height) / 2, crop)
    }

    fn copy_wrapping(&self, left: u32, top: u32, extent: Extent) -> Result<Self> {
        let channels = self.image.channels();
        let to_bytes = |texel_count: u32| texel_count as usize * channels.count();
        let rows = self.image.texels().chunks(to_bytes(self.extent().width)).cycle();
        let texels: Vec<u8> = rows
            .skip(top as usize)
            .take(extent.height as usize)
            .flat_map(|row| row.iter().cycle().skip(to_bytes(left)).take(to_bytes(extent.width)))
            .copied()
            .collect();
        Ok(self.with_image(Image::new(extent, channels, texels)?))
    }
}
