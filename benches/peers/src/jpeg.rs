//! Baseline 4:4:4 JPEG with optimized Huffman tables, decoded by libjpeg-turbo.

use anyhow::Result;
use jpeg_encoder::{ColorType, QuantizationTableType, SamplingFactor};
use mipwave_texture::Goal;
use mipwave_types::{Extent, Image, MipLevel, SquaredError};
use turbojpeg::{Compressor, Decompressor, PixelFormat, ScalingFactor, Subsamp, Transform};

use crate::Texture;

/// The highest target that [`Goal::Psnr`] is given, for a JPEG that is exact.
const MAX_PSNR_DB: f64 = 99.0;

/// A JPEG file with flat quantization tables, and a `.mwt` file with the same PSNR.
pub struct EqualPsnrFiles {
    pub jpeg: Vec<u8>,
    pub mwt: Vec<u8>,
}

impl EqualPsnrFiles {
    /// Takes the largest flat step that reaches the PSNR of the standard tables at `quality`.
    /// `texture` must be opaque.
    pub fn encode(texture: &Texture, quality: u8) -> Result<Self> {
        let image = &texture.image;
        let min_psnr = measure_psnr(image, &encode_standard(image, quality)?)?;
        let mut steps = 1..=u16::from(u8::MAX);
        while steps.start() < steps.end() {
            let step = (steps.start() + steps.end()).div_ceil(2);
            let is_sufficient = measure_psnr(image, &encode_flat(image, step)?)? >= min_psnr;
            steps = if is_sufficient { step..=*steps.end() } else { *steps.start()..=step - 1 };
        }
        let jpeg = encode_flat(image, *steps.start())?;
        let mwt = texture.encode(Goal::Psnr(measure_psnr(image, &jpeg)? as f32))?;
        Ok(Self { jpeg, mwt })
    }
}

/// Encodes an opaque image with libjpeg's standard tables, which are tuned for perception.
pub fn encode_standard(image: &Image, quality: u8) -> Result<Vec<u8>> {
    let mut compressor = Compressor::new()?;
    compressor.set_quality(quality.into())?;
    let has_color = image.channels().has_color();
    compressor.set_subsamp(if has_color { Subsamp::None } else { Subsamp::Gray })?;
    compressor.set_optimize(true)?;
    let pixels = wrap_pixels(image.texels(), image.extent(), get_pixel_format(image));
    Ok(compressor.compress_to_vec(pixels)?)
}

/// Encodes an opaque image with one quantizer `step` for every frequency, as PSNR calls for.
///
/// The TurboJPEG API takes no custom tables, so it only optimizes another encoder's file. That
/// encoder's own optimization writes one scan for each component, which decodes more slowly.
fn encode_flat(image: &Image, step: u16) -> Result<Vec<u8>> {
    let Extent { width, height } = image.extent();
    let color_type = if image.channels().has_color() { ColorType::Rgb } else { ColorType::Luma };
    let table = QuantizationTableType::Custom(Box::new([step; 64]));
    let mut jpeg = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut jpeg, 100);
    encoder.set_sampling_factor(SamplingFactor::R_4_4_4);
    encoder.set_quantization_tables(table.clone(), table);
    encoder.encode(image.texels(), width.try_into()?, height.try_into()?, color_type)?;

    let mut transform = Transform::default();
    transform.optimize = true;
    Ok(turbojpeg::transform(&transform, &jpeg)?.to_vec())
}

/// Decodes `jpeg` to the size and channels of its `source`.
pub fn decode_like(source: &Image, jpeg: &[u8]) -> Result<Image<'static>> {
    let decoded = turbojpeg::decompress(jpeg, get_pixel_format(source))?;
    Ok(Image::new(source.extent(), source.channels(), decoded.pixels)?)
}

/// Decodes to RGBA8. Levels 1 to 3 use libjpeg-turbo's reduced-size inverse DCTs.
///
/// # Panics
/// If `jpeg` is invalid, `level` is above 3, or `output` is too short.
pub fn decode_rgba(decoder: &mut Decompressor, jpeg: &[u8], level: MipLevel, output: &mut [u8]) {
    let scale = ScalingFactor::new(1, 1 << level.0);
    decoder.set_scaling_factor(scale).unwrap();
    let header = decoder.read_header(jpeg).unwrap();
    let extent = Extent::new(scale.scale(header.width) as u32, scale.scale(header.height) as u32);
    decoder.decompress(jpeg, wrap_pixels(output, extent, PixelFormat::RGBA)).unwrap();
}

fn measure_psnr(source: &Image, jpeg: &[u8]) -> Result<f64> {
    let error = SquaredError::measure(source.texels(), decode_like(source, jpeg)?.texels());
    Ok(error.psnr().min(MAX_PSNR_DB))
}

fn get_pixel_format(image: &Image) -> PixelFormat {
    if image.channels().has_color() { PixelFormat::RGB } else { PixelFormat::GRAY }
}

fn wrap_pixels<T>(pixels: T, extent: Extent, format: PixelFormat) -> turbojpeg::Image<T> {
    let width = extent.width as usize;
    let pitch = width * format.size();
    turbojpeg::Image { pixels, width, height: extent.height as usize, pitch, format }
}
