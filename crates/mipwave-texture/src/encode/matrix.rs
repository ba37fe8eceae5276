//! 3x3 linear algebra for the color transform. It uses only correctly rounded operations, so
//! every platform gets the same result.

use std::array::from_fn;

pub type Vector = [f64; 3];
pub type Matrix = [Vector; 3];

pub const IDENTITY: Matrix = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn norm(vector: Vector) -> f32 {
    dot(vector, vector).sqrt() as f32
}

pub fn multiply(matrix: Matrix, vector: Vector) -> Vector {
    matrix.map(|row| dot(row, vector))
}

pub fn transpose(matrix: Matrix) -> Matrix {
    from_fn(|row| from_fn(|column| matrix[column][row]))
}

/// `transform * covariance * transform^T`.
pub fn change_basis(transform: Matrix, covariance: Matrix) -> Matrix {
    transform.map(|row| multiply(transform, multiply(covariance, row)))
}

pub fn invert(matrix: Matrix) -> Matrix {
    let cross = |a: Vector, b: Vector| {
        from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
    };
    let columns: Matrix = from_fn(|i| cross(matrix[(i + 1) % 3], matrix[(i + 2) % 3]));
    let determinant = dot(matrix[0], columns[0]);
    transpose(columns).map(|row| row.map(|entry| entry / determinant))
}

/// The unit eigenvectors of a symmetric matrix as rows, largest eigenvalue first, by Jacobi's method.
pub fn compute_eigenvectors(mut matrix: Matrix) -> Matrix {
    let mut vectors = IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(18) {
        if matrix[p][q] == 0.0 {
            continue;
        }
        let ratio = (matrix[p][p] - matrix[q][q]) / (2.0 * matrix[p][q]);
        let tangent = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
        let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
        let mut rotation = IDENTITY;
        rotation[p][p] = cosine;
        rotation[p][q] = tangent * cosine;
        rotation[q][p] = -tangent * cosine;
        rotation[q][q] = cosine;
        matrix = change_basis(rotation, matrix);
        vectors = rotation.map(|row| multiply(transpose(vectors), row));
    }
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| matrix[b][b].total_cmp(&matrix[a][a]));
    order.map(|index| vectors[index])
}
