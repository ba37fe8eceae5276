//! SIMD accumulation of error statistics, row by row.

use fearless_simd::{dispatch, f64x4, mask64x4, prelude::*};

use super::ErrorStats;
use crate::SimdLevel;
use crate::grid::SampleGrid;

/// The lane count on every instruction set, which fixes the order of summation.
const LANES: usize = 4;

#[derive(Default)]
pub(super) struct ErrorAccumulator {
    hole_count: u64,
    mismatched_hole_count: u64,
    max_beside_holes: f64,
    height_errors: Moments,
    slope_errors: Moments,
    counts_under: [[f64; LANES]; 4],
    count_over: [f64; LANES],
    /// The signed errors of the current row, padded to whole vectors plus one sample. Holes and
    /// padding are NaN.
    row: Vec<f64>,
    previous_row: Vec<f64>,
    previous_row_has_holes: bool,
}

impl ErrorAccumulator {
    pub fn new(width: u32) -> Self {
        let row = vec![f64::NAN; (width as usize).next_multiple_of(LANES) + 1];
        Self { previous_row: row.clone(), row, ..Self::default() }
    }

    /// Compares all of `actual` with the rows of `reference` that start at `first_row`.
    pub fn add_rows(
        &mut self,
        simd: SimdLevel,
        reference: SampleGrid<'_>,
        first_row: u32,
        actual: SampleGrid<'_>,
    ) {
        dispatch!(simd, simd => for y in 0..actual.extent.height {
            std::mem::swap(&mut self.row, &mut self.previous_row);
            let mut holes_in_either = 0u32;
            let mut holes_in_both = 0u32;
            let pairs = reference.raw_row(first_row + y).iter().zip(actual.raw_row(y));
            for (error, (&expected, &found)) in self.row.iter_mut().zip(pairs) {
                let expected = reference.normalize_hole(expected);
                let found = actual.normalize_hole(found);
                holes_in_either += u32::from(expected.is_nan() | found.is_nan());
                holes_in_both += u32::from(expected.is_nan() & found.is_nan());
                *error = f64::from(found) - f64::from(expected);
            }
            self.hole_count += u64::from(holes_in_both);
            self.mismatched_hole_count += u64::from(holes_in_either - holes_in_both);
            self.accumulate_row(simd);
            let has_holes = holes_in_either > 0;
            if std::mem::replace(&mut self.previous_row_has_holes, has_holes) || has_holes {
                self.update_max_beside_holes(actual.extent.width as usize, first_row + y > 0);
            }
        });
    }

    #[inline(always)]
    fn accumulate_row<S: Simd>(&mut self, simd: S) {
        // Local copies stay in registers.
        let Self { mut height_errors, mut slope_errors, mut counts_under, mut count_over, .. } =
            *self;
        let [row, right, above] =
            [&self.row[..], &self.row[1..], &self.previous_row].map(|errors| errors.as_chunks().0);
        for ((errors, right), above) in row.iter().zip(right).zip(above) {
            let errors = f64x4::load_array_ref(simd, errors);
            height_errors.add(errors.abs());
            slope_errors.add((errors - f64x4::load_array_ref(simd, right)).abs());
            slope_errors.add((errors - f64x4::load_array_ref(simd, above)).abs());
            for (counts, threshold) in counts_under.iter_mut().zip(ErrorStats::FINE_BOUNDS) {
                increment_where(counts, errors.abs().simd_lt(threshold));
            }
            increment_where(&mut count_over, errors.abs().simd_gt(ErrorStats::COARSE_BOUND));
        }
        self.height_errors = height_errors;
        self.slope_errors = slope_errors;
        self.counts_under = counts_under;
        self.count_over = count_over;
    }

    fn update_max_beside_holes(&mut self, width: usize, has_previous_row: bool) {
        let row = &self.row[..width];
        let above = &self.previous_row[..if has_previous_row { width } else { 0 }];
        for (holes, errors) in [(row, row), (row, above), (above, row)] {
            for x in (0..holes.len().min(errors.len())).filter(|&x| holes[x].is_nan()) {
                for error in &errors[x.saturating_sub(1)..width.min(x + 2)] {
                    self.max_beside_holes = self.max_beside_holes.max(error.abs());
                }
            }
        }
    }

    pub fn finish(self) -> ErrorStats {
        let Self { height_errors, slope_errors, .. } = self;
        ErrorStats {
            samples: height_errors.count.iter().sum::<f64>() as u64,
            holes: self.hole_count,
            mismatched_holes: self.mismatched_hole_count,
            max: height_errors.max(),
            mean: height_errors.divide_by_count(height_errors.sum),
            rms: height_errors.rms(),
            slope_max: slope_errors.max(),
            slope_rms: slope_errors.rms(),
            max_beside_holes: self.max_beside_holes,
            shares_under: self.counts_under.map(|counts| height_errors.divide_by_count(counts)),
            share_over: height_errors.divide_by_count(self.count_over),
        }
    }
}

/// Per-lane moments of absolute errors. NaNs are not counted.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: [f64; LANES],
    max: [f64; LANES],
    sum: [f64; LANES],
    sum_of_squares: [f64; LANES],
}

impl Moments {
    #[inline(always)]
    fn add<S: Simd>(&mut self, errors: f64x4<S>) {
        let simd = errors.simd;
        let is_number = errors.simd_ge(0.0);
        let errors = is_number.select(errors, f64x4::splat(simd, 0.0));
        increment_where(&mut self.count, is_number);
        self.max = f64x4::load_array(simd, self.max).max(errors).to_array();
        self.sum = (f64x4::load_array(simd, self.sum) + errors).to_array();
        self.sum_of_squares =
            (f64x4::load_array(simd, self.sum_of_squares) + errors * errors).to_array();
    }

    fn max(&self) -> f64 {
        self.max.into_iter().fold(0.0, f64::max)
    }

    fn rms(&self) -> f64 {
        self.divide_by_count(self.sum_of_squares).sqrt()
    }

    fn divide_by_count(&self, lanes: [f64; LANES]) -> f64 {
        lanes.iter().sum::<f64>() / self.count.iter().sum::<f64>().max(1.0)
    }
}

#[inline(always)]
fn increment_where<S: Simd>(counts: &mut [f64; LANES], mask: mask64x4<S>) {
    let simd = mask.token();
    let ones = mask.select(f64x4::splat(simd, 1.0), f64x4::splat(simd, 0.0));
    *counts = (f64x4::load_array(simd, *counts) + ones).to_array();
}
