//! Generated texture files, each encoded once, and their levels as decoded without the cache.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use mipwave_stream::{Extent, Format, MipLevel, Source, Texture};
use mipwave_texture::{Channels, Decoder, Description, Effort, Image, Kind, Settings, Target};

type Texels = Arc<[u8]>;

#[derive(Debug)]
pub struct TestFile {
    pub bytes: Vec<u8>,
    pub texture: Texture,
    decoded_levels: Mutex<HashMap<(MipLevel, Format), Texels>>,
}

impl TestFile {
    pub fn color(width: u32, height: u32) -> &'static Self {
        Self::get_or_encode(Extent::new(width, height), Channels::Rgb, Kind::Color)
    }

    pub fn gray(width: u32, height: u32) -> &'static Self {
        Self::get_or_encode(Extent::new(width, height), Channels::Gray, Kind::Data)
    }

    pub fn get_or_encode(extent: Extent, channels: Channels, kind: Kind) -> &'static Self {
        type Files = HashMap<(Extent, usize, Kind), &'static OnceLock<TestFile>>;
        static FILES: LazyLock<Mutex<Files>> = LazyLock::new(Mutex::default);
        let key = (extent, channels.count(), kind);
        let file = *FILES.lock().unwrap().entry(key).or_insert_with(|| Box::leak(Box::default()));
        file.get_or_init(|| {
            let description = Description { kind, ..Description::default() };
            let settings = Settings { description, effort: Effort::Fast, ..Settings::default() };
            Self::encode(extent, channels, &settings)
        })
    }

    pub fn encode(extent: Extent, channels: Channels, settings: &Settings) -> Self {
        let channel_count = channels.count() as u32;
        let generate_sample = |index: u32| {
            let channel = index % channel_count;
            let x = index / channel_count % extent.width;
            let y = index / channel_count / extent.width;
            ((x * (channel + 1) + y * 2) / 3 + ((x / 5) ^ (y / 7)) % 4 * 9) as u8
        };
        let texels: Vec<u8> =
            (0..extent.area() as u32 * channel_count).map(generate_sample).collect();
        let image = Image::new(extent, channels, texels).unwrap();
        let bytes = mipwave_texture::encode(&image, settings).unwrap().bytes;
        let texture = Decoder::new(&bytes).unwrap().texture().clone();
        Self { bytes, texture, decoded_levels: Mutex::default() }
    }

    pub fn source(&'static self) -> Source {
        Source::bytes(&self.bytes)
    }

    /// The number of texels in all levels.
    pub fn chain_texel_count(&self) -> u64 {
        let extent = self.texture.extent();
        extent.mip_levels().map(|level| extent.mip(level).area()).sum()
    }

    pub fn last_strip_offset(&self, level: u8) -> usize {
        let chunks = self.texture.header().chunks(MipLevel(level)).unwrap();
        chunks.last().unwrap().range().start as usize
    }

    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        io::Read::read(&mut &self.bytes[offset as usize..], buffer)
    }

    pub fn decode_level(&self, level: MipLevel, format: Format) -> Texels {
        let decode = || {
            let mut texels = vec![0; format.image_bytes(self.texture.extent().mip(level))];
            let target = Target::new(&mut texels, format);
            Decoder::new(&self.bytes).unwrap().decode_mip(&self.bytes, level, target).unwrap();
            texels.into()
        };
        self.decoded_levels.lock().unwrap().entry((level, format)).or_insert_with(decode).clone()
    }
}
