//! Derives texture settings from a model's materials and samplers.

use mipwave::texture::{Alpha, Kind};
use serde_json::Value;

use super::EXTENSION;
use super::json::{as_integer, iter_array};
use super::webp::select_source;
use crate::Options;
use crate::batch::error::BuildError;

const NEAREST: usize = 9728;
const REPEAT: usize = 10497;

/// The channels that a material's shader reads from a texture.
#[derive(Clone, Copy, PartialEq)]
pub enum SampledChannels {
    Red,
    /// X and Y of a normal map, from which the shader reconstructs Z.
    RedGreen,
    /// G, B or both, and possibly others.
    Rgb,
    Alpha,
}

/// How one material slot samples an image.
#[derive(Clone, Copy)]
pub struct ImageUse {
    pub options: Options,
    pub channels: SampledChannels,
    pub samples_nearest: bool,
}

/// A material's reference to a texture, such as its `normalTexture`.
pub struct TextureSlot {
    /// The JSON pointer to the slot's `index` property.
    pub index_pointer: String,
    pub texture_index: usize,
    pub image_index: usize,
    pub image_use: ImageUse,
}

/// Lists the slots of all materials, including those in extensions, whose texture has an image
/// and has not been converted before.
pub fn find_texture_slots(document: &Value) -> Result<Vec<TextureSlot>, BuildError> {
    let find_image = |slot: &Value| {
        let texture = &document["textures"][as_integer(&slot["index"])?];
        select_source(texture).filter(|_| texture["extensions"][EXTENSION].is_null())
    };
    let mut slots = Vec::new();
    for (material_index, material) in iter_array(&document["materials"]).enumerate() {
        let base_color_image = find_image(&material["pbrMetallicRoughness"]["baseColorTexture"]);
        for (pointer, name, slot) in
            list_slot_properties(material, &format!("/materials/{material_index}"))
        {
            let index_pointer = format!("{pointer}/index");
            let Some(texture_index) = as_integer(&slot["index"]) else {
                return Err(BuildError::InvalidIndex {
                    pointer: index_pointer,
                    value: slot["index"].to_string(),
                });
            };
            let Some(image_index) = find_image(slot) else { continue };
            // Emission is weighted by the base color's alpha, so the two can share a texture.
            let is_base_color = name == "emissiveTexture" && base_color_image == Some(image_index);
            let name = if is_base_color { "baseColorTexture" } else { name };
            let sampler_index = as_integer(&document["textures"][texture_index]["sampler"]);
            let sampler = sampler_index.map_or(&Value::Null, |index| &document["samplers"][index]);
            let image_use = describe_use(name, material, sampler);
            slots.push(TextureSlot { index_pointer, texture_index, image_index, image_use });
        }
    }
    Ok(slots)
}

/// The JSON pointer, name and value of each `*Texture` property below `object`, which is at `pointer`.
fn list_slot_properties<'a>(object: &'a Value, pointer: &str) -> Vec<(String, &'a str, &'a Value)> {
    let mut properties = Vec::new();
    for (key, value) in object.as_object().into_iter().flatten() {
        if value.is_object() && key != "extras" {
            let pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
            if key.ends_with("Texture") && value.get("index").is_some() {
                properties.push((pointer, key.as_str(), value));
            } else {
                properties.extend(list_slot_properties(value, &pointer));
            }
        }
    }
    properties
}

fn describe_use(slot_name: &str, material: &Value, sampler: &Value) -> ImageUse {
    let (kind, channels) = classify_slot(slot_name);
    let (alpha, alpha_cutoff) = describe_alpha(slot_name, material);
    let wrap = ["wrapS", "wrapT"]
        .iter()
        .all(|axis| as_integer(&sampler[axis]).unwrap_or(REPEAT) == REPEAT);
    let filter = as_integer(&sampler["magFilter"]).or(as_integer(&sampler["minFilter"]));
    ImageUse {
        options: Options {
            kind: Some(kind),
            alpha: Some(alpha),
            alpha_cutoff,
            wrap: Some(wrap),
            ..Options::default()
        },
        channels,
        samples_nearest: filter == Some(NEAREST),
    }
}

/// An unknown slot is classified by the naming convention of the Khronos extensions.
fn classify_slot(name: &str) -> (Kind, SampledChannels) {
    match name.trim_end_matches("Texture") {
        "diffuse" | "emissive" | "specularGlossiness" => (Kind::Color, SampledChannels::Rgb),
        name if name.ends_with("Color") => (Kind::Color, SampledChannels::Rgb),
        "normal" => (Kind::Normal, SampledChannels::RedGreen),
        // Bevy reconstructs a clearcoat normal's Z only if the base normal map has two channels.
        name if name.ends_with("Normal") => (Kind::Normal, SampledChannels::Rgb),
        "clearcoat" | "iridescence" | "occlusion" | "transmission" => {
            (Kind::Data, SampledChannels::Red)
        }
        "diffuseTransmission" | "sheenRoughness" | "specular" => {
            (Kind::Data, SampledChannels::Alpha)
        }
        _ => (Kind::Data, SampledChannels::Rgb),
    }
}

/// The meaning of the alpha channel, and its cutoff.
fn describe_alpha(slot_name: &str, material: &Value) -> (Alpha, Option<f64>) {
    let color_factor = match slot_name {
        "baseColorTexture" => &material["pbrMetallicRoughness"]["baseColorFactor"],
        "diffuseTexture" => {
            &material["extensions"]["KHR_materials_pbrSpecularGlossiness"]["diffuseFactor"]
        }
        _ => return (Alpha::Data, None),
    };
    let cutoff = material["alphaCutoff"].as_f64().unwrap_or(0.5);
    match material["alphaMode"].as_str() {
        Some("BLEND") => (Alpha::Transparency, None),
        // Every texel passes a cutoff of 0, so that material is opaque.
        Some("MASK") if cutoff > 0.0 => {
            // The alpha test applies to the texel's alpha times the factor's.
            let cutoff = cutoff / color_factor[3].as_f64().unwrap_or(1.0);
            (
                Alpha::Transparency,
                Some(cutoff).filter(|&cutoff| cutoff as f32 > 0.0 && cutoff <= 1.0),
            )
        }
        _ => (Alpha::Data, None),
    }
}
