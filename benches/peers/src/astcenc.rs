//! Arm's astcenc at its fastest preset, the quality peer for ASTC.

use anyhow::Result;
use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, config_init};
use mipwave_types::{Extent, Format, Image};

/// Returns 4x4 blocks, from the disk cache if possible.
pub fn encode_with_astcenc(image: &Image) -> Result<Vec<u8>> {
    crate::get_or_compute("ctt-astcenc 0.6 fastest", &[image], || {
        let Extent { width, height } = image.extent();
        let mut rgba = image.to_rgba().into_owned();
        let mut input = astcenc_image {
            dim_x: width,
            dim_y: height,
            dim_z: 1,
            data_type: astcenc_type_ASTCENC_TYPE_U8,
            data: &mut rgba.as_mut_ptr().cast(),
        };
        let config = config_init(Profile::Ldr, 4, 4, 1, Preset::Fastest, Flags::empty())?;
        let mut blocks = vec![0; Format::Astc.image_bytes(image.extent())];
        Context::new(&config)?.compress(&mut input, Swizzle::IDENTITY, &mut blocks)?;
        Ok(blocks)
    })
}
