//! Wrappers for the encoder and the transcoder of Basis Universal.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use basisu_c_sys::BasisTextureFormat;
use basisu_c_sys::common::*;
use basisu_c_sys::extra::{self, BasisuEncoder, BasisuEncoderParams, SourceImage};
use basisu_c_sys::transcoder::*;
use mipwave_types::{Extent, Format, Image};
use peers::MipChain;

/// The version of the bundled library, such as `2.50`.
///
/// It is queried once, as each query prints a line.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    extra::basisu_encoder_init();
    // SAFETY: the function returns a constant.
    let version = unsafe { basisu_c_sys::encoder::bu_get_version() };
    format!("{}.{:02}", version / 100, version % 100)
});

/// UASTC without RDO or Zstandard: the fastest route to BC7 and to ASTC.
pub const UASTC: Preset = Preset::new(BasisTextureFormat::UastcLdr4x4, 100, 0, 0);

/// Larger textures are cropped, as the encoder takes seconds for each million texels.
pub const MAX_DIMENSION: u32 = 1024;

/// Encoder settings. None marks a file as sRGB, whose channel weights would lower its PSNR.
#[derive(Debug)]
pub struct Preset {
    format: BasisTextureFormat,
    quality: i32,
    effort: i32,
    flags: u64,
}

impl Preset {
    pub const fn new(format: BasisTextureFormat, quality: i32, effort: i32, flags: u64) -> Self {
        Self { format, quality, effort, flags }
    }

    /// Returns a KTX2 file with every mip, from the disk cache if possible.
    pub fn encode(&self, image: &Image) -> Result<Vec<u8>> {
        let operation = format!("Basis {} {self:?}", *VERSION);
        peers::get_or_compute(&operation, &[image], || self.encode_uncached(image))
    }

    fn encode_uncached(&self, image: &Image) -> Result<Vec<u8>> {
        extra::basisu_encoder_init();
        let Extent { width, height } = image.extent();
        let mut encoder = BasisuEncoder::new();
        encoder.set_image(SourceImage {
            data: image.to_rgba().as_flattened(),
            format: extra::SourceImageFormat::Rgba8,
            size: extra::types::Extent3d { width, height, depth_or_array_layers: 1 },
        })?;
        Ok(encoder.compress(BasisuEncoderParams {
            basis_tex_format: self.format,
            quality_level: self.quality,
            effort_level: self.effort,
            flags_and_quality: self.flags
                | BU_COMP_FLAGS_KTX2_OUTPUT
                | BU_COMP_FLAGS_GEN_MIPS_CLAMP
                | BU_COMP_FLAGS_THREADED,
            low_level_uastc_rdo_or_dct_quality: 0.0,
        })?)
    }
}

/// The transcoder's working memory, which it keeps between files.
///
/// This calls the C API, as the crate's safe wrapper would copy the file and allocate the output.
pub struct Transcoder(u64);

impl Transcoder {
    pub fn new() -> Self {
        extra::basisu_transcoder_init();
        // SAFETY: the library is initialized.
        Self(unsafe { bt_ktx2_create_transcode_state() })
    }

    /// Opens `file` and fills `chain`, whose format must be BC1, BC7 or ASTC.
    pub fn transcode(&mut self, file: &[u8], chain: &mut MipChain) -> Result<()> {
        let format = chain.format;
        let target = match format {
            Format::Bc1 => TF_BC1_RGB,
            Format::Astc => TF_ASTC_LDR_4X4_RGBA,
            _ => TF_BC7_RGBA,
        };
        // Smallest mip first: the state caches the last Zstandard level by its index alone, and a
        // new state reports level 0 as cached.
        let mips: Vec<_> = chain.mips_mut().zip(0..).collect();
        // SAFETY: `file` outlives its handle, and each mip's buffer is passed with its size.
        unsafe {
            let ktx2 = bt_ktx2_open(file.as_ptr() as u64, file.len().try_into()?);
            ensure!(ktx2 != 0, "Basis cannot open its file");
            let succeeded = bt_ktx2_start_transcoding(ktx2).is_ok()
                && mips.into_iter().rev().all(|(mip, level)| {
                    let output = mip.as_mut_ptr() as u64;
                    let block_count = (mip.len() / format.block_bytes()) as u32;
                    bt_ktx2_transcode_image_level(
                        ktx2,
                        level,
                        0,
                        0,
                        output,
                        block_count,
                        target,
                        0,
                        0,
                        0,
                        -1,
                        -1,
                        self.0,
                    )
                    .is_ok()
                });
            bt_ktx2_close(ktx2);
            ensure!(succeeded, "Basis cannot transcode its file");
        }
        Ok(())
    }
}

impl Drop for Transcoder {
    fn drop(&mut self) {
        // SAFETY: this value owns the state.
        unsafe { bt_ktx2_destroy_transcode_state(self.0) }
    }
}
