//! The constant tables of each dense format.

use fearless_simd::{prelude::*, u32x8};

use super::basis::BasisVectors;
use super::profiles::{self, PROFILE_COUNT};
use super::step::{OCTAVE_COUNT, Step};
use crate::Format;
use crate::format::MAX_BLOCK_SAMPLES;

/// The bit offsets of a block's fields: field `k` occupies bits `offsets[k]..offsets[k + 1]`.
pub(crate) type FieldOffsets = [u8; MAX_BLOCK_SAMPLES + 1];

/// The widths of a block's fields, a nibble each.
pub(crate) type PackedWidths = [u32; MAX_BLOCK_SAMPLES / 8];

/// One dense format. Coefficient `j * width + i` has horizontal order `i` and vertical order `j`.
pub(crate) struct FormatTables {
    pub width: usize,
    pub height: usize,
    /// Cancels the gain of the basis, so that one step suits both the mean and the coefficients.
    pub gain_shift: u32,
    /// Each profile's bit allocation.
    pub profile_offsets: [FieldOffsets; PROFILE_COUNT],
    /// Each octave's addition to `profile_offsets`: the bits that its coarser mean frees.
    pub extra_bit_offsets: [FieldOffsets; OCTAVE_COUNT],
    /// The same two tables as widths.
    pub profile_nibbles: [PackedWidths; PROFILE_COUNT],
    pub extra_bit_nibbles: [PackedWidths; OCTAVE_COUNT],
    /// Bit `k` is set if a bit reader must refill before field `k`. In any block, the fields between
    /// two refills take at most 31 bits.
    pub refill_mask: u64,
    pub basis: BasisVectors,
}

static TABLES_4X4: FormatTables = FormatTables::new(4, 4, 1, &profiles::DENSE_8);
static TABLES_8X4: FormatTables = FormatTables::new(8, 4, 4, &profiles::DENSE_4);
static TABLES_8X8: FormatTables = FormatTables::new(8, 8, 7, &profiles::DENSE_2);

impl FormatTables {
    /// The tables of the format whose blocks have `sample_count` samples.
    #[inline(always)]
    pub const fn for_sample_count(sample_count: usize) -> &'static Self {
        match sample_count {
            16 => &TABLES_4X4,
            32 => &TABLES_8X4,
            _ => &TABLES_8X8,
        }
    }

    pub const fn for_format(format: Format) -> &'static Self {
        Self::for_sample_count(format.block_extent().area() as usize)
    }

    /// The number of samples in a block, which is also the number of coefficients.
    #[inline(always)]
    pub const fn sample_count(&self) -> usize {
        self.width * self.height
    }

    /// The field widths of a plain block, as [`PackedWidths`].
    #[inline(always)]
    pub fn field_widths<S: Simd>(&self, simd: S, profile: usize, step: Step) -> u32x8<S> {
        u32x8::load_array_ref(simd, &self.profile_nibbles[profile])
            + u32x8::load_array_ref(simd, &self.extra_bit_nibbles[step.octave() as usize])
    }

    const fn new(
        width: usize,
        height: usize,
        gain_shift: u32,
        bit_allocations: &[&str; PROFILE_COUNT],
    ) -> Self {
        let field_count = width * height;
        let mut profile_offsets = [[0; _]; PROFILE_COUNT];
        let mut extra_bit_offsets = [[0; _]; OCTAVE_COUNT];
        let mut k = 0;
        while k < field_count {
            let mut profile = 0;
            while profile < PROFILE_COUNT {
                let digit = bit_allocations[profile].as_bytes()[k] as char;
                let offsets = &mut profile_offsets[profile];
                offsets[k + 1] = offsets[k] + digit.to_digit(16).unwrap() as u8;
                profile += 1;
            }
            let mut octave = 0;
            while octave < OCTAVE_COUNT {
                let offsets = &mut extra_bit_offsets[octave];
                offsets[k + 1] = offsets[k] + extra_bits(k % width, k / width, octave);
                octave += 1;
            }
            k += 1;
        }
        let max_extra_offsets = &extra_bit_offsets[OCTAVE_COUNT - 1];
        Self {
            width,
            height,
            gain_shift,
            profile_offsets,
            extra_bit_offsets,
            profile_nibbles: pack_width_table(&profile_offsets, field_count),
            extra_bit_nibbles: pack_width_table(&extra_bit_offsets, field_count),
            refill_mask: compute_refill_mask(&profile_offsets, max_extra_offsets, field_count),
            basis: BasisVectors::new(width, height),
        }
    }
}

/// Converts the first `field_count` fields of `offsets` to widths.
pub(crate) const fn pack_widths(offsets: &FieldOffsets, field_count: usize) -> PackedWidths {
    let mut words = [0; _];
    let mut k = 0;
    while k < field_count {
        words[k / 8] |= ((offsets[k + 1] - offsets[k]) as u32) << (k % 8 * 4);
        k += 1;
    }
    words
}

const fn pack_width_table<const N: usize>(
    offsets: &[FieldOffsets; N],
    field_count: usize,
) -> [PackedWidths; N] {
    let mut table = [[0; _]; N];
    let mut row = 0;
    while row < N {
        table[row] = pack_widths(&offsets[row], field_count);
        row += 1;
    }
    table
}

const fn compute_refill_mask(
    profile_offsets: &[FieldOffsets; PROFILE_COUNT],
    extra: &FieldOffsets,
    field_count: usize,
) -> u64 {
    let mut mask = 0;
    let mut last_refill = 0;
    let mut index = 0;
    while index < field_count * PROFILE_COUNT {
        let k = index / PROFILE_COUNT;
        let offsets = &profile_offsets[index % PROFILE_COUNT];
        if offsets[k + 1] - offsets[last_refill] + extra[k + 1] - extra[last_refill] > 31 {
            mask |= 1 << k;
            last_refill = k;
        }
        index += 1;
    }
    mask
}

/// The bits that `octave` adds to the field of orders (`i`, `j`). Each octave adds one bit, in
/// round-robin order over the 15 AC coefficients whose orders are below 4.
const fn extra_bits(i: usize, j: usize, octave: usize) -> u8 {
    if i < 4 && j < 4 && i + j > 0 { ((octave + 15 - 4 * j - i) / 15) as u8 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dense::basis_value;
    use crate::dense::header::BASE_FIELD_BITS;

    /// The kernels add in `f32` and in any order, which is exact only below 2²⁴.
    #[test]
    fn every_sum_is_exact_in_f32() {
        let peak = |length, order| {
            (0..length)
                .map(|position| basis_value(length, order, position).abs() as u32)
                .max()
                .unwrap()
        };
        for tables in [&TABLES_4X4, &TABLES_8X4, &TABLES_8X8] {
            let extra = &tables.extra_bit_offsets[OCTAVE_COUNT - 1];
            for offsets in &tables.profile_offsets {
                let max_term = |k: usize| {
                    let width = offsets[k + 1] - offsets[k] + extra[k + 1] - extra[k];
                    assert!(width < 16);
                    (peak(tables.width, k % tables.width) * peak(tables.height, k / tables.width))
                        << width
                };
                assert!((0..tables.sample_count()).map(max_term).sum::<u32>() < 1 << 24);
                assert_eq!(u32::from(offsets[tables.sample_count()]), BASE_FIELD_BITS);
            }
        }
    }
}
