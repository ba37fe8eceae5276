//! The forward transform, from heights to coefficients.
//!
//! The encoder uses no fused multiply-add and fixes the order of every sum, so that every CPU
//! writes the same bytes.

use fearless_simd::{dispatch, f32x8, prelude::*};

use super::tables::SearchTables;
use crate::SimdLevel;
use crate::dense::{FixedPointScale, FormatTables, Step, basis_value};
use crate::encode::pow2::exp2;
use crate::format::MAX_BLOCK_SAMPLES;

/// The largest distance of a sample from the scale's center: three quarters of the span. The rest
/// is margin for its error, as decoded heights are exact only up to a whole span.
const MAX_DISTANCE: f32 = (3 << 26) as f32;

/// A block's unquantized coefficients, in the decoder's fixed-point units.
#[repr(C, align(32))]
pub(super) struct Spectrum {
    /// The DC coefficient is 0, as `mean` replaces it.
    pub coefficients: [f32; MAX_BLOCK_SAMPLES],
    mean: f64,
}

impl Default for Spectrum {
    fn default() -> Self {
        Self { coefficients: [0.0; _], mean: 0.0 }
    }
}

impl Spectrum {
    /// Overwrites `self` with the transform of `heights`. Returns `false` if a height is NaN or lies
    /// outside `scale`.
    #[inline(always)]
    pub fn transform(
        &mut self,
        simd: SimdLevel,
        tables: &FormatTables,
        heights: &[f32; MAX_BLOCK_SAMPLES],
        scale: FixedPointScale,
    ) -> bool {
        match tables.sample_count() {
            16 => dispatch!(simd, simd => self.transform_kernel::<_, 16>(simd, heights, scale)),
            32 => dispatch!(simd, simd => self.transform_kernel::<_, 32>(simd, heights, scale)),
            _ => dispatch!(simd, simd => self.transform_kernel::<_, 64>(simd, heights, scale)),
        }
    }

    /// Subtracts `heights[0]` first, which preserves the precision of small differences.
    #[inline(always)]
    fn transform_kernel<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        heights: &[f32; MAX_BLOCK_SAMPLES],
        scale: FixedPointScale,
    ) -> bool {
        let width = const { FormatTables::for_sample_count(N).width };
        let height = const { FormatTables::for_sample_count(N).height };
        let basis = &FormatTables::for_sample_count(N).basis;
        let inverse_norms = &SearchTables::for_sample_count(N).inverse_norms;
        let gain = exp2(-scale.sum_unit_log2());
        let origin =
            f64::from(heights[0]) * gain - f64::from(scale.center) * exp2(scale.shift.into());
        // -0 is the additive identity, so the compiler can drop each sum's first addition.
        let zero = f32x8::splat(simd, -0.0);
        let mut scaled = [0.0; N];
        let mut is_in_range = zero.simd_eq(zero);
        for (scaled, values) in scaled.as_chunks_mut().0.iter_mut().zip(heights.as_chunks().0) {
            let values = (f32x8::load_array_ref(simd, values) - heights[0]) * gain as f32;
            is_in_range &= (values + origin as f32).abs().simd_lt(MAX_DISTANCE);
            values.store_array(scaled);
        }
        // Forces broadcasts from memory, which are cheaper than the shuffles that replace them.
        let scaled = std::hint::black_box(&scaled);
        let mut rows = [zero; 8];
        for x in 0..width {
            let horizontal = f32x8::load_array_ref(simd, &basis.horizontal[x]);
            for (y, row) in rows[..height].iter_mut().enumerate() {
                *row += horizontal * scaled[y * width + x];
            }
        }
        for (vector, out) in self.coefficients[..N].as_chunks_mut().0.iter_mut().enumerate() {
            let mut sums = [zero; 2];
            for (y, &row) in rows[..height].iter().enumerate() {
                sums[y % 2] += row * f32x8::load_array_ref(simd, &basis.vertical[y][vector]);
            }
            let sums = sums[0] + sums[1];
            if vector == 0 {
                let dc_gain = basis_value(width, 0, 0) * basis_value(height, 0, 0);
                self.mean = origin + f64::from(sums[0] * (1.0 / (dc_gain * N as f32)));
            }
            (sums * f32x8::from_slice(simd, &inverse_norms[8 * vector..][..8])).store_array(out);
        }
        is_in_range.all_true()
    }

    /// The value of the mean's field in a block with `step`.
    #[inline(always)]
    pub fn quantize_mean(&self, step: Step) -> i64 {
        (self.mean as i64).saturating_add(8 << step.octave()) >> step.mean_shift()
    }

    /// The quantization error of the mean in a block with `step`.
    #[inline(always)]
    pub fn mean_error(&self, step: Step) -> f32 {
        ((self.quantize_mean(step) << step.mean_shift()) as f64 - self.mean) as f32
    }
}
