//! Splits 32-bit residuals into entropy-coded high parts and raw low bits.

use mipwave_coefficients::{
    BLOCK_HEIGHT, BLOCK_LEN, BLOCK_WIDTH, ScanOrder, SectionWriter, TablePolicy, vectorize,
};

use super::put_length_prefixed;
use crate::SimdLevel;
use crate::block_mode::{BlockMode, ResidualRows};

/// Above this mean magnitude, too many values would need an escape in the 8-bit classes.
const MAX_MEAN_MAGNITUDE: u64 = 24;

type Lines<T> = [[T; BLOCK_WIDTH]; BLOCK_HEIGHT];

pub struct ResidualWriter {
    simd: SimdLevel,
    section: SectionWriter,
    modes: Vec<i16>,
    low_bits: Vec<u8>,
}

impl ResidualWriter {
    pub fn new(simd: SimdLevel) -> Self {
        Self { simd, section: SectionWriter::new(simd), modes: Vec::new(), low_bits: Vec::new() }
    }

    /// Appends `block_count` blocks. A block whose residuals are not all multiples of `divisor`
    /// is exact, and the others are divided by it.
    #[inline(never)]
    pub fn write_block_row(&mut self, rows: &ResidualRows, block_count: usize, divisor: i32) {
        vectorize(
            self.simd,
            #[inline(always)]
            || {
                for position in 0..block_count {
                    let lines = rows.each_ref().map(|row| row.as_chunks().0[position]);
                    self.write_block(lines, divisor);
                }
            },
        );
    }

    #[inline(always)]
    fn write_block(&mut self, mut lines: Lines<i32>, divisor: i32) {
        let values = lines.as_flattened_mut();
        let is_exact = divisor != 1 && values.iter().any(|value| value % divisor != 0);
        if divisor != 1 && !is_exact {
            values.iter_mut().for_each(|value| *value /= divisor);
        }
        let mode = BlockMode { shift: select_shift(values), is_exact };
        values.iter_mut().for_each(|value| *value = value.wrapping_add(mode.bias()));
        for bit in (0..mode.shift).rev() {
            let bits =
                (0..).zip(&*values).map(|(lane, value): (u32, _)| (value >> bit & 1) << lane);
            self.low_bits.extend(bits.fold(0, |plane, bit| plane | bit).to_le_bytes());
        }

        let mut high_parts: Lines<i16> = Default::default();
        let mut nonzero_bits = 0;
        for (high_part, value) in high_parts.as_flattened_mut().iter_mut().zip(values) {
            *high_part = (*value >> mode.shift) as i16;
            nonzero_bits |= *high_part;
        }
        if nonzero_bits != 0 {
            let block = ScanOrder::ZOrder.scan(&high_parts);
            let class = self.section.rate_model().select_class(&block).class;
            self.section.push(self.modes.len(), &block, class, ScanOrder::ZOrder);
        }
        self.modes.push(mode.to_value());
    }

    /// Appends the modes, the low bits and the high parts to `chunk`.
    pub fn finish(self, chunk: &mut Vec<u8>) {
        put_length_prefixed(chunk, &mipwave_coefficients::encode(&self.modes));
        chunk.extend(self.low_bits);
        chunk.extend(self.section.finish(TablePolicy::MinimumSize));
    }
}

/// The fewest low bits that bring the mean magnitude of `values` within [`MAX_MEAN_MAGNITUDE`].
///
/// No magnitude exceeds `BLOCK_LEN` times the mean, so each high part then fits 16 bits.
#[inline(always)]
fn select_shift(values: &[i32]) -> u32 {
    let sum: u64 = values.iter().map(|value| u64::from(value.unsigned_abs())).sum();
    u64::BITS - (sum / (MAX_MEAN_MAGNITUDE * BLOCK_LEN as u64)).leading_zeros()
}
