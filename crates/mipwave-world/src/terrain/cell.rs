//! One cell of the surface: four corners, and the two triangles between them.

use super::ResidentTile;
use crate::TILE_SIZE;

/// The heights at (0, 0), (1, 0), (0, 1) and (1, 1). The diagonal joins the second and the third.
#[derive(Clone, Copy)]
pub(super) struct Cell([f64; 4]);

/// The plane of a triangle, in its cell's coordinates. All of it is NaN if a corner is a hole.
#[derive(Clone, Copy)]
pub(super) struct Triangle {
    height_at_origin: f64,
    pub slope: [f64; 2],
}

impl Triangle {
    #[inline]
    pub fn get_height(&self, [x, y]: [f64; 2]) -> f64 {
        self.height_at_origin + self.slope[0] * x + self.slope[1] * y
    }
}

impl Cell {
    /// The cell at (`x`, `y`) of the tile's level, which must lie within `tile`.
    #[inline]
    pub fn load(tile: &ResidentTile, x: u32, y: u32) -> Self {
        let get = |dx, dy| tile.get_corner(x % TILE_SIZE + dx, y % TILE_SIZE + dy).into();
        Self([get(0, 0), get(1, 0), get(0, 1), get(1, 1)])
    }

    /// The triangle that contains `position`.
    #[inline]
    pub fn get_triangle(&self, [x, y]: [f64; 2]) -> Triangle {
        let [a, b, c, d] = self.0;
        if x + y <= 1.0 {
            Triangle { height_at_origin: a, slope: [b - a, c - a] }
        } else {
            Triangle { height_at_origin: b + c - d, slope: [d - c, d - b] }
        }
    }

    pub fn interpolate_bilinear(&self, [x, y]: [f64; 2]) -> f64 {
        self.sum_weighted([(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y])
    }

    pub fn interpolate_triangles(&self, [x, y]: [f64; 2]) -> f64 {
        let excess = x + y - 1.0;
        self.sum_weighted(if excess <= 0.0 {
            [-excess, x, y, 0.0]
        } else {
            [0.0, 1.0 - y, 1.0 - x, excess]
        })
    }

    /// A hole matters only if its weight is nonzero.
    fn sum_weighted(&self, weights: [f64; 4]) -> f64 {
        let terms = self.0.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0);
        terms.map(|(height, weight)| height * weight).sum()
    }
}
