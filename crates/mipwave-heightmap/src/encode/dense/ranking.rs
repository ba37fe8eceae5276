//! A byte score for each profile, held in SIMD registers, and the field tables that scores use.

use fearless_simd::{prelude::*, u8x32};

use super::tables::{FieldTable, PROFILE_LANES, SearchTables, field_range};
use crate::dense::header::{field_bits_ratio, scale_bit_offset};
use crate::dense::{PROFILE_COUNT, Step};

/// The score of a profile that must not be selected. Scores saturate at it.
pub(super) const EXCLUDED: u8 = u8::MAX;

/// The initial score of each profile: [`EXCLUDED`] or 0.
pub(super) struct ProfileMask([u8; PROFILE_LANES]);

impl ProfileMask {
    /// Excludes only the padding lanes.
    pub const NONE: Self = {
        let mut scores = [0; _];
        let mut lane = PROFILE_COUNT;
        while lane < PROFILE_LANES {
            scores[lane] = EXCLUDED;
            lane += 1;
        }
        Self(scores)
    };

    pub fn exclude_profile(&mut self, profile: usize) {
        self.0[profile] = EXCLUDED;
    }
}

/// The scores of the first `32 * V` profiles. Lower is better.
#[derive(Clone, Copy)]
pub(super) struct Ranking<S: Simd, const V: usize>(pub [u8x32<S>; V]);

impl<S: Simd, const V: usize> Ranking<S, V> {
    #[inline(always)]
    pub fn new(simd: S, mask: &ProfileMask) -> Self {
        let mut vectors = [u8x32::splat(simd, 0); V];
        for (scores, initial) in vectors.iter_mut().zip(mask.0.as_chunks().0) {
            *scores = u8x32::load_array_ref(simd, initial);
        }
        Self(vectors)
    }

    /// Uses a select, as an indexed store would force the scores out of registers.
    #[inline(always)]
    pub fn exclude_profile(&mut self, simd: S, profile: usize) {
        for (vector, scores) in self.0.iter_mut().enumerate() {
            let profiles = u8x32::from_fn(simd, |lane| (32 * vector + lane) as u8);
            *scores = profiles.simd_eq(profile as u8).select(u8x32::splat(simd, EXCLUDED), *scores);
        }
    }

    /// The lowest score, and the first profile that has it.
    #[inline(always)]
    pub fn argmin(&self) -> (u8, usize) {
        let mut lane_minimums = self.0[0];
        for &scores in &self.0 {
            lane_minimums = lane_minimums.min(scores);
        }
        let score = lane_minimums.reduce_min();
        let mut matches = 0;
        for (vector, scores) in self.0.iter().enumerate() {
            matches |= u128::from(scores.simd_eq(score).to_bitmask()) << (32 * vector);
        }
        (score, matches.trailing_zeros() as usize)
    }
}

/// Each profile's field widths in a block with a prefix of `prefix_len` bits, extra bits included.
#[cold]
pub(super) fn compute_extended_widths(
    sample_count: usize,
    step: Step,
    prefix_len: u32,
) -> Box<FieldTable> {
    let tables = SearchTables::for_sample_count(sample_count);
    let ratio = field_bits_ratio(step, prefix_len);
    let mut table = Box::new([[0; PROFILE_LANES]; _]);
    let mut offsets = [0; PROFILE_LANES];
    for (k, widths) in table.iter_mut().enumerate().take(sample_count) {
        let extra_bits = tables.extra_bits[step.octave() as usize][k] as u8;
        for ((width, offset), base_width) in
            widths.iter_mut().zip(&mut offsets).zip(&tables.field_widths[k])
        {
            let start = scale_bit_offset(*offset, ratio);
            *offset += base_width + extra_bits;
            *width = scale_bit_offset(*offset, ratio) - start;
        }
    }
    table
}

/// The [`field_range`] of each of [`compute_extended_widths`].
#[cold]
pub(super) fn compute_extended_ranges(
    sample_count: usize,
    step: Step,
    prefix_len: u32,
) -> Box<FieldTable> {
    let mut table = compute_extended_widths(sample_count, step, prefix_len);
    for entry in table[..sample_count].as_flattened_mut() {
        *entry = field_range(*entry);
    }
    table
}
