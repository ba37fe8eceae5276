//! The prediction of a band's codes from the samples that are already decoded.
//!
//! A prediction is the mean of the two nearest samples, plus weighted second differences. Those are
//! zero on any plane, so the weights need few bits, and slope cannot overflow the sum.

use fearless_simd::{i32x8, prelude::*};

use crate::planes::{Cursor, LANE_COUNT, Planes};

/// The number of weighted second differences.
pub const FEATURE_COUNT: usize = 6;
/// The feature that reads the band's own previous row. It is zero in the first row.
pub const CAUSAL_FEATURE: usize = FEATURE_COUNT - 1;
/// A weight has this many fractional bits, and applies to the sum of the two nearest samples.
pub const WEIGHT_BITS: u32 = 9;

pub type Weights = [i16; FEATURE_COUNT];

/// For each band, the offsets of its taps in tile samples. Each stands for itself and its
/// negation. The first pair is the nearest.
const TAP_PAIRS: [[[isize; 2]; FEATURE_COUNT]; 3] = [
    [[1, 0], [3, 0], [1, 2], [1, -2], [3, 2], [3, -2]],
    [[0, 1], [0, 3], [1, 1], [1, -1], [2, 1], [2, -1]],
    [[1, 0], [0, 1], [1, 1], [1, -1], [3, 0], [0, 3]],
];

/// The weights of cubic interpolation, from which a file stores differences.
pub const DEFAULT_WEIGHTS: [Weights; 3] =
    [[-64, 0, 0, 0, 0, 0], [-64, 0, 0, 0, 0, 0], [512, -256, -256, 0, 0, 0]];

/// The inputs of a vector of predictions. All arithmetic wraps.
pub struct Neighborhood<S: Simd> {
    /// The nearest pair of samples.
    pub nearest: [i32x8<S>; 2],
    pub features: [i32x8<S>; FEATURE_COUNT],
}

impl<S: Simd> Neighborhood<S> {
    /// Loads the taps of `BAND`, which is 0 across, 1 down and 2 for the centers.
    #[inline(always)]
    pub fn load<const BAND: usize>(simd: S, planes: &Planes, cursor: Cursor) -> Self {
        let plane = BAND + 1;
        let [x, y] = TAP_PAIRS[BAND][0];
        let nearest =
            [planes.load(simd, plane, cursor, [-x, -y]), planes.load(simd, plane, cursor, [x, y])];
        let nearest_sum = nearest[0] + nearest[1];
        let above = planes.load(simd, plane, cursor, [0, -2]);
        let causal = above + above
            - planes.load(simd, plane, cursor, [-x, -y - 2])
            - planes.load(simd, plane, cursor, [x, y - 2]);
        let mut features = [causal; FEATURE_COUNT];
        for (feature, &[x, y]) in features.iter_mut().zip(&TAP_PAIRS[BAND][1..]) {
            *feature = planes.load(simd, plane, cursor, [x, y])
                + planes.load(simd, plane, cursor, [-x, -y])
                - nearest_sum;
        }
        Self { nearest, features }
    }

    #[inline(always)]
    fn predict(&self, simd: S, weights: &[i32; FEATURE_COUNT]) -> i32x8<S> {
        let mut sum = i32x8::splat(simd, 1 << WEIGHT_BITS);
        for (&feature, &weight) in self.features.iter().zip(weights) {
            sum += feature * weight;
        }
        let [first, second] = self.nearest;
        first + ((second - first + (sum >> WEIGHT_BITS)) >> 1)
    }
}

/// Predicts `row` of `BAND`, and adds what `get_residual` returns for each vector. Its arguments
/// are the vector's first column, its prediction and the plane's previous contents.
///
/// The encoder and the decoder both reconstruct through this function.
#[inline(always)]
pub fn reconstruct_row<S: Simd, const BAND: usize>(
    simd: S,
    planes: &mut Planes,
    weights: &Weights,
    row: usize,
    mut get_residual: impl FnMut(usize, i32x8<S>, i32x8<S>) -> i32x8<S>,
) {
    let mut weights = weights.map(i32::from);
    if row == 0 {
        weights[CAUSAL_FEATURE] = 0;
    }
    for index in 0..planes.width.div_ceil(LANE_COUNT) {
        let column = index * LANE_COUNT;
        let cursor = Cursor::new(column, row);
        let prediction = Neighborhood::load::<BAND>(simd, planes, cursor).predict(simd, &weights);
        let previous = planes.load(simd, BAND + 1, cursor, [0, 0]);
        planes.store(BAND + 1, cursor, prediction + get_residual(column, prediction, previous));
    }
}
