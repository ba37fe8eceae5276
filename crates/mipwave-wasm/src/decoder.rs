//! Decodes whole mips of one file, for callers that do their own loading.

use js_sys::{Float32Array, Uint8Array};
use mipwave::container::{self, Header};
use mipwave::heightmap::FileInfo;
use mipwave::texture::{Decoder, Format, Target, Texture};
use mipwave::{FileKind, MipLevel};
use wasm_bindgen::prelude::*;

use crate::LIMITS;
use crate::error::Message;
use crate::objects::{describe_header, describe_mip};

type Result<T> = std::result::Result<T, Message>;

/// A prefix of a `.mwt` or `.mwh` file, and the levels decoded so far.
#[wasm_bindgen]
#[derive(Default)]
pub struct FileDecoder {
    prefix: Vec<u8>,
    decoder: Option<Decoder>,
}

#[wasm_bindgen]
impl FileDecoder {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn append(&mut self, bytes: &[u8]) {
        self.prefix.extend_from_slice(bytes);
    }

    /// The `Header`, or `undefined` if the prefix ends within it.
    #[wasm_bindgen(js_name = readHeader)]
    pub fn read_header(&self) -> Result<JsValue> {
        let header = match Header::parse(&self.prefix, &LIMITS) {
            Err(container::Error::NeedMoreBytes { .. }) => return Ok(JsValue::UNDEFINED),
            result => result?,
        };
        let is_texture = header.kind() == FileKind::Texture;
        let texture = is_texture.then(|| Texture::parse(&self.prefix, &LIMITS)).transpose()?;
        Ok(describe_header(&header, texture.as_ref()))
    }

    /// A `Mip` of texels or blocks. It reuses the coarser levels of earlier calls.
    #[wasm_bindgen(js_name = decodeTexture)]
    pub fn decode_texture(&mut self, level: u8, format_name: &str) -> Result<JsValue> {
        let format = find_format(format_name)?;
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            none => none.insert(Decoder::for_texture(Texture::parse(&self.prefix, &LIMITS)?)),
        };
        let extent = decoder.texture().extent().mip(MipLevel(level));
        let mut texels = vec![0; format.image_bytes(extent)];
        decoder.decode_mip(&self.prefix, MipLevel(level), Target::new(&mut texels, format))?;
        Ok(describe_mip(extent, Uint8Array::from(&texels[..]).into()))
    }

    /// A `Mip` of heights.
    #[wasm_bindgen(js_name = decodeHeights)]
    pub fn decode_heights(&self, level: u8) -> Result<JsValue> {
        let info = FileInfo::parse(&self.prefix, &LIMITS)?;
        let heights = info.decode(&self.prefix, MipLevel(level))?;
        let extent = info.layout().level_extent(MipLevel(level))?;
        Ok(describe_mip(extent, Float32Array::from(&heights[..]).into()))
    }
}

fn find_format(name: &str) -> Result<Format> {
    Format::texture_formats().find(|format| format.name() == name).ok_or_else(|| {
        let names: Vec<_> = Format::texture_formats().map(Format::name).collect();
        Message(format!("there is no such format as `{name}`; use {}", names.join(", ")))
    })
}
