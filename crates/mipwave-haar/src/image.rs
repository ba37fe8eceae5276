//! The standard and nonstandard 2D transforms.

use crate::line::{self, list_step_lengths};

/// The order in which rows and columns are transformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decomposition {
    /// Every row in full, then every column in full.
    Standard,
    /// One step of rows and one of columns, repeated on the averages, each of which is a mip.
    Nonstandard,
}

impl Decomposition {
    /// Transforms a row-major image in place. The scaling value ends up first.
    ///
    /// # Panics
    /// If `image` is not a whole number of rows of `width`.
    pub fn forward(self, image: &mut [f32], width: usize) {
        for pass in self.plan_passes(image.len(), width) {
            pass.apply(image, width, line::forward_step);
        }
    }

    /// The inverse of [`forward`](Self::forward).
    ///
    /// # Panics
    /// If `image` is not a whole number of rows of `width`.
    pub fn inverse(self, image: &mut [f32], width: usize) {
        for pass in self.plan_passes(image.len(), width).into_iter().rev() {
            pass.apply(image, width, line::inverse_step);
        }
    }

    fn plan_passes(self, len: usize, width: usize) -> Vec<Pass> {
        assert!(len.is_multiple_of(width), "{len} values are not whole rows of {width}");
        let mut columns = width;
        let mut rows = len.checked_div(width).unwrap_or(0);
        let mut passes = Vec::new();
        match self {
            Self::Standard => {
                passes.extend(
                    list_step_lengths(columns)
                        .into_iter()
                        .map(|len| Pass::Rows { count: rows, len }),
                );
                passes.extend(
                    list_step_lengths(rows)
                        .into_iter()
                        .map(|len| Pass::Columns { count: columns, len }),
                );
            }
            Self::Nonstandard => {
                while columns * rows > 1 {
                    passes.push(Pass::Rows { count: rows, len: columns });
                    passes.push(Pass::Columns { count: columns, len: rows });
                    columns = columns.div_ceil(2);
                    rows = rows.div_ceil(2);
                }
            }
        }
        passes
    }
}

/// One step over the first `len` values of the first `count` lines.
enum Pass {
    Rows { count: usize, len: usize },
    Columns { count: usize, len: usize },
}

impl Pass {
    fn apply(self, image: &mut [f32], width: usize, step: fn(&mut [f32])) {
        match self {
            Self::Rows { count, len } => {
                image.chunks_exact_mut(width).take(count).for_each(|row| step(&mut row[..len]));
            }
            Self::Columns { count, len } => {
                for x in 0..count {
                    let mut column: Vec<f32> = (0..len).map(|y| image[y * width + x]).collect();
                    step(&mut column);
                    (0..len).for_each(|y| image[y * width + x] = column[y]);
                }
            }
        }
    }
}
