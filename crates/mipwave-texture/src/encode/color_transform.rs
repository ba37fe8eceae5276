//! The color transform, fitted to each texture so that few of its components are nonzero.

use std::array::from_fn;

use fearless_simd::{i16x16, prelude::*};
use mipwave_coefficients::BLOCK_WIDTH;
use mipwave_haar::rows::SampleVector as _;
use mipwave_types::MipLevel;

use super::basis_rotation::rotate_for_sparsity;
use super::content::ColorSamples;
use super::distortion::DistortionMetric;
use super::matrix::{self, IDENTITY, Matrix, Vector};
use super::pyramid::HaarPyramid;
use super::reference::ZSignMode;
use crate::format::{BlockGrid, BlockLine, ColorWeights};
use crate::mips::find_constant_channels;
use crate::texel::BLUE;

/// The forward transform as `[component][plane]`.
pub type ForwardMatrix = [[f32; 4]; 4];

/// Gray and alpha are not transformed: each is a component of its own.
pub struct ColorTransform {
    /// The RGB basis vector of each color component, rounded as in the file. `None` for gray.
    basis: Option<Matrix>,
    /// In a lossless transform, the plane in which each component has weight 1.
    pivots: [usize; 3],
}

impl ColorTransform {
    pub fn fit(pyramid: &HaarPyramid, samples: &ColorSamples, metric: DistortionMetric) -> Self {
        let reference = pyramid.reference;
        if !reference.planes.has_color() {
            return Self { basis: None, pivots: [0, 1, 2] };
        }
        let mut covariance = samples.to_covariance();
        if reference.z_sign_mode == ZSignMode::Enforce {
            // Z then gets a component of its own, which corrections can adjust independently.
            for plane in 0..BLUE {
                covariance[plane][BLUE] = 0.0;
                covariance[BLUE][plane] = 0.0;
            }
        }
        if pyramid.is_lossless {
            let (basis, pivots) = fit_regression_basis(covariance);
            return Self { basis: Some(round_basis(basis)), pivots };
        }
        let constants = find_constant_channels(reference.mips[0]);
        let fit_basis = |error_weights: Matrix| {
            let to_rgb = |vector| matrix::multiply(matrix::invert(error_weights), vector);
            let principal =
                matrix::compute_eigenvectors(matrix::change_basis(error_weights, covariance));
            let is_isolated = |plane: usize| {
                constants[plane].is_some()
                    || plane == BLUE && reference.z_sign_mode == ZSignMode::Enforce
            };
            let is_fixed = normalize_basis(principal.map(to_rgb))
                .map(|vector| (0..3).any(|plane| is_isolated(plane) && vector[plane] != 0.0));
            let rotated = rotate_for_sparsity(
                principal,
                is_fixed,
                &samples.vectors,
                error_weights,
                pyramid.execution,
            );
            normalize_basis(rotated.map(to_rgb))
        };
        let mut basis = fit_basis(metric.error_weights(MipLevel(1)));
        if !isolates_constant_planes(basis, constants) {
            // Without weights, a plane with no variance is an exact eigenvector.
            basis = fit_basis(IDENTITY);
        }
        Self { basis: Some(basis), pivots: [0, 1, 2] }
    }

    /// The RGB basis vector of `component`, or `None` if it is gray or alpha.
    pub fn basis_vector(&self, component: usize) -> Option<Vector> {
        self.basis?.get(component).copied()
    }

    /// The inverse transform as the file stores it.
    pub fn to_weights(&self) -> ColorWeights {
        extend_with_alpha(self.basis.unwrap_or(IDENTITY)).map(|vector| vector.map(quantize_weight))
    }

    pub fn forward_matrix(&self) -> ForwardMatrix {
        to_forward_matrix(matrix::invert(matrix::transpose(self.basis.unwrap_or(IDENTITY))))
    }

    /// The permutation that completes the forward transform after [`lift`](Self::lift).
    pub fn pivot_matrix(&self) -> ForwardMatrix {
        to_forward_matrix(self.pivots.map(|plane| IDENTITY[plane]))
    }

    /// The lifting steps of a lossless transform, on a row of blocks: subtracts from each plane
    /// what the earlier components add to it, with the decoder's rounding.
    #[inline(always)]
    pub fn lift<S: Simd>(&self, simd: S, grid: BlockGrid, residuals: &mut [BlockLine]) {
        let Some(basis) = self.basis else { return };
        let plane_len = grid.line_offset(1, 0, 0);
        for (earlier, later) in [(0, 1), (0, 2), (1, 2)] {
            let source_plane = self.pivots[earlier];
            let target_plane = self.pivots[later];
            let weight =
                i16x16::splat(simd, i16::from(quantize_weight(basis[earlier][target_plane])) << 8);
            for index in 0..plane_len {
                let source = i16x16::load_array(simd, residuals[source_plane * plane_len + index]);
                let target = &mut residuals[target_plane * plane_len + index];
                *target = *(i16x16::load_array(simd, *target) + source.mul_q15(weight));
            }
        }
    }
}

fn quantize_weight(weight: f64) -> i8 {
    (weight * -128.0).round() as i8
}

fn round_basis(basis: Matrix) -> Matrix {
    basis.map(|vector| vector.map(|weight| -f64::from(quantize_weight(weight)) / 128.0))
}

fn extend_with_alpha(rgb: Matrix) -> [[f64; 4]; 4] {
    from_fn(|row| {
        from_fn(
            |column| if row.max(column) < 3 { rgb[row][column] } else { (row == column).into() },
        )
    })
}

fn to_forward_matrix(rgb: Matrix) -> ForwardMatrix {
    extend_with_alpha(rgb).map(|row| row.map(|weight| weight as f32))
}

/// Scales each vector to a largest weight of 1, and rounds it as the file does.
fn normalize_basis(basis: Matrix) -> Matrix {
    round_basis(basis.map(|vector| {
        let largest = vector.into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(1.0);
        vector.map(|weight| weight / largest)
    }))
}

/// Whether as many components touch the constant planes as there are such planes. Those components
/// are then 0 everywhere, so no quantization error reaches a constant plane.
fn isolates_constant_planes(basis: Matrix, constants: [Option<u8>; 4]) -> bool {
    let constant_planes = (0..3).filter(|&plane| constants[plane].is_some());
    let touches_constant =
        |vector: &&Vector| constant_planes.clone().any(|plane| vector[plane] != 0.0);
    basis.iter().filter(touches_constant).count() == constant_planes.clone().count()
}

/// A pivoted LDL decomposition: the plane with the most variance is coded as it is, and each later
/// one as its residual after linear regression on the earlier ones.
fn fit_regression_basis(mut covariance: Matrix) -> (Matrix, [usize; 3]) {
    let mut basis = Matrix::default();
    let mut pivots = [0, 1, 2];
    for component in 0..3 {
        pivots[component..].sort_by(|&a, &b| covariance[b][b].total_cmp(&covariance[a][a]));
        let pivot = pivots[component];
        let pivot_row = covariance[pivot];
        basis[component][pivot] = 1.0;
        for &plane in pivots[component + 1..].iter().filter(|_| pivot_row[pivot] > 0.0) {
            let slope = pivot_row[plane] / pivot_row[pivot];
            basis[component][plane] = slope;
            covariance[plane] =
                from_fn(|column| covariance[plane][column] - slope * pivot_row[column]);
        }
    }
    (basis, pivots)
}

/// One component of the block at `subband` and `column` of `residuals`. `plane_weights` is a row
/// of the forward transform, divided by the quantizer step.
#[inline(always)]
pub fn project_block(
    residuals: &[BlockLine],
    grid: BlockGrid,
    plane_weights: [f32; 4],
    subband: usize,
    column: usize,
) -> [[f32; BLOCK_WIDTH]; 2] {
    let mut lines = [[0.0; BLOCK_WIDTH]; 2];
    for (plane, &weight) in plane_weights[..grid.component_count].iter().enumerate() {
        for (line, sums) in lines.iter_mut().enumerate() {
            let values = &residuals[grid.line_offset(plane, subband, line) + column];
            for lane in 0..BLOCK_WIDTH {
                sums[lane] += weight * f32::from(values[lane]);
            }
        }
    }
    lines
}
