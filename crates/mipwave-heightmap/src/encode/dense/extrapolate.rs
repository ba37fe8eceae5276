//! Values for the samples that are not decoded: holes, and padding outside the level.
//!
//! They get the values that make the block cheapest to code: the surface through the valid samples
//! that minimizes the energy of the high orders. A plane is extrapolated exactly.

use std::sync::OnceLock;

use super::tables::basis_functions;
use crate::dense::FormatTables;
use crate::encode::context::BlockSamples;
use crate::format::MAX_BLOCK_SAMPLES;
use crate::grid::INTERNAL_HOLE_MAGNITUDE;
use crate::{Extent, Rect};

/// Overwrites the holes and padding of `samples`. Returns the mask of all other samples.
#[inline]
pub(super) fn extrapolate_samples(
    tables: &FormatTables,
    samples: &mut BlockSamples,
    hole_mask: u64,
) -> u64 {
    let Extent { width, height } = samples.valid_extent;
    if hole_mask == 0 && samples.valid_extent.area() == tables.sample_count() as u64 {
        return u64::MAX;
    }
    let rect_mask = |width, height| -> u64 {
        let points = Rect::new(0, 0, width, height).points();
        points.map(|(x, y)| 1 << (y * tables.width as u32 + x)).sum()
    };
    // A single row or column is cheapest when replicated, as it already is.
    let known_length =
        |length: u32, block_length: usize| if length == 1 { block_length as u32 } else { length };
    let known_mask =
        rect_mask(known_length(width, tables.width), known_length(height, tables.height))
            & !hole_mask;
    if hole_mask == 0 {
        // Indexed by format and `valid_extent`.
        static EDGE_SOLVERS: [[OnceLock<Solver>; MAX_BLOCK_SAMPLES]; 3] =
            [const { [const { OnceLock::new() }; _] }; _];
        let solver =
            &EDGE_SOLVERS[tables.sample_count() / 32][(8 * (height - 1) + width - 1) as usize];
        solver.get_or_init(|| Solver::new(tables, known_mask)).solve(&mut samples.heights);
    } else {
        Solver::new(tables, known_mask).solve(&mut samples.heights);
    }
    rect_mask(width, height) & !hole_mask
}

/// A quadratic form: the energy of heights `h` is the sum of `h[a] * h[b] * matrix[a][b]`.
type EnergyMatrix = Vec<[f64; MAX_BLOCK_SAMPLES]>;

fn build_energy_matrix(tables: &FormatTables) -> EnergyMatrix {
    let sample_count = tables.sample_count();
    let mut matrix = vec![[0.0; _]; sample_count];
    for (k, function) in basis_functions(sample_count).iter().enumerate().skip(1) {
        let i = k % tables.width;
        let j = k / tables.width;
        let function: Vec<_> = function[..sample_count].iter().copied().map(f64::from).collect();
        // The linear terms get a small weight only to regularize an underdetermined slope.
        let weight = if i + j == 1 { 1e-6 } else { (i * i + j * j).pow(2) as f64 };
        let weight = weight / function.iter().map(|value| value * value).sum::<f64>();
        for (row, a) in matrix.iter_mut().zip(&function) {
            row.iter_mut().zip(&function).for_each(|(entry, b)| *entry += weight * a * b);
        }
    }
    matrix
}

/// The factored linear system for one pattern of unknown samples.
struct Solver {
    energy: &'static EnergyMatrix,
    known: Vec<usize>,
    unknown: Vec<usize>,
    /// The submatrix of the unknown samples after Gaussian elimination, row by row. It is symmetric
    /// and positive definite, so it needs no pivoting, and only its upper triangle is used.
    factored: Vec<f64>,
}

impl Solver {
    fn new(tables: &FormatTables, known_mask: u64) -> Self {
        static MATRICES: [OnceLock<EnergyMatrix>; 3] = [const { OnceLock::new() }; _];
        let energy =
            MATRICES[tables.sample_count() / 32].get_or_init(|| build_energy_matrix(tables));
        let (known, unknown): (Vec<_>, Vec<_>) =
            (0..tables.sample_count()).partition(|k| known_mask >> k & 1 == 1);
        let size = unknown.len();
        let mut factored = Vec::with_capacity(size * size);
        for &row in &unknown {
            factored.extend(unknown.iter().map(|&column| energy[row][column]));
        }
        for k in 0..size {
            let (pivot_row, lower_rows) = factored[k * size..].split_at_mut(size);
            for (row, index) in lower_rows.chunks_exact_mut(size).zip(k + 1..) {
                subtract_scaled(
                    &mut row[index..],
                    &pivot_row[index..],
                    pivot_row[index] / pivot_row[k],
                );
            }
        }
        Self { energy, known, unknown, factored }
    }

    /// Overwrites the unknown `heights`. It solves for their offsets from the first known height.
    fn solve(&self, heights: &mut [f32]) {
        let size = self.unknown.len();
        if size == 0 {
            return;
        }
        let origin = f64::from(heights[self.known[0]]);
        let mut right_side = [0.0; MAX_BLOCK_SAMPLES];
        for &k in &self.known {
            subtract_scaled(
                &mut right_side[..self.energy.len()],
                &self.energy[k],
                f64::from(heights[k]) - origin,
            );
        }
        let offsets = &mut [0.0; MAX_BLOCK_SAMPLES][..size];
        offsets.iter_mut().zip(&self.unknown).for_each(|(offset, &k)| *offset = right_side[k]);
        let rows = || self.factored.chunks_exact(size).enumerate();
        for (k, row) in rows() {
            let factor = offsets[k] / row[k];
            subtract_scaled(&mut offsets[k + 1..], &row[k + 1..], factor);
        }
        let limit = f64::from(INTERNAL_HOLE_MAGNITUDE);
        for (k, row) in rows().rev() {
            let solved_terms: f64 =
                row[k + 1..].iter().zip(&offsets[k + 1..]).map(|(a, b)| a * b).sum();
            offsets[k] = (offsets[k] - solved_terms) / row[k];
            heights[self.unknown[k]] = (origin + offsets[k]).clamp(-limit, limit) as f32;
        }
    }
}

fn subtract_scaled(values: &mut [f64], others: &[f64], factor: f64) {
    values.iter_mut().zip(others).for_each(|(value, other)| *value -= factor * other);
}
