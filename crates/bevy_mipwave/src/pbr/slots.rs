//! Finds the images of a material by reflection.

use bevy::math::Affine2;
use bevy::mesh::UvChannel;
use bevy::prelude::*;
use bevy::reflect::structs::Struct;
use bevy::reflect::{PartialReflect, ReflectRef};

/// One use of an image in a material.
#[derive(Clone)]
pub struct Slot {
    pub image: AssetId<Image>,
    /// `None` if the material does not tell.
    pub channel: Option<UvChannel>,
    /// The linear scale of the material's UV transform.
    pub uv_scale: f32,
    /// Whether the shader is known to read Z from the texture, should it be a normal map.
    pub samples_rgb: bool,
}

pub fn collect_slots(material: &dyn PartialReflect) -> Vec<Slot> {
    let template =
        Slot { image: AssetId::default(), channel: None, uv_scale: 1.0, samples_rgb: false };
    let mut slots = Vec::new();
    visit_value(material, &template, &mut slots);
    slots
}

/// `template` has the properties of any image in `value`.
fn visit_value(value: &dyn PartialReflect, template: &Slot, slots: &mut Vec<Slot>) {
    if let Some(image) = value.try_downcast_ref::<Handle<Image>>() {
        slots.push(Slot { image: image.id(), ..template.clone() });
        return;
    }
    let visit = |item| visit_value(item, template, slots);
    match value.reflect_ref() {
        ReflectRef::Struct(fields) => {
            let is_standard = value.try_downcast_ref::<StandardMaterial>().is_some();
            visit_struct(fields, is_standard, slots);
        }
        ReflectRef::TupleStruct(fields) => fields.iter_fields().for_each(visit),
        ReflectRef::Tuple(fields) => fields.iter_fields().for_each(visit),
        ReflectRef::List(items) => items.iter().for_each(visit),
        ReflectRef::Array(items) => items.iter().for_each(visit),
        ReflectRef::Map(entries) => entries.iter().map(|(_, value)| value).for_each(visit),
        ReflectRef::Enum(variant) => {
            variant.iter_fields().map(|field| field.value()).for_each(visit)
        }
        _ => {}
    }
}

/// As in `StandardMaterial`, `uv_transform` applies to all fields, and `NAME_channel` to `NAME_texture`.
fn visit_struct(fields: &dyn Struct, is_standard: bool, slots: &mut Vec<Slot>) {
    let transform =
        fields.field("uv_transform").and_then(|field| field.try_downcast_ref::<Affine2>());
    let uv_scale = transform.map_or(1.0, |transform| transform.matrix2.determinant().abs().sqrt());
    for index in 0..fields.field_len() {
        let Some((name, field)) = fields.name_at(index).zip(fields.field_at(index)) else {
            continue;
        };
        let channel = name.strip_suffix("_texture").and_then(|stem| {
            fields.field(&format!("{stem}_channel"))?.try_downcast_ref::<UvChannel>().cloned()
        });
        // Bevy reconstructs Z by the format of this one slot, also for the clearcoat's normal map.
        let samples_rgb = is_standard && name != "normal_map_texture";
        visit_value(
            field,
            &Slot { image: AssetId::default(), channel, uv_scale, samples_rgb },
            slots,
        );
    }
}
