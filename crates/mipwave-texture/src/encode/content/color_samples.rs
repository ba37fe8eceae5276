//! Haar coefficients as RGB vectors, to which the color transform is fitted.

use super::tile::Tile;
use crate::encode::matrix::Matrix;

/// The most vectors that are kept. Past it, every other one is dropped.
const MAX_VECTOR_COUNT: usize = 4096;

/// A vector whose squared length is under this is quantized to 0 in any basis.
const MIN_ENERGY: i32 = 4 * 3 * 3;

/// The horizontal and vertical coefficients of the two finest levels, which take most of the bits.
pub struct ColorSamples {
    sums: [[i64; 3]; 3],
    /// Evenly spaced among those that are not negligible. Each is twice an orthonormal coefficient.
    pub vectors: Vec<[i16; 3]>,
    /// One in this many vectors is kept. It is a power of two.
    stride: usize,
    significant_count: usize,
}

impl ColorSamples {
    pub(super) fn new() -> Self {
        Self { sums: Default::default(), vectors: Vec::new(), stride: 1, significant_count: 0 }
    }

    /// `tile` must have three color planes.
    pub(super) fn add_tile(&mut self, tile: &Tile) {
        let planes =
            tile.coefficients.map(|[[h0, h1, h2, h3], [v0, v1, v2, v3], _, [a, b, c, d]]| {
                [h0, v3, (a - b + c - d) / 2, (a + b - c - d) / 2, h1, v2, h2, v1, h3, v0]
            });
        // Once vectors are plentiful, a few of each tile are enough.
        let vector_count = if self.stride > 1 { 4 } else { planes[0].len() };
        for index in 0..vector_count {
            self.add_vector([planes[0][index], planes[1][index], planes[2][index]]);
        }
    }

    fn add_vector(&mut self, vector: [i16; 3]) {
        for (sums, &row) in self.sums.iter_mut().zip(&vector) {
            for (sum, &column) in sums.iter_mut().zip(&vector) {
                *sum += i64::from(row) * i64::from(column);
            }
        }
        if vector.iter().map(|&value| i32::from(value).pow(2)).sum::<i32>() < MIN_ENERGY {
            return;
        }
        if self.significant_count & (self.stride - 1) == 0 {
            self.vectors.push(vector);
        }
        self.significant_count += 1;
        if self.vectors.len() == MAX_VECTOR_COUNT {
            self.vectors = self.vectors.iter().copied().step_by(2).collect();
            self.stride *= 2;
        }
    }

    /// Unnormalized.
    pub fn to_covariance(&self) -> Matrix {
        self.sums.map(|row| row.map(|sum| sum as f64))
    }
}
