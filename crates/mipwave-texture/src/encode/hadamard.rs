//! The block transforms on floats. They are exact for integers, so they also give what the decoder
//! reconstructs.

use std::array::from_fn;

use mipwave_coefficients::{BLOCK_HEIGHT, BLOCK_WIDTH};

use crate::format::Transform;

/// The values of a block, as `[line][column]`.
pub type Lines = [[f32; BLOCK_WIDTH]; BLOCK_HEIGHT];

impl Transform {
    /// The number of values that are transformed together.
    #[inline(always)]
    pub fn length(self) -> f32 {
        [1.0, 2.0, 8.0][self as usize]
    }

    /// Applying it twice multiplies `lines` by its [`length`](Self::length).
    #[inline(always)]
    pub fn apply(self, lines: &Lines) -> Lines {
        let [top, bottom] = lines;
        match self {
            Self::Identity => *lines,
            Self::Columns => [from_fn(|x| top[x] + bottom[x]), from_fn(|x| top[x] - bottom[x])],
            Self::Lines => [transform_line(top), transform_line(bottom)],
        }
    }
}

#[inline(always)]
fn transform_line(line: &[f32; BLOCK_WIDTH]) -> [f32; BLOCK_WIDTH] {
    apply_butterflies::<4>(&apply_butterflies::<2>(&apply_butterflies::<1>(line)))
}

#[inline(always)]
fn apply_butterflies<const DISTANCE: usize>(line: &[f32; BLOCK_WIDTH]) -> [f32; BLOCK_WIDTH] {
    let signs: [f32; BLOCK_WIDTH] = const {
        let mut signs = [1.0; BLOCK_WIDTH];
        let mut x = 0;
        while x < BLOCK_WIDTH {
            signs[x] = if x & DISTANCE == 0 { 1.0 } else { -1.0 };
            x += 1;
        }
        signs
    };
    let mut result = [0.0; BLOCK_WIDTH];
    for (x, value) in result.iter_mut().enumerate() {
        *value = line[x ^ DISTANCE] + signs[x] * line[x];
    }
    // LLVM vectorizes one stage as a shuffle, but not several stages together.
    *std::hint::black_box(&result)
}

/// Applies `operation` to each value of `first` and the same one of `second`.
#[inline(always)]
pub fn zip_lines(first: &Lines, second: &Lines, operation: impl Fn(f32, f32) -> f32) -> Lines {
    let mut result = *first;
    for (value, &other) in result.as_flattened_mut().iter_mut().zip(second.as_flattened()) {
        *value = operation(*value, other);
    }
    result
}

#[inline(always)]
pub fn scale_lines(lines: &Lines, factor: f32) -> Lines {
    zip_lines(lines, lines, |value, _| value * factor)
}
