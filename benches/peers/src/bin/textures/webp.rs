//! Lossy WebP with libwebp's default settings.

use std::{ptr, slice};

use anyhow::{Result, ensure};
use libwebp_sys::{WebPDecodeRGBInto, WebPEncodeRGBA, WebPFree};
use mipwave_types::{Channels, Extent, Image};

pub fn encode(rgba: &[[u8; 4]], extent: Extent, quality: u8) -> Result<Vec<u8>> {
    ensure!(rgba.len() as u64 == extent.area(), "{} texels do not fill {extent}", rgba.len());
    let width = extent.width as i32;
    let height = extent.height as i32;
    let mut output = ptr::null_mut();
    // SAFETY: `rgba` holds `height` rows of `width` texels, and the `len` bytes of `output` are
    // copied before they are freed.
    unsafe {
        let input = rgba.as_ptr().cast();
        let len = WebPEncodeRGBA(input, width, height, 4 * width, quality.into(), &mut output);
        ensure!(len > 0, "libwebp cannot encode {extent}");
        let file = slice::from_raw_parts(output, len).to_vec();
        WebPFree(output.cast());
        Ok(file)
    }
}

/// Encodes and decodes `image`, and returns the file's length with the decoded image.
pub fn round_trip(image: &Image, quality: u8) -> Result<(usize, Image<'static>)> {
    let extent = image.extent();
    let file = encode(&image.to_rgba(), extent, quality)?;
    let mut rgb = vec![0; 3 * extent.area() as usize];
    let pitch = 3 * extent.width as i32;
    // SAFETY: both buffers are passed with their lengths, which libwebp checks.
    let output =
        unsafe { WebPDecodeRGBInto(file.as_ptr(), file.len(), rgb.as_mut_ptr(), rgb.len(), pitch) };
    ensure!(!output.is_null(), "libwebp cannot decode its own file");
    Ok((file.len(), Image::new(extent, Channels::Rgb, rgb)?))
}
