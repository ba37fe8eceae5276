//! The constant tables of the step and profile search.

use std::sync::OnceLock;

use crate::dense::{FormatTables, OCTAVE_COUNT, PROFILE_COUNT, basis_value};
use crate::format::MAX_BLOCK_SAMPLES;

/// The profile count, rounded up to whole 32-byte vectors.
pub(super) const PROFILE_LANES: usize = PROFILE_COUNT.next_multiple_of(32);

/// A byte for each field, indexed by coefficient and profile.
pub(super) type FieldTable = [[u8; PROFILE_LANES]; MAX_BLOCK_SAMPLES];

/// One format's tables.
#[repr(C, align(32))]
pub(super) struct SearchTables {
    pub field_widths: FieldTable,
    /// The [`field_range`] of each of `field_widths`.
    pub field_ranges: FieldTable,
    /// The bits added to any profile's field, indexed by octave and coefficient.
    pub extra_bits: [[u32; MAX_BLOCK_SAMPLES]; OCTAVE_COUNT],
    /// The squared norm of each coefficient's basis function.
    pub norms: [f32; MAX_BLOCK_SAMPLES],
    /// The reciprocals of `norms`, with 0 for the DC coefficient.
    pub inverse_norms: [f32; MAX_BLOCK_SAMPLES],
}

static TABLES: [SearchTables; 3] =
    [SearchTables::new(16), SearchTables::new(32), SearchTables::new(64)];

impl SearchTables {
    #[inline(always)]
    pub fn for_sample_count(sample_count: usize) -> &'static Self {
        &TABLES[sample_count / 32]
    }

    const fn new(sample_count: usize) -> Self {
        let format = FormatTables::for_sample_count(sample_count);
        let mut tables = Self {
            field_widths: [[0; _]; _],
            field_ranges: [[0; _]; _],
            extra_bits: [[0; _]; _],
            norms: [0.0; _],
            inverse_norms: [0.0; _],
        };
        let mut k = 0;
        while k < sample_count {
            let mut profile = 0;
            while profile < PROFILE_COUNT {
                let offsets = &format.profile_offsets[profile];
                tables.field_widths[k][profile] = offsets[k + 1] - offsets[k];
                tables.field_ranges[k][profile] = field_range(offsets[k + 1] - offsets[k]);
                profile += 1;
            }
            let mut octave = 0;
            while octave < OCTAVE_COUNT {
                let offsets = &format.extra_bit_offsets[octave];
                tables.extra_bits[octave][k] = (offsets[k + 1] - offsets[k]) as u32;
                octave += 1;
            }
            tables.norms[k] = squared_norm(format.width, k % format.width)
                * squared_norm(format.height, k / format.width);
            tables.inverse_norms[k] = if k == 0 { 0.0 } else { 1.0 / tables.norms[k] };
            k += 1;
        }
        tables
    }
}

/// The values of each coefficient's basis function, indexed by coefficient and sample.
pub(super) fn basis_functions(sample_count: usize) -> &'static [[f32; MAX_BLOCK_SAMPLES]] {
    static FUNCTIONS: [OnceLock<Vec<[f32; MAX_BLOCK_SAMPLES]>>; 3] = [const { OnceLock::new() }; _];
    FUNCTIONS[sample_count / 32].get_or_init(|| {
        let FormatTables { width, height, .. } = *FormatTables::for_sample_count(sample_count);
        let function = |k: usize| {
            std::array::from_fn(|sample| {
                basis_value(width, k % width, sample % width)
                    * basis_value(height, k / width, sample / width % height)
            })
        };
        (0..sample_count).map(function).collect()
    })
}

const fn squared_norm(length: usize, order: usize) -> f32 {
    let mut sum = 0.0;
    let mut position = 0;
    while position < length {
        sum += basis_value(length, order, position) * basis_value(length, order, position);
        position += 1;
    }
    sum
}

/// The dynamic range of a field of `width` bits, in step codes (3 an octave), plus 3.
///
/// The field holds magnitudes up to `2^(width - 1)` steps. Fields of 0 and 1 bits get a little more
/// range, as clipping them adds little error.
pub(super) const fn field_range(width: u8) -> u8 {
    3 * width + 2u8.saturating_sub(width)
}

/// A row of [`DISTORTIONS`] has more than 16 widths, so that extra bits are an offset into it.
pub(super) const DISTORTION_ROW_LEN: usize = 32;
pub(super) const DISTORTION_TABLE_LEN: usize = 256 * DISTORTION_ROW_LEN;
/// The top 12 bits of the `f32` magnitude of row 0, which is 2⁻⁵ steps.
pub(super) const FIRST_MAGNITUDE_BITS: i32 = (127 - 5) << 3;
/// Small enough that a good profile's sum fits in a byte, and large enough to rank profiles.
const DISTORTION_PER_SQUARED_STEP: f32 = 40.0;

/// A coefficient's squared error above that of the best field width, indexed by its magnitude in
/// steps (8 rows an octave) and the field's width. It is padded for 16-byte loads.
pub(super) static DISTORTIONS: [u8; DISTORTION_TABLE_LEN + 16] = {
    let mut table = [0; _];
    let mut index = 0;
    while index < DISTORTION_TABLE_LEN {
        table[index] = compute_distortion(
            (index / DISTORTION_ROW_LEN) as i32,
            (index % DISTORTION_ROW_LEN) as i32,
        );
        index += 1;
    }
    table
};

const fn compute_distortion(row: i32, width: i32) -> u8 {
    let magnitude = f32::from_bits(((row + FIRST_MAGNITUDE_BITS) as u32) << 20 | 1 << 19);
    let clipping_error = magnitude - ((1u64 << width) as f32 - 1.0) / 2.0;
    // 0.289 is the RMS error of uniform rounding, 1 / sqrt(12).
    let rounding_error = if magnitude < 2.0 { magnitude % 1.0 - 0.5 } else { 0.289 };
    let error = if width == 0 || clipping_error > 0.5 { clipping_error } else { rounding_error };
    let min_squared_error = (rounding_error * rounding_error).min(magnitude * magnitude);
    ((error * error - min_squared_error) * DISTORTION_PER_SQUARED_STEP + 0.5) as u8
}
