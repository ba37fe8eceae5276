//! The reversible lifting step between 2x2 quads and their Haar coefficients.

use fearless_simd::prelude::*;

use crate::vector::SampleVector;

/// A group's part of one row of the finer level: two samples for each lane of `V`.
pub type RowSegment<S, V> = [<V as SimdBase<S>>::Array; 2];

/// A group of 2x2 quads: `[row][column]`, with one quad in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Quads<V>(pub [[V; 2]; 2]);

/// A group of quads after the forward step.
#[derive(Clone, Copy, Debug)]
pub struct Coefficients<V> {
    /// Rounded down horizontally and up vertically, so that the two biases cancel.
    pub mean: V,
    /// Horizontal, vertical and diagonal. For `a b` over `c d` they are, up to rounding,
    /// `(a - b + c - d) / 2`, `(a + b - c - d) / 2` and `a - b - c + d`.
    pub details: [V; 3],
}

impl<S: Simd, V: ExtractToken<S = S> + SampleVector<S>> Quads<V> {
    /// Reads a top and a bottom row.
    #[inline(always)]
    pub fn load(simd: S, [top, bottom]: [&RowSegment<S, V>; 2]) -> Self {
        Self([load_row(simd, top), load_row(simd, bottom)])
    }

    /// Writes a top and a bottom row.
    #[inline(always)]
    pub fn store(self, rows: [&mut RowSegment<S, V>; 2]) {
        for ([left, right], row) in self.0.into_iter().zip(rows) {
            let (first, second) = left.interleave(right);
            *row = [*first, *second];
        }
    }

    /// The forward step.
    #[inline(always)]
    pub fn forward(self) -> Coefficients<V> {
        let [[a, b], [c, d]] = self.0;
        let top_difference = a - b;
        let bottom_difference = c - d;
        let top_mean = b + (top_difference >> 1);
        let bottom_mean = d + (bottom_difference >> 1);
        let vertical = top_mean - bottom_mean;
        let diagonal = top_difference - bottom_difference;
        Coefficients {
            mean: top_mean - (vertical >> 1),
            details: [top_difference - (diagonal >> 1), vertical, diagonal],
        }
    }
}

impl<S: Simd, V: ExtractToken<S = S> + SampleVector<S>> Coefficients<V> {
    /// The exact inverse of [`Quads::forward`].
    #[inline(always)]
    pub fn inverse(self) -> Quads<V> {
        let [horizontal, vertical, diagonal] = self.details;
        let top_mean = self.mean + (vertical >> 1);
        let top_difference = horizontal + (diagonal >> 1);
        let bottom_mean = top_mean - vertical;
        let bottom_difference = top_difference - diagonal;
        let b = top_mean - (top_difference >> 1);
        let d = bottom_mean - (bottom_difference >> 1);
        Quads([[b + top_difference, b], [d + bottom_difference, d]])
    }
}

#[inline(always)]
fn load_row<S: Simd, V: SampleVector<S>>(simd: S, [first, second]: &RowSegment<S, V>) -> [V; 2] {
    V::load_array_ref(simd, first).deinterleave(V::load_array_ref(simd, second)).into()
}
