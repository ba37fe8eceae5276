//! Converts headers and mips to plain JavaScript objects.

use js_sys::{Array, Object, Reflect};
use mipwave::container::Header;
use mipwave::texture::Texture;
use mipwave::{Extent, MipLevel};
use wasm_bindgen::JsValue;

pub fn create_object(properties: &[(&str, JsValue)]) -> JsValue {
    let object = JsValue::from(Object::new());
    for (key, value) in properties {
        // Setting a property of a plain object cannot fail.
        _ = Reflect::set(&object, &JsValue::from_str(key), value);
    }
    object
}

/// A `Mip` whose `data` is a typed array.
pub fn describe_mip(extent: Extent, data: JsValue) -> JsValue {
    create_object(&[
        ("width", extent.width.into()),
        ("height", extent.height.into()),
        ("data", data),
    ])
}

/// A `Header`. `texture` is the same header's metadata, if the file is a texture.
pub fn describe_header(header: &Header, texture: Option<&Texture>) -> JsValue {
    let prefix_lengths: Array = (0..header.level_count())
        .filter_map(|level| header.prefix_len(MipLevel(level)).ok())
        .map(|length| JsValue::from(length as f64))
        .collect();
    let kind = texture.map_or("heightmap", |texture| texture.description().kind.into());
    create_object(&[
        ("kind", kind.into()),
        ("version", header.version().into()),
        ("width", header.extent().width.into()),
        ("height", header.extent().height.into()),
        ("channelCount", texture.map_or(1, |texture| texture.channels().count()).into()),
        ("wraps", texture.is_some_and(|texture| texture.description().wrap).into()),
        ("prefixLengths", prefix_lengths.into()),
    ])
}
