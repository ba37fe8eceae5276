//! Clamps RG8 normals to the unit disk, so that `sqrt(1 - x² - y²)` is never NaN.
//!
//! The block encoders do the same for their two-channel formats.

/// The unit length, where an 8-bit value `v` stands for the component `2v - 255`.
const UNIT_LENGTH: i32 = 255;

/// Shortens the RG8 texels in `row` that exceed the unit length.
#[inline(always)]
pub fn clamp_normal_row(row: &mut [u8]) {
    let (texels, _) = row.as_chunks_mut();
    if texels.iter().fold(0, |max, &xy| max.max(length_squared(xy))) > UNIT_LENGTH.pow(2) {
        texels.iter_mut().for_each(|xy| *xy = clamp_length(*xy, UNIT_LENGTH));
    }
}

#[inline(always)]
fn length_squared([x, y]: [u8; 2]) -> i32 {
    (2 * i32::from(x) - UNIT_LENGTH).pow(2) + (2 * i32::from(y) - UNIT_LENGTH).pow(2)
}

/// Scales `xy` down to at most `max_length`.
fn clamp_length(xy: [u8; 2], max_length: i32) -> [u8; 2] {
    if length_squared(xy) <= max_length * max_length {
        return xy;
    }
    let length = length_squared(xy).isqrt() + 1;
    xy.map(|value| {
        // Round toward zero, which lies between the values 127 and 128.
        let magnitude =
            ((2 * i32::from(value) - UNIT_LENGTH).abs() * (max_length - 1) / length - 1).max(0) / 2;
        (if value < 128 { 127 - magnitude } else { 128 + magnitude }) as u8
    })
}
