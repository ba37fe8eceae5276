//! Collects the cache's uploads into whole mips, which a worker can transfer to the page.

use js_sys::{Array, Uint8Array};
use mipwave::stream::{Format, MipLevel, Residency, Upload};
use wasm_bindgen::JsValue;

use crate::objects::{create_object, describe_mip};

/// The levels of a hidden image that were uploaded so far, coarsest first.
///
/// They are JavaScript arrays, as WebAssembly memory can neither be transferred nor shrink.
#[derive(Default)]
pub struct StagedMips(Vec<Uint8Array>);

impl StagedMips {
    pub fn write(&mut self, upload: &Upload) {
        if upload.rows.start == 0 {
            let level_bytes = upload.image.level_bytes(upload.level);
            self.0.push(Uint8Array::new_with_length(level_bytes as u32));
        }
        let block_row = upload.rows.start / upload.image.format.block_dimension();
        let start = block_row * upload.row_bytes() as u32;
        if let Some(mip) = self.0.last() {
            mip.subarray(start, start + upload.bytes.len() as u32).copy_from(upload.bytes);
        }
    }

    /// An `Image` with only these mips. Its coarser ones are those of the previous image.
    pub fn into_image(self, image: Residency) -> JsValue {
        let describe = |(level, data): (MipLevel, Uint8Array)| {
            describe_mip(image.base_extent.mip(level), data.into())
        };
        let mips: Array = image.levels().zip(self.0.into_iter().rev()).map(describe).collect();
        create_object(&[
            ("level", image.first_level.0.into()),
            ("format", describe_format(image.format)),
            ("mips", mips.into()),
        ])
    }
}

/// A `Format`: the table's rows for a linear format and its sRGB variant.
fn describe_format(format: Format) -> JsValue {
    let describe_identifiers = |format: Format| {
        let gl = format.gl_internal_format();
        create_object(&[("webgl", gl.into()), ("webgpu", format.webgpu_name().into())])
    };
    create_object(&[
        ("name", format.name().into()),
        ("channelCount", format.channel_count().into()),
        ("blockDimension", format.block_dimension().into()),
        ("blockBytes", format.block_bytes().into()),
        ("linear", describe_identifiers(format)),
        ("srgb", describe_identifiers(format.with_srgb(true))),
    ])
}
