//! Decoding of several dense blocks at once, one in each SIMD lane.
//!
//! The transform's sums are integers below 2²⁴, so `f32` holds them exactly in any order of
//! evaluation, with or without fused multiply-add.

use fearless_simd::{prelude::*, u8x16, u32x4};

use super::header::{
    BlockBits, CONSTANT_BIT_OFFSET, FIRST_PROFILE_CODE, STEP_BIT_OFFSET, xor_mask,
};
use super::lanes::{FieldReader, inverse_transform, transpose_to_blocks, transpose_to_lanes};
use super::scale::FixedPointScale;
use super::step::Step;
use super::tables::{FormatTables, PackedWidths, pack_widths};
use crate::format::{Block, HOLE};
use crate::kernel::{MAX_BATCH_LEN, batch_len};
use crate::sea::Sea;

const CACHE_LINE_BYTES: usize = 64;

/// One value for each block of a batch.
type PerBlock<T> = [T; MAX_BATCH_LEN];

/// A batch of blocks, each normalized to the layout of a plain block.
#[derive(Default)]
#[repr(C, align(64))]
pub(crate) struct Batch {
    /// The in-place transform's values, indexed by row and column.
    grid: [[PerBlock<f32>; 8]; 8],
    /// Each block without its XOR mask and prefix, followed by its [`PackedWidths`].
    words: PerBlock<[[u32; 4]; 3]>,
    /// The fields of each block's [`FixedPointScale`].
    centers: PerBlock<i32>,
    shifts: PerBlock<i32>,
    units: PerBlock<f32>,
    /// Each block's [`Sea::band`].
    bands: PerBlock<i32>,
    hole_masks: PerBlock<u64>,
}

impl Batch {
    /// Parses the headers of `blocks`, which have `N` samples each.
    #[inline(always)]
    pub fn load<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        blocks: &[Block],
        scale: FixedPointScale,
        sea: Sea,
    ) {
        let tables = FormatTables::for_sample_count(N);
        let len = batch_len::<S>();
        self.centers[..len].fill(scale.center);
        self.shifts[..len].fill(scale.shift.into());
        self.units[..len].fill(scale.unit());
        self.bands[..len].fill(sea.band().cast_signed());
        self.hole_masks[..len].fill(0);
        let plain_mask = u8x16::load_array(simd, xor_mask(FIRST_PROFILE_CODE).to_le_bytes());
        for (block, lane) in blocks.iter().zip(0..len) {
            let bits = BlockBits::new(block);
            match bits.code().checked_sub(FIRST_PROFILE_CODE) {
                Some(profile) if bits.step() != Step::CONSTANT => {
                    let words: u32x4<S> =
                        (u8x16::load_array_ref(simd, block) ^ plain_mask).bitcast();
                    let widths = tables.field_widths(simd, profile.into(), bits.step()).to_array();
                    self.set_lane(lane, words.to_array(), widths);
                }
                _ => self.load_extended(tables, lane, block, scale, sea),
            }
        }
    }

    #[inline(never)]
    fn load_extended(
        &mut self,
        tables: &FormatTables,
        lane: usize,
        block: &Block,
        scale: FixedPointScale,
        sea: Sea,
    ) {
        let bits = BlockBits::new(block);
        if bits.step() == Step::CONSTANT {
            self.words[lane][0] = to_words(bits.without_prefix(0));
            self.hole_masks[lane] = bits.constant_hole_mask(tables);
            return;
        }
        let extension = bits.read_extension(tables, scale, sea);
        let widths = pack_widths(&extension.field_offsets, tables.sample_count());
        self.set_lane(lane, to_words(bits.without_prefix(extension.field_offsets[0])), widths);
        self.centers[lane] = extension.scale.center;
        self.shifts[lane] = extension.scale.shift.into();
        self.units[lane] = extension.scale.unit();
        self.bands[lane] = extension.sea.band().cast_signed();
        self.hole_masks[lane] = extension.hole_mask;
    }

    #[inline(always)]
    fn set_lane(&mut self, lane: usize, words: [u32; 4], widths: PackedWidths) {
        let halves = widths.as_chunks().0;
        self.words[lane] = [words, halves[0], halves[1]];
    }

    /// Decodes the blocks side by side into `out`, whose rows are `pitch` samples apart.
    #[inline(always)]
    pub fn decode<S: Simd, const W: usize, const H: usize, const N: usize>(
        &mut self,
        simd: S,
        sea: Sea,
        out: &mut [f32],
        pitch: usize,
    ) {
        let len = batch_len::<S>();
        let words = transpose_to_lanes(simd, &self.words, 0);
        let mut widths = [transpose_to_lanes(simd, &self.words, 1); 2];
        if N > 32 {
            widths[1] = transpose_to_lanes(simd, &self.words, 2);
        }
        let gain_shift = const { FormatTables::for_sample_count(N).gain_shift as i32 };
        let scale = self.compute_output_scale(simd, words, gain_shift);

        let mut reader = FieldReader::<S>::new(words);
        let refill_mask = const { FormatTables::for_sample_count(N).refill_mask };
        // Several short passes through L1 are faster than one long pass that spills registers.
        for (j, row) in self.grid[..H].iter_mut().enumerate() {
            let widths = widths.as_flattened()[j * W / 8] >> (j * W % 8 * 4) as u32;
            store_vectors::<S, W>(reader.read_row(widths, refill_mask >> (j * W)), row);
            // Without this prefetch, the next batch's stores stall for a fifth of its time.
            let next_row = out.as_ptr().wrapping_add(j * pitch + W * len);
            for offset in (0..W * len).step_by(CACHE_LINE_BYTES / size_of::<f32>()) {
                branches::prefetch_read_data::<_, 0>(next_row.wrapping_add(offset));
            }
        }
        for row in &mut self.grid[..H] {
            store_vectors::<S, W>(inverse_transform::<S, W>(load_vectors(simd, &*row)), row);
        }
        for x in 0..W {
            let column = load_vectors(simd, self.grid.iter().map(|row| &row[x]));
            let sums = inverse_transform::<S, H>(column);
            store_vectors::<S, H>(sums, self.grid.iter_mut().map(|row| &mut row[x]));
        }
        if sea.is_present() {
            let level = S::f32s::splat(simd, sea.level());
            self.write_rows::<S, W, H>(
                simd,
                out,
                pitch,
                #[inline(always)]
                |sums| scale.apply_with_sea(sums, level),
            );
        } else {
            self.write_rows::<S, W, H>(
                simd,
                out,
                pitch,
                #[inline(always)]
                |sums| scale.apply(sums),
            );
        }
        if self.hole_masks[..len].iter().fold(0, |any, mask| any | mask) != 0 {
            for (lane, mut mask) in self.hole_masks[..len].iter().copied().enumerate() {
                while mask != 0 {
                    let k = mask.trailing_zeros() as usize;
                    out[k / W * pitch + lane * W + k % W] = HOLE;
                    mask &= mask - 1;
                }
            }
        }
    }

    #[inline(always)]
    fn write_rows<S: Simd, const W: usize, const H: usize>(
        &self,
        simd: S,
        out: &mut [f32],
        pitch: usize,
        to_heights: impl Fn(S::f32s) -> S::f32s,
    ) {
        let len = batch_len::<S>();
        for (y, row) in self.grid[..H].iter().enumerate() {
            let mut columns = load_vectors(simd, row);
            for column in &mut columns {
                *column = to_heights(*column);
            }
            let targets = out[y * pitch..][..W * len].chunks_exact_mut(len);
            for (heights, target) in transpose_to_blocks::<S, W>(columns).iter().zip(targets) {
                heights.store_slice(target);
            }
        }
    }

    /// For `octave < gain_shift`, the specification shifts right twice. This merges both shifts, and
    /// adds the mean's whole units after the shift, as they would overflow before it.
    #[inline(always)]
    fn compute_output_scale<S: Simd>(
        &self,
        simd: S,
        [.., word_2, word_3]: [S::u32s; 4],
        gain_shift: i32,
    ) -> OutputScale<S> {
        let len = batch_len::<S>();
        let zero = S::i32s::splat(simd, 0);
        let one = S::i32s::splat(simd, 1);
        let step = (word_3 >> (STEP_BIT_OFFSET - 96)).cast_signed() & 63;
        // `step / 3`, exact for steps up to 63.
        let octave = ((step * 43) >> 7) & 31;
        let mean_bits = (word_3 << (96 - CONSTANT_BIT_OFFSET)
            | word_2 >> (CONSTANT_BIT_OFFSET - 64))
            .cast_signed();
        let shift = S::i32s::from_slice(simd, &self.shifts[..len]) & 31;
        let biased_mean = (mean_bits >> (octave + 8) << (octave + 4)) + (one << shift >> 1);
        let extra_shift = (zero + gain_shift - octave).max(zero);
        let whole_units = extra_shift.simd_gt(0).select(biased_mean >> shift, zero);
        let multiplier = (step - octave * 3 + 3) << (octave + extra_shift - gain_shift);
        let band = S::i32s::from_slice(simd, &self.bands[..len]);
        // A constant block decodes as one unit, with its height as the unit.
        let is_constant = step.simd_eq(i32::from(Step::CONSTANT.0));
        OutputScale {
            multiplier: is_constant.select(zero, multiplier),
            bias: is_constant.select(zero, (biased_mean - (whole_units << shift)) << extra_shift),
            dead_zone: is_constant.select(zero, band << (octave + extra_shift + 4)),
            shift: shift + extra_shift,
            base: is_constant
                .select(one, S::i32s::from_slice(simd, &self.centers[..len]) + whole_units),
            unit: is_constant.select(
                S::f32s::from_bits(mean_bits.cast_unsigned()),
                S::f32s::from_slice(simd, &self.units[..len]),
            ),
        }
    }
}

/// Each lane's mapping from the inverse transform's sums to heights.
struct OutputScale<S: Simd> {
    multiplier: S::i32s,
    bias: S::i32s,
    dead_zone: S::i32s,
    shift: S::i32s,
    base: S::i32s,
    unit: S::f32s,
}

impl<S: Simd> OutputScale<S> {
    #[inline(always)]
    fn apply(&self, sums: S::f32s) -> S::f32s {
        self.to_heights(self.to_fixed_point(sums))
    }

    #[inline(always)]
    fn apply_with_sea(&self, sums: S::f32s, level: S::f32s) -> S::f32s {
        let totals = self.to_fixed_point(sums);
        let heights = self.to_heights(totals);
        if !heights.simd_lt(level).any_true() {
            return heights;
        }
        let raised = self.to_heights(totals + self.dead_zone).min(level);
        // Unlike `max`, a select preserves a constant block's NaN or -0.
        heights.simd_lt(raised).select(raised, heights)
    }

    #[inline(always)]
    fn to_fixed_point(&self, sums: S::f32s) -> S::i32s {
        sums.to_int::<S::i32s>() * self.multiplier + self.bias
    }

    #[inline(always)]
    fn to_heights(&self, totals: S::i32s) -> S::f32s {
        ((totals >> (self.shift & 31)) + self.base).to_float::<S::f32s>() * self.unit
    }
}

#[inline(always)]
fn load_vectors<'a, S: Simd, const LEN: usize>(
    simd: S,
    sources: impl IntoIterator<Item = &'a PerBlock<f32>>,
) -> [S::f32s; LEN] {
    let mut vectors = [S::f32s::splat(simd, 0.0); LEN];
    for (vector, source) in vectors.iter_mut().zip(sources) {
        *vector = S::f32s::from_slice(simd, &source[..batch_len::<S>()]);
    }
    vectors
}

#[inline(always)]
fn store_vectors<'a, S: Simd, const LEN: usize>(
    vectors: [S::f32s; LEN],
    targets: impl IntoIterator<Item = &'a mut PerBlock<f32>>,
) {
    for (vector, target) in vectors.iter().zip(targets) {
        vector.store_slice(&mut target[..batch_len::<S>()]);
    }
}

fn to_words(block: Block) -> [u32; 4] {
    std::array::from_fn(|index| u32::from_le_bytes(block.as_chunks().0[index]))
}
