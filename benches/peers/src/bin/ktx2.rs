//! Encodes a PNG or JPEG file as UASTC with RDO and Zstandard, for the benchmark in `web/bench`.
//!
//! Usage: `ktx2 INPUT OUTPUT srgb|linear`

use std::fs;

use anyhow::{Result, bail};
use basisu_c_sys::BasisTextureFormat;
use basisu_c_sys::common::*;
use basisu_c_sys::extra::{self, BasisuEncoder, BasisuEncoderParams, SourceImage};

/// The settings of "UASTC with RDO and Zstandard" in the suite `basis`.
const QUALITY: i32 = 75;
const EFFORT: i32 = 0;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [input, output, transfer] = &arguments[..] else {
        bail!("usage: ktx2 INPUT OUTPUT srgb|linear")
    };
    let image = image::load_from_memory(&fs::read(input)?)?.into_rgba8();
    let (width, height) = image.dimensions();
    extra::basisu_encoder_init();
    let mut encoder = BasisuEncoder::new();
    encoder.set_image(SourceImage {
        data: &image,
        format: extra::SourceImageFormat::Rgba8,
        size: extra::types::Extent3d { width, height, depth_or_array_layers: 1 },
    })?;
    let file = encoder.compress(BasisuEncoderParams {
        basis_tex_format: BasisTextureFormat::UastcLdr4x4,
        quality_level: QUALITY,
        effort_level: EFFORT,
        flags_and_quality: BU_COMP_FLAGS_KTX2_OUTPUT
            | BU_COMP_FLAGS_KTX2_UASTC_ZSTD
            | BU_COMP_FLAGS_GEN_MIPS_WRAP
            | if transfer == "srgb" { BU_COMP_FLAGS_SRGB } else { 0 },
        low_level_uastc_rdo_or_dct_quality: 0.0,
    })?;
    Ok(fs::write(output, file)?)
}
