//! Random access to the texels of an image with any channel layout.

use mipwave::texture::Image;

/// The texel at row-major `index`, as RGBA.
#[inline]
pub(super) fn read_texel(image: &Image, index: usize) -> [u8; 4] {
    let channel_count = image.channels().count();
    match image.texels()[index * channel_count..][..channel_count] {
        [gray] => [gray, gray, gray, u8::MAX],
        [gray, alpha] => [gray, gray, gray, alpha],
        [r, g, b] => [r, g, b, u8::MAX],
        [r, g, b, alpha, ..] => [r, g, b, alpha],
        [] => unreachable!("an image has at least one channel"),
    }
}
