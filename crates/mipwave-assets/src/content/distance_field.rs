//! Recognizes signed distance fields, whose outlines move with any error in their values.

use mipwave::texture::Image;

use super::name::Name;
use super::texel::read_texel;

const WORDS: [&str; 5] = ["sdf", "psdf", "msdf", "mtsdf", "distancefield"];

/// About this many rows are sampled.
const SAMPLED_ROW_COUNT: usize = 64;
const MIN_SAMPLE_COUNT: usize = 100;

/// From far outside the outline to just inside it. A blurred edge is not linear over this range.
const RAMP_VALUES: std::ops::RangeInclusive<u8> = 24..=136;

/// The slopes of a distance field, in 8-bit units a texel.
const SLOPES: std::ops::RangeInclusive<f32> = 3.0..=48.0;

pub fn is_named_as_distance_field(name: &Name) -> bool {
    name.words.iter().any(|word| WORDS.contains(&word.text.as_str()))
}

/// Whether the RGBA `channel` rises from a background of 0 with one slope, in many directions.
pub fn has_constant_slope(image: &Image, channel: usize) -> bool {
    let width = image.extent().width as usize;
    let height = image.extent().height as usize;
    let read_value = |index: usize| read_texel(image, index)[channel];
    let rows = (1..height.saturating_sub(1)).step_by((height / SAMPLED_ROW_COUNT) | 1);
    let mut slopes = Vec::new();
    let mut texel_count = 0;
    let mut background_count = 0;
    let mut horizontal_count = 0;
    for index in rows.flat_map(|y| y * width + 1..(y + 1) * width - 1) {
        let value = read_value(index);
        texel_count += 1;
        background_count += usize::from(value == 0);
        if RAMP_VALUES.contains(&value) {
            let [x, y] = [1, width].map(|offset| {
                (f32::from(read_value(index + offset)) - f32::from(read_value(index - offset)))
                    / 2.0
            });
            horizontal_count += usize::from(x.abs() > y.abs());
            slopes.push((x * x + y * y).sqrt());
        }
    }
    let sample_count = slopes.len();
    if sample_count < MIN_SAMPLE_COUNT || 10 * background_count < texel_count {
        return false;
    }
    let median = *slopes.select_nth_unstable_by(sample_count / 2, f32::total_cmp).1;
    let regular_count =
        slopes.iter().filter(|&slope| (slope - median).abs() <= 0.12 * median).count();
    SLOPES.contains(&median)
        && 10 * regular_count >= 7 * sample_count
        && (sample_count..=9 * sample_count).contains(&(10 * horizontal_count))
}
