//! The separable polynomial basis of the dense formats.

/// Discrete Legendre polynomials by order, scaled to integers of about the same norm.
const BASIS_4: [[i8; 4]; 4] = [[2, 2, 2, 2], [-3, -1, 1, 3], [2, -2, -2, 2], [-1, 3, -3, 1]];
const BASIS_8: [[i8; 8]; 8] = [
    [18, 18, 18, 18, 18, 18, 18, 18],
    [-28, -20, -12, -4, 4, 12, 20, 28],
    [28, 4, -12, -20, -20, -12, 4, 28],
    [-21, 15, 21, 9, -9, -21, -15, 21],
    [14, -26, -6, 18, 18, -6, -26, 14],
    [-7, 23, -17, -15, 15, 17, -23, 7],
    [3, -15, 27, -15, -15, 27, -15, 3],
    [-1, 7, -21, 35, -35, 21, -7, 1],
];

/// The value at `position` of the polynomial of `order` over `length` samples, 4 or 8.
#[inline(always)]
pub(crate) const fn basis_value(length: usize, order: usize, position: usize) -> f32 {
    (if length == 4 { BASIS_4[order][position] } else { BASIS_8[order][position] }) as f32
}

/// The basis values at each sample position, laid out for vectors of eight row-major coefficients.
#[repr(align(32))]
pub(crate) struct BasisVectors {
    /// Indexed by sample column and lane.
    pub horizontal: [[f32; 8]; 8],
    /// Indexed by sample row, coefficient vector and lane.
    pub vertical: [[[f32; 8]; 8]; 8],
}

impl BasisVectors {
    pub(super) const fn new(width: usize, height: usize) -> Self {
        let mut vectors = Self { horizontal: [[0.0; 8]; 8], vertical: [[[0.0; 8]; 8]; 8] };
        let mut index = 0;
        while index < 8 * width * height {
            let position = index % 8;
            let coefficient = index / 8;
            let lane = coefficient % 8;
            vectors.horizontal[position][lane] =
                basis_value(width, coefficient % width, position % width);
            vectors.vertical[position][coefficient / 8][lane] =
                basis_value(height, coefficient / width, position % height);
            index += 1;
        }
        vectors
    }
}
