//! The search for a block's quantizer step and profile.
//!
//! In the log domain, the finest step that a field allows is its coefficient minus its range. At a
//! given step, a coefficient's distortion depends only on its magnitude and its field's width. The
//! distortions at all 16 widths form one vector, so one byte shuffle scores 32 profiles at once.

use fearless_simd::{dispatch, f32x8, i32x8, prelude::*, u8x16, u8x32, u32x8};

use super::ranking::{
    EXCLUDED, ProfileMask, Ranking, compute_extended_ranges, compute_extended_widths,
};
use super::tables::{
    DISTORTION_ROW_LEN, DISTORTION_TABLE_LEN, DISTORTIONS, FIRST_MAGNITUDE_BITS, SearchTables,
};
use super::transform::Spectrum;
use crate::SimdLevel;
use crate::dense::header::compute_field_offsets;
use crate::dense::{FieldOffsets, FormatTables, Step, pack_widths};
use crate::encode::options::Effort;
use crate::format::MAX_BLOCK_SAMPLES;
use crate::kernel::unpack_nibbles;

/// A block's quantized coefficients.
#[repr(C, align(32))]
pub(super) struct Quantization {
    /// The index of each coefficient's reconstruction level, from the lowest.
    pub fields: [u32; MAX_BLOCK_SAMPLES],
    pub field_offsets: FieldOffsets,
    pub step: Step,
    pub profile: usize,
}

impl Default for Quantization {
    fn default() -> Self {
        Self { fields: [0; _], field_offsets: [0; _], step: Step(0), profile: 0 }
    }
}

impl Quantization {
    /// Whether `mean` fits in the mean's field at this step.
    pub fn can_hold_mean(&self, mean: i64) -> bool {
        let limit = 1 << (23 - self.step.octave());
        (-limit..limit).contains(&mean)
    }
}

pub(super) struct Search<'a> {
    pub tables: &'static FormatTables,
    pub spectrum: &'a Spectrum,
    pub prefix_len: u32,
    pub excluded: &'a ProfileMask,
}

/// Calls a method of the [`Kernel`] for the instruction set and the search's format.
macro_rules! call_kernel {
    ($search:expr, $simd:expr, $($call:tt)*) => {
        match $search.tables.sample_count() {
            16 => dispatch!($simd, simd => Kernel::<_, 16> { simd, search: $search }.$($call)*),
            32 => dispatch!($simd, simd => Kernel::<_, 32> { simd, search: $search }.$($call)*),
            _ => dispatch!($simd, simd => Kernel::<_, 64> { simd, search: $search }.$($call)*),
        }
    };
}

impl Search<'_> {
    /// Quantizes with the best step and profile.
    #[inline(always)]
    pub fn run(&self, simd: SimdLevel, effort: Effort, out: &mut Quantization) {
        call_kernel!(self, simd, run(effort, out));
    }

    /// Quantizes with `step` and the best profile for it.
    pub fn run_at_step(&self, simd: SimdLevel, step: Step, out: &mut Quantization) {
        call_kernel!(self, simd, run_at_step(step, out));
    }
}

/// The search, monomorphized for one instruction set and for blocks of `N` samples.
#[derive(Clone, Copy)]
struct Kernel<'a, S, const N: usize> {
    simd: S,
    search: &'a Search<'a>,
}

impl<S: Simd, const N: usize> Kernel<'_, S, N> {
    #[inline(always)]
    fn run(self, effort: Effort, out: &mut Quantization) {
        let mut best = if effort == Effort::Fast && self.search.prefix_len == 0 {
            self.find_finest_fit::<1>()
        } else {
            self.find_finest_fit::<4>()
        };
        let Step(fit) = best.0;
        // Bit `n` of a step mask selects `Step(n)`.
        let (nearby_steps, extra_profile_count) = match effort {
            Effort::Fast => (0, 0),
            Effort::Normal => (((if N == 16 { 0b1111u128 } else { 0b111 }) << fit >> 2) as u64, 0),
            Effort::Best => ((0b111111111u128 << fit >> 5) as u64, 3),
        };
        let mut steps = (nearby_steps | self.find_lossless_steps(fit)) & !(1 << Step::CONSTANT.0);
        let mut best_error = if steps == 0 { 0.0 } else { self.quantize(best, &mut out.fields) };
        while steps != 0 {
            let step = Step(steps.trailing_zeros() as u8);
            steps &= steps - 1;
            let mut ranking = self.estimate_distortion(step);
            for _ in 0..=extra_profile_count {
                let (score, profile) = ranking.argmin();
                if score == EXCLUDED {
                    break;
                }
                let error = self.quantize((step, profile), &mut out.fields);
                if error < best_error {
                    best_error = error;
                    best = (step, profile);
                }
                if extra_profile_count > 0 {
                    ranking.exclude_profile(self.simd, profile);
                }
            }
        }
        self.write_quantization(best, out);
    }

    #[inline(always)]
    fn run_at_step(self, step: Step, out: &mut Quantization) {
        let profile = match self.estimate_distortion(step).argmin() {
            (EXCLUDED, _) => self.find_finest_fit::<4>().1,
            (_, profile) => profile,
        };
        self.write_quantization((step, profile), out);
    }

    #[inline(always)]
    fn write_quantization(self, choice: (Step, usize), out: &mut Quantization) {
        self.quantize(choice, &mut out.fields);
        (out.step, out.profile) = choice;
        let tables = FormatTables::for_sample_count(N);
        out.field_offsets =
            compute_field_offsets(tables, out.profile, out.step, self.search.prefix_len);
    }

    /// The finest step at which one of the first `32 * V` profiles clips no coefficient.
    #[inline(always)]
    fn find_finest_fit<const V: usize>(self) -> (Step, usize) {
        let inverse_size = 1.0 / self.step_size(Step(0));
        let mut log_magnitudes = [0; N];
        let mut peak = i32x8::splat(self.simd, 0);
        for (vector, out) in log_magnitudes.as_chunks_mut().0.iter_mut().enumerate() {
            // A float's bits are a piecewise-linear logarithm, as the step codes are.
            let bits =
                (self.load_coefficients(vector).abs() * inverse_size).bitcast::<i32x8<S>>() >> 2;
            let step_codes = ((bits * 3 + ((1 << 21) - 1)) >> 21) - 3 * 127;
            peak = peak.max(step_codes);
            step_codes.store_array(out);
        }
        // The field widths depend on the octave, so start from an estimate. A result in a lower
        // octave has fewer extra bits than were assumed, and needs another iteration.
        let estimate = peak.reduce_max() - if N == 16 { 25 } else { 19 };
        let mut assumed = Step(estimate.clamp(0, Step::COARSEST.0.into()) as u8);
        loop {
            let (min_step, profile) =
                self.compute_min_steps::<V>(&log_magnitudes, assumed).argmin();
            let step = Step(min_step.min(Step::COARSEST.0));
            if step.octave() >= assumed.octave() {
                return (step, profile);
            }
            assumed = step;
        }
    }

    /// Each profile's finest step that clips no coefficient, with the field widths of `assumed`.
    #[inline(always)]
    fn compute_min_steps<const V: usize>(
        self,
        log_magnitudes: &[i32; N],
        assumed: Step,
    ) -> Ranking<S, V> {
        let Self { simd, search } = self;
        let tables = SearchTables::for_sample_count(N);
        let extended =
            (search.prefix_len > 0).then(|| compute_extended_ranges(N, assumed, search.prefix_len));
        let (field_ranges, extra_bits) = match &extended {
            Some(ranges) => (&**ranges, &[0; _]),
            None => (&tables.field_ranges, &tables.extra_bits[assumed.octave() as usize]),
        };
        let mut magnitudes = [0; N];
        for (vector, out) in magnitudes.as_chunks_mut().0.iter_mut().enumerate() {
            let extra_bits = u32x8::from_slice(simd, &extra_bits[8 * vector..][..8]).cast_signed();
            let magnitude =
                i32x8::from_slice(simd, &log_magnitudes[8 * vector..][..8]) + 3 - extra_bits * 3;
            // Replicated into every byte, as broadcasting a word is cheaper than a byte.
            (magnitude.max(0).cast_unsigned() * 0x0101_0101).store_array(out);
        }
        // Four independent accumulator vectors hide the latency of `max`.
        let mut partials = [Ranking::<S, V>::new(simd, search.excluded); 4];
        let partials = &mut partials[..4 / V];
        for first in (0..N).step_by(partials.len()) {
            for (partial, k) in partials.iter_mut().zip(first..) {
                let magnitude: u8x32<S> = u32x8::splat(simd, magnitudes[k]).bitcast();
                for (steps, ranges) in partial.0.iter_mut().zip(field_ranges[k].as_chunks().0) {
                    *steps =
                        (*steps).max(magnitude.saturating_sub(u8x32::load_array_ref(simd, ranges)));
                }
            }
        }
        let mut min_steps = partials[0];
        for partial in &partials[1..] {
            min_steps
                .0
                .iter_mut()
                .zip(&partial.0)
                .for_each(|(steps, &other)| *steps = (*steps).max(other));
        }
        min_steps
    }

    /// The mask of steps near `fit` on whose reconstruction levels the low-order coefficients
    /// already lie, as in a decoded block. Finding that step again prevents generation loss.
    #[inline(always)]
    fn find_lossless_steps(self, fit: u8) -> u64 {
        let coefficients = &self.search.spectrum.coefficients;
        let first_step = fit.saturating_sub(1);
        let width = const { FormatTables::for_sample_count(N).width };
        let inverse_sizes = self.inverse_step_sizes(first_step);
        let mut max_errors = f32x8::splat(self.simd, 0.0);
        for k in [1, 2, width, width + 1, 2 * width] {
            let levels = inverse_sizes * coefficients[k].abs();
            max_errors = max_errors.max((levels - levels.floor() - 0.5).abs().min(levels));
        }
        let slope = inverse_sizes * coefficients[1].abs().max(coefficients[width].abs());
        (max_errors.simd_lt(0.06) & slope.simd_gt(0.4)).to_bitmask() << first_step
    }

    /// Each profile's approximate squared error at `step`, above that of ideal field widths.
    #[inline(always)]
    fn estimate_distortion(self, step: Step) -> Ranking<S, 4> {
        let Self { simd, search } = self;
        let tables = SearchTables::for_sample_count(N);
        let inverse_size = 1.0 / self.step_size(step);
        let extended =
            (search.prefix_len > 0).then(|| compute_extended_widths(N, step, search.prefix_len));
        let (field_widths, extra_bits) = match &extended {
            Some(widths) => (&**widths, &[0; _]),
            None => (&tables.field_widths, &tables.extra_bits[step.octave() as usize]),
        };
        let mut table_offsets = [0; N];
        for (vector, out) in table_offsets.as_chunks_mut().0.iter_mut().enumerate() {
            let bits = (self.load_coefficients(vector).abs() * inverse_size).bitcast::<i32x8<S>>();
            let row = ((bits >> 20) - FIRST_MAGNITUDE_BITS).max(0).min(255).cast_unsigned();
            let column = u32x8::from_slice(simd, &extra_bits[8 * vector..][..8]);
            (row * DISTORTION_ROW_LEN as u32 + column).store_array(out);
        }
        let mut totals = Ranking::new(simd, search.excluded);
        for k in 1..N {
            let by_width = &DISTORTIONS[table_offsets[k] as usize % DISTORTION_TABLE_LEN..][..16];
            let by_width = u8x32::block_splat(u8x16::from_slice(simd, by_width));
            for (total, widths) in totals.0.iter_mut().zip(field_widths[k].as_chunks().0) {
                let scores =
                    by_width.swizzle_dyn_within_blocks(u8x32::load_array_ref(simd, widths));
                *total = total.saturating_add(scores);
            }
        }
        totals
    }

    /// Writes the quantized coefficients to `fields`, and returns the block's sum of squared errors.
    #[inline(always)]
    fn quantize(
        self,
        (step, profile): (Step, usize),
        fields: &mut [u32; MAX_BLOCK_SAMPLES],
    ) -> f32 {
        let simd = self.simd;
        let step_size = self.step_size(step);
        let tables = FormatTables::for_sample_count(N);
        let widths = match self.search.prefix_len {
            0 => tables.field_widths(simd, profile, step).to_array(),
            prefix_len => pack_widths(&compute_field_offsets(tables, profile, step, prefix_len), N),
        };
        let mut errors = f32x8::splat(simd, 0.0);
        for (vector, out) in fields.as_chunks_mut().0.iter_mut().enumerate().take(N / 8) {
            // A mid-rise quantizer, with levels at odd halves. A 0-bit field has the single level 0.
            let level_count =
                ((unpack_nibbles(simd, widths[vector]) + 127) << 23).bitcast::<f32x8<S>>();
            let max_level = (level_count - 1.0) * 0.5;
            let exact = self.load_coefficients(vector) * (1.0 / step_size);
            let level = (exact.floor() + 0.5).min(max_level).max(-max_level);
            let norms = f32x8::from_slice(
                simd,
                &SearchTables::for_sample_count(N).norms[8 * vector..][..8],
            );
            errors += (exact - level) * (exact - level) * norms;
            (level + max_level).to_int::<i32x8<S>>().cast_unsigned().store_array(out);
        }
        let (low, high) = errors.split();
        let [a, b, c, d] = (low + high).to_array();
        let mean_error = self.search.spectrum.mean_error(step);
        ((a + b) + (c + d)) * step_size * step_size + mean_error * mean_error * N as f32
    }

    #[inline(always)]
    fn load_coefficients(self, vector: usize) -> f32x8<S> {
        f32x8::from_slice(self.simd, &self.search.spectrum.coefficients[8 * vector..][..8])
    }

    /// The distance between a coefficient's reconstruction levels.
    #[inline(always)]
    fn step_size(self, step: Step) -> f32 {
        let gain = const { 1 << FormatTables::for_sample_count(N).gain_shift };
        ((2 * step.mantissa()) << step.octave()) as f32 / gain as f32
    }

    /// The reciprocal sizes of the eight steps from `first_step`.
    #[inline(always)]
    fn inverse_step_sizes(self, first_step: u8) -> f32x8<S> {
        let octave_start = Step(first_step - first_step % 3);
        let ratios: [f32; 10] =
            const { [1.0, 0.75, 0.6, 0.5, 0.375, 0.3, 0.25, 0.1875, 0.15, 0.125] };
        f32x8::from_slice(self.simd, &ratios[usize::from(first_step % 3)..][..8])
            / self.step_size(octave_start)
    }
}
