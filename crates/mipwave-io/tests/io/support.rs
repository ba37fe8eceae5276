//! Builds input files, and reads them through a temporary directory.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat};
use mipwave_io::{Error, HeightOptions, Heights, read_heights};
use tiff::encoder::TiffEncoder;
use tiff::tags::Tag;

pub const HOLE: f32 = f32::NAN;

/// Values of the `PhotometricInterpretation` tag.
pub const WHITE_IS_ZERO: u16 = 0;
pub const BLACK_IS_ZERO: u16 = 1;
pub const RGB: u16 = 2;
pub const PALETTE: u16 = 3;
pub const MASK: u16 = 4;
pub const YCBCR: u16 = 6;

pub fn write_to_memory(write: impl FnOnce(&mut Cursor<Vec<u8>>)) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    write(&mut file);
    file.into_inner()
}

pub fn encode_image(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    write_to_memory(|file| image.into().write_to(file, format).unwrap())
}

/// Writes `files`, each a name and its content, and reads the heights of the first.
pub fn read_files(files: &[(&str, &[u8])], options: &HeightOptions) -> Result<Heights, Error> {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(directory.path().join(name), content).unwrap();
    }
    read_heights(directory.path().join(files[0].0), options).map_err(|error| error.cause)
}

pub fn read_with(name: &str, file: &[u8], options: &HeightOptions) -> Result<Heights, Error> {
    read_files(&[(name, file)], options)
}

pub fn read_default(name: &str, file: &[u8]) -> Result<Heights, Error> {
    read_with(name, file, &HeightOptions::default())
}

pub fn with_range(range: &str) -> HeightOptions {
    HeightOptions { range: Some(range.parse().unwrap()), ..HeightOptions::default() }
}

pub fn with_channel(name: &str) -> HeightOptions {
    HeightOptions { channel: Some(name.to_owned()), ..HeightOptions::default() }
}

/// Compares as text, so that NaN equals NaN.
#[track_caller]
pub fn assert_samples(heights: Result<Heights, Error>, expected: &[f32]) {
    assert_eq!(format!("{:?}", heights.unwrap().samples), format!("{expected:?}"));
}

#[derive(Clone)]
enum TagValue {
    Shorts(Vec<u16>),
    Doubles(Vec<f64>),
    Bytes(Vec<u8>),
    Text(String),
}

/// One directory of a TIFF file, with any tags. A later value of a tag replaces an earlier one.
#[derive(Clone)]
pub struct TiffImage {
    tags: Vec<(Tag, TagValue)>,
    chunks: Vec<Vec<u8>>,
}

impl TiffImage {
    /// `chunks` are tiles if `TileWidth` is set, else strips.
    pub fn new(
        [width, height]: [u16; 2],
        bits: &[u16],
        photometric: u16,
        chunks: &[&[u8]],
    ) -> Self {
        Self { tags: Vec::new(), chunks: chunks.iter().map(|chunk| chunk.to_vec()).collect() }
            .with_shorts(Tag::ImageWidth, &[width])
            .with_shorts(Tag::ImageLength, &[height])
            .with_shorts(Tag::SamplesPerPixel, &[bits.len() as u16])
            .with_shorts(Tag::BitsPerSample, bits)
            .with_shorts(Tag::PhotometricInterpretation, &[photometric])
    }

    pub fn from_floats(size: [u16; 2], samples: &[f32]) -> Self {
        let strip: Vec<_> = samples.iter().flat_map(|sample| sample.to_ne_bytes()).collect();
        Self::new(size, &[32], BLACK_IS_ZERO, &[&strip]).with_shorts(Tag::SampleFormat, &[3])
    }

    pub fn with_shorts(self, tag: Tag, values: &[u16]) -> Self {
        self.with_tag(tag, TagValue::Shorts(values.to_vec()))
    }

    pub fn with_doubles(self, tag: Tag, values: &[f64]) -> Self {
        self.with_tag(tag, TagValue::Doubles(values.to_vec()))
    }

    pub fn with_bytes(self, tag: Tag, values: &[u8]) -> Self {
        self.with_tag(tag, TagValue::Bytes(values.to_vec()))
    }

    pub fn with_text(self, tag: Tag, text: &str) -> Self {
        self.with_tag(tag, TagValue::Text(text.to_owned()))
    }

    pub fn with_chunk(self, chunk: Vec<u8>) -> Self {
        Self { chunks: vec![chunk], ..self }
    }

    fn with_tag(mut self, tag: Tag, value: TagValue) -> Self {
        self.tags.push((tag, value));
        self
    }

    pub fn encode(&self) -> Vec<u8> {
        encode_tiff(&[self])
    }
}

pub fn encode_tiff(images: &[&TiffImage]) -> Vec<u8> {
    write_to_memory(|file| {
        let mut encoder = TiffEncoder::new(file).unwrap();
        for TiffImage { tags, chunks } in images {
            let mut directory = encoder.image_directory().unwrap();
            let offsets: Vec<_> = chunks
                .iter()
                .map(|chunk| directory.write_data(&chunk[..]).unwrap() as u32)
                .collect();
            let byte_counts: Vec<_> = chunks.iter().map(|chunk| chunk.len() as u32).collect();
            let [offsets_tag, byte_counts_tag] =
                if tags.iter().any(|(tag, _)| *tag == Tag::TileWidth) {
                    [Tag::TileOffsets, Tag::TileByteCounts]
                } else {
                    [Tag::StripOffsets, Tag::StripByteCounts]
                };
            directory.write_tag(offsets_tag, &offsets[..]).unwrap();
            directory.write_tag(byte_counts_tag, &byte_counts[..]).unwrap();
            for (tag, value) in tags {
                match value {
                    TagValue::Shorts(values) => directory.write_tag(*tag, &values[..]),
                    TagValue::Doubles(values) => directory.write_tag(*tag, &values[..]),
                    TagValue::Bytes(values) => directory.write_tag(*tag, &values[..]),
                    TagValue::Text(text) => directory.write_tag(*tag, text.as_str()),
                }
                .unwrap();
            }
            directory.finish().unwrap();
        }
    })
}
