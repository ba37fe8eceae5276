//! The fused kernel that takes one plane from a row of the coarser level to two finer rows:
//! prediction, the inverse Haar step, corrections and rounding.
//!
//! It prefetches what the next rows will read and write. Without that, a large level stalls on
//! memory for a sixth of its time.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use mipwave_coefficients::BLOCK_HEIGHT;
use mipwave_haar::rows::{Coefficients, Predictor, Quads, SampleVector};

use super::prefetch::PrefetchAddress;
use super::residuals::Tile;
use crate::format::SUBBAND_COUNT;
use crate::output::{Rounding, Unorm8Segment};
use crate::planes::{PlaneLayout, Planes};

/// The inputs for one plane of a pair of rows.
pub struct RowPair<'a, S: Simd, V: SampleVector<S>> {
    pub predictor: Predictor,
    pub parent: &'a Planes,
    pub parent_row: usize,
    pub plane: usize,
    pub residuals: &'a mut [Tile<S, V, SUBBAND_COUNT>],
    pub layout: PlaneLayout,
}

/// The 8-bit output for one plane of a pair of rows.
pub struct OutputRowPair<'a, S: Simd, V: SampleVector<S>> {
    pub corrections: Option<&'a mut [Tile<S, V, 1>]>,
    pub rounding: Rounding,
    /// The top and the bottom line.
    pub lines: [&'a mut [Unorm8Segment<S, V>]; 2],
    /// Where the lines will be interleaved as RGBA8.
    pub destination: PrefetchAddress,
}

impl<S: Simd, V: SampleVector<S>> RowPair<'_, S, V> {
    /// Writes the pair to whichever is given: two padded lines of `samples`, and `output`.
    #[inline(always)]
    pub fn inverse_transform(
        self,
        simd: S,
        samples: Option<[&mut [i16]; 2]>,
        output: Option<OutputRowPair<S, V>>,
    ) {
        match (samples, output) {
            // This is the usual case for mip 0, so it gets a specialized copy of the loop.
            (None, Some(output @ OutputRowPair { corrections: None, .. })) => {
                self.run_kernel(simd, None, Some(OutputRowPair { corrections: None, ..output }));
            }
            (samples, output) => self.run_kernel(simd, samples, output),
        }
    }

    #[inline(always)]
    fn run_kernel(
        self,
        simd: S,
        samples: Option<[&mut [i16]; 2]>,
        mut output: Option<OutputRowPair<S, V>>,
    ) {
        let Self { predictor, parent, parent_row, plane, residuals, layout } = self;
        let group_count = layout.group_count(V::LEN);
        let vector_bytes = size_of::<V::Array>();
        let parent_rows = parent.parent_rows(parent_row, plane);
        let next_parent_row = PrefetchAddress::new(parent_rows.0[2], parent.layout.row_bytes());
        let mut samples = samples.map(
            #[inline(always)]
            |[top, bottom]| {
                [layout.split_segments::<S, V>(top), layout.split_segments::<S, V>(bottom)]
            },
        );
        // Slicing here removes the bounds checks from the loop.
        if let Some(OutputRowPair { lines, .. }) = &mut output {
            lines.iter_mut().for_each(|line| *line = &mut std::mem::take(line)[..group_count]);
        }
        let offset = output.as_ref().map_or(0, |output| output.rounding.offset);

        predictor.predict_row(
            simd,
            parent_rows,
            group_count,
            #[inline(always)]
            |group, mut coefficients: Coefficients<V>| {
                next_parent_row.prefetch_chunk(group, vector_bytes);
                let residuals =
                    &mut residuals[group * layout.plane_count + plane][parent_row % BLOCK_HEIGHT];
                for (coefficient, residual) in coefficients.details.iter_mut().zip(residuals) {
                    *coefficient -= take_residual::<S, V>(simd, residual);
                }
                // Adding the rounding offset to the mean adds it to all four samples.
                coefficients.mean += offset;
                let mut quads = coefficients.inverse();

                if let Some([top, bottom]) = &mut samples {
                    PrefetchAddress::new(top, 2 * layout.row_bytes())
                        .prefetch_chunk(group, 2 * vector_bytes);
                    PrefetchAddress::new(bottom, 2 * layout.row_bytes())
                        .prefetch_chunk(group, 2 * vector_bytes);
                    let [[a, b], [c, d]] = quads.0;
                    Quads([[a - offset, b - offset], [c - offset, d - offset]])
                        .store([&mut top[group], &mut bottom[group]]);
                }
                if let Some(OutputRowPair {
                    corrections,
                    rounding,
                    lines: [top, bottom],
                    destination,
                }) = &mut output
                {
                    if let Some(tiles) = corrections {
                        let first = 2 * group * layout.plane_count + plane;
                        apply_corrections(
                            simd,
                            &mut quads,
                            &mut tiles[first..=first + layout.plane_count],
                        );
                    }
                    destination.prefetch_chunk(group, 4 * vector_bytes);
                    [top[group], bottom[group]] = rounding.round_to_u8(quads);
                }
            },
        );
    }
}

/// The first and the last of `tiles` hold the left and the right half of the group's corrections.
#[inline(always)]
fn apply_corrections<S: Simd, V: SampleVector<S>>(
    simd: S,
    quads: &mut Quads<V>,
    tiles: &mut [Tile<S, V, 1>],
) {
    let [first, .., second] = tiles else { return };
    for (([left, right], [first]), [second]) in quads.0.iter_mut().zip(first).zip(second) {
        let (even, odd) =
            take_residual::<S, V>(simd, first).deinterleave(take_residual::<S, V>(simd, second));
        *left -= even;
        *right -= odd;
    }
}

/// Loads `residual` and leaves 0 in its place.
#[inline(always)]
fn take_residual<S: Simd, V: SampleVector<S>>(simd: S, residual: &mut V::Array) -> V {
    std::mem::replace(residual, Zeroable::zeroed()).simd_into(simd)
}
