//! A uniform grid over a square that wraps at its edges, for finding the points near a position.

/// The indices of points, grouped by cell.
pub struct Grid {
    cell_size: f32,
    cells_per_side: usize,
    /// In row-major order.
    cells: Vec<Vec<usize>>,
}

impl Grid {
    /// Indexes `points`, which lie in a square of `side_length`, for queries within `radius`.
    pub fn new(points: &[[f32; 2]], side_length: f32, radius: f32) -> Self {
        let cells_per_side = ((side_length / radius) as usize).max(1);
        let mut grid = Self {
            cell_size: side_length / cells_per_side as f32,
            cells_per_side,
            cells: vec![Vec::new(); cells_per_side * cells_per_side],
        };
        for (index, &point) in points.iter().enumerate() {
            let cell_index = grid.cell_index(point, [0, 0]);
            grid.cells[cell_index].push(index);
        }
        grid
    }

    /// The sorted indices of the points in the 3x3 cells around `position`, which include all
    /// points within the radius.
    pub fn find_nearby(&self, position: [f32; 2]) -> Vec<usize> {
        let mut indices = Vec::new();
        for row_offset in -1..=1 {
            for column_offset in -1..=1 {
                indices.extend(&self.cells[self.cell_index(position, [column_offset, row_offset])]);
            }
        }
        // A grid of fewer than 3x3 cells repeats some.
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    fn cell_index(&self, position: [f32; 2], cell_offset: [isize; 2]) -> usize {
        let [column, row] = [0, 1].map(|axis| {
            let coordinate = (position[axis] / self.cell_size).floor() as isize + cell_offset[axis];
            coordinate.rem_euclid(self.cells_per_side as isize) as usize
        });
        row * self.cells_per_side + column
    }
}
