//! Color bleeding into transparent texels, which bilinear filtering mixes with visible ones.

use super::area_filter::{FloatImage, add_scaled};
use super::filter_space::FilterSpace;
use crate::texel::{ALPHA, Rgba};

/// Sets each of `texels` whose alpha is 0 to the mean color of its visible 3x3 neighbors.
/// `image` holds the same texels in `space`.
pub fn bleed_into_transparent(
    space: FilterSpace,
    image: &FloatImage,
    texels: &mut [Rgba],
    wrap: bool,
) {
    let width = image.extent.width as usize;
    let height = image.extent.height as usize;
    let get_neighbors = |index: usize, len: usize| {
        if wrap {
            [(index + len - 1) % len, index, (index + 1) % len]
        } else {
            [index.saturating_sub(1), index, (index + 1).min(len - 1)]
        }
    };
    for y in 0..height {
        let rows = get_neighbors(y, height);
        for x in 0..width {
            if texels[y * width + x][ALPHA] > 0 {
                continue;
            }
            let columns = get_neighbors(x, width);
            let neighbors = rows.map(|y| columns.map(|x| y * width + x));
            let visible =
                neighbors.as_flattened().iter().filter(|&&index| texels[index][ALPHA] > 0);
            let sum = visible
                .map(|&index| image.texels[index])
                .reduce(|sum, texel| add_scaled(sum, texel, 1.0));
            if let Some([r, g, b, _]) = sum.map(|sum| space.to_rgba(sum)) {
                texels[y * width + x] = [r, g, b, 0];
            }
        }
    }
}
