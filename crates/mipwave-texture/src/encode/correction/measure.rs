//! Decodes a level as a reader would, and measures its error against the reference mip.

use mipwave_types::{Channels, Extent, Format, MipLevel};

use super::constraint::FIRST_POSITIVE_VALUE;
use crate::buffer::reuse_buffer;
use crate::decode::{LevelDecoder, Scratch, StripJob};
use crate::encode::context::PassContext;
use crate::encode::reference::ZSignMode;
use crate::error::Error;
use crate::format::StripLayout;
use crate::output::Target;
use crate::texel::Rgba;

/// Indices into the values that color and alpha each have one of.
pub const COLOR_GROUP: usize = 0;
pub const ALPHA_GROUP: usize = 1;

/// [`ZSignMode::Verify`] ignores a reference Z within this many 8-bit values of 0. There, a wrong
/// sign is no larger than ordinary coding error.
const Z_SIGN_MARGIN: u32 = 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct LevelError {
    /// The mean squared error of the color channels, and of alpha.
    pub mse: [f32; 2],
    /// Set only in [`ZSignMode::Verify`].
    pub has_z_sign_error: bool,
}

impl LevelError {
    /// Rate control interpolates this value, so the file depends on its rounding. That is why it
    /// is computed in `f32`, and not by `mse_to_psnr`.
    pub fn to_psnr(self, channels: Channels) -> f32 {
        let channel_count = channels.count() as f32;
        let alpha_count = f32::from(u8::from(channels.has_alpha()));
        let mse_sum = self.mse[COLOR_GROUP] * (channel_count - alpha_count)
            + self.mse[ALPHA_GROUP] * alpha_count;
        to_decibels(255.0 * 255.0 * channel_count / mse_sum)
    }
}

pub fn to_decibels(power_ratio: f32) -> f32 {
    10.0 * libm::log10f(power_ratio)
}

/// The texels of `strip`, which `chunk` holds.
pub fn decode_texels<'a>(
    context: &PassContext,
    decoder: &LevelDecoder,
    level: MipLevel,
    strip: usize,
    chunk: &[u8],
    (scratch, buffer): &'a mut (Scratch, Vec<Rgba>),
) -> Result<&'a [Rgba], Error> {
    let extent = context.reference.extent.mip(level);
    let rows = StripLayout::new(extent).row_range(strip);
    let strip_extent = Extent { height: rows.len() as u32, ..extent };
    let decoded = reuse_buffer(buffer, strip_extent.area() as usize)?;
    let target = Target::new(decoded.as_flattened_mut(), Format::Rgba8).into_rows(strip_extent)?;
    let job = StripJob { chunk, rows, samples: None, target: Some(target) };
    decoder.decode_strip(job, scratch).map_err(|error| error.locate(level, strip))?;
    Ok(decoded)
}

pub fn measure_level(
    context: &PassContext,
    decoder: &LevelDecoder,
    level: MipLevel,
    chunks: &[Vec<u8>],
) -> Result<LevelError, Error> {
    let extent = context.reference.extent.mip(level);
    let verifies_z_sign = context.reference.z_sign_mode == ZSignMode::Verify;
    let measure_strip = |buffers: &mut _, (strip, chunk): (usize, &Vec<u8>)| {
        let rows = StripLayout::new(extent).row_range(strip);
        let reference =
            &context.reference.mips[level.index()][rows.start * extent.width as usize..];
        let decoded = decode_texels(context, decoder, level, strip, chunk, buffers)?;
        Ok::<_, Error>(context.execution.vectorize(
            #[inline(always)]
            || {
                (
                    sum_squared_errors(decoded, reference),
                    verifies_z_sign && has_z_sign_error(decoded, reference),
                )
            },
        ))
    };

    let mut sums = [0; 2];
    let mut has_z_sign_error = false;
    for result in context.execution.map_jobs(
        chunks.iter().enumerate(),
        &mut Default::default(),
        measure_strip,
    ) {
        let (strip_sums, strip_has_error) = result?;
        sums = std::array::from_fn(|group| sums[group] + strip_sums[group]);
        has_z_sign_error |= strip_has_error;
    }
    let [color, alpha] = sums.map(|sum| sum as f64 / extent.area() as f64);
    Ok(LevelError { mse: [(color / 3.0) as f32, alpha as f32], has_z_sign_error })
}

#[inline(always)]
fn sum_squared_errors(decoded: &[Rgba], reference: &[Rgba]) -> [u64; 2] {
    let mut sums = [0; 2];
    // The sums of 4096 texels fit 32 bits, where they vectorize well.
    for (decoded, reference) in decoded.chunks(4096).zip(reference.chunks(4096)) {
        let mut color_sum = 0;
        let mut alpha_sum = 0;
        for (&actual, &expected) in decoded.iter().zip(reference) {
            let actual = u32::from_le_bytes(actual);
            let expected = u32::from_le_bytes(expected);
            let square_error = |shift: u32| {
                ((actual >> shift & 255) as i32 - (expected >> shift & 255) as i32).pow(2)
            };
            color_sum += square_error(0) + square_error(8) + square_error(16);
            alpha_sum += square_error(24);
        }
        sums[COLOR_GROUP] += color_sum as u64;
        sums[ALPHA_GROUP] += alpha_sum as u64;
    }
    sums
}

#[inline(always)]
fn has_z_sign_error(decoded: &[Rgba], reference: &[Rgba]) -> bool {
    let get_blue = |texel: Rgba| u32::from_le_bytes(texel) >> 16 & 255;
    let boundary = u32::from(FIRST_POSITIVE_VALUE);
    // A branch-free fold over 32-bit lanes vectorizes, and `any` does not.
    let error_bits = decoded.iter().zip(reference).fold(0, |bits, (&actual, &expected)| {
        let is_significant =
            get_blue(expected).wrapping_sub(boundary - Z_SIGN_MARGIN) >= 2 * Z_SIGN_MARGIN;
        bits | if is_significant { get_blue(actual) ^ get_blue(expected) } else { 0 }
    });
    error_bits & boundary != 0
}
