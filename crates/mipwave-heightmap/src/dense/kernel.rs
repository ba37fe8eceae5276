//! The dense formats' kernel, and its single-sample decoder.

use fearless_simd::{f32x8, i32x8, prelude::*, u8x16, u8x32, u32x8};

use super::batch::Batch;
use super::header::{BlockBits, FIRST_PROFILE_CODE};
use super::lanes::dequantize_field;
use super::scale::FixedPointScale;
use super::step::Step;
use super::tables::{FieldOffsets, FormatTables, PackedWidths, pack_widths};
use crate::Extent;
use crate::format::{Block, HOLE};
use crate::kernel::{Kernel, unpack_nibbles};
use crate::sea::Sea;

/// The decoder of blocks of `W` by `H` samples. `N` is `W * H`.
#[derive(Clone, Copy)]
pub(crate) struct DenseKernel<const W: usize, const H: usize, const N: usize> {
    pub scale: FixedPointScale,
    pub sea: Sea,
}

impl<const W: usize, const H: usize, const N: usize> Kernel for DenseKernel<W, H, N> {
    const BLOCK_EXTENT: Extent = Extent::new(W as u32, H as u32);

    type Scratch = Batch;

    #[inline(always)]
    fn decode_batch<S: Simd>(
        self,
        simd: S,
        blocks: &[Block],
        batch: &mut Batch,
        out: &mut [f32],
        pitch: usize,
    ) {
        batch.load::<S, N>(simd, blocks, self.scale, self.sea);
        batch.decode::<S, W, H, N>(simd, self.sea, out, pitch);
    }

    #[inline(always)]
    fn decode_sample<S: Simd>(self, simd: S, block: &Block, x: usize, y: usize) -> f32 {
        let tables = FormatTables::for_sample_count(N);
        let bits = BlockBits::new(block);
        let step = bits.step();
        // The remainders let the compiler drop the bounds checks.
        let x = x % W;
        let y = y % H;
        match bits.code().checked_sub(FIRST_PROFILE_CODE).map(usize::from) {
            Some(profile) if step != Step::CONSTANT => {
                let extra_offsets = &tables.extra_bit_offsets[step.octave() as usize];
                let offsets = [&tables.profile_offsets[profile], extra_offsets];
                let widths = tables.field_widths(simd, profile, step).to_array();
                self.sum_to_height(bits, Self::sum_terms(simd, bits, offsets, &widths, x, y))
            }
            _ => self.decode_extended_sample(simd, block, x, y),
        }
    }
}

impl<const W: usize, const H: usize, const N: usize> DenseKernel<W, H, N> {
    #[inline(never)]
    fn decode_extended_sample<S: Simd>(self, simd: S, block: &Block, x: usize, y: usize) -> f32 {
        let tables = FormatTables::for_sample_count(N);
        let bits = BlockBits::new(block);
        let (height, hole_mask) = if bits.step() == Step::CONSTANT {
            (bits.constant_height(), bits.constant_hole_mask(tables))
        } else {
            let extension = bits.read_extension(tables, self.scale, self.sea);
            let offsets = [&extension.field_offsets, &[0; _]];
            let widths = pack_widths(&extension.field_offsets, N);
            let sum = simd.vectorize(
                #[inline(always)]
                || Self::sum_terms(simd, bits, offsets, &widths, x, y),
            );
            let kernel = Self { scale: extension.scale, sea: extension.sea };
            (kernel.sum_to_height(bits, sum), extension.hole_mask)
        };
        if hole_mask >> (y * W + x) & 1 == 1 { HOLE } else { height }
    }

    /// The dot product of the coefficients with the basis at (`x`, `y`). The offset of each field
    /// is the sum of its entries in the two tables.
    #[inline(always)]
    fn sum_terms<S: Simd>(
        simd: S,
        bits: BlockBits,
        [base_offsets, extra_offsets]: [&FieldOffsets; 2],
        widths: &PackedWidths,
        x: usize,
        y: usize,
    ) -> i32 {
        let basis = &FormatTables::for_sample_count(N).basis;
        let bytes = u8x32::block_splat(u8x16::load_array(simd, bits.without_prefix(0)));
        let mut column_sums = [f32x8::splat(simd, 0.0); 2];
        for (vector, vertical) in basis.vertical[y][..N / 8].iter().enumerate() {
            let offsets = widen_bytes(simd, &base_offsets[8 * vector..][..8])
                + widen_bytes(simd, &extra_offsets[8 * vector..][..8]);
            // Each lane gathers the three bytes that can hold its field. The fourth is masked off.
            let byte_indices: u8x32<S> = ((offsets >> 3) * 0x0001_0101 + 0x0002_0100).bitcast();
            let window = bytes.swizzle_dyn_within_blocks(byte_indices).bitcast::<u32x8<S>>()
                >> (offsets & 7);
            let coefficients: f32x8<S> =
                dequantize_field(window, unpack_nibbles(simd, widths[vector]))
                    .cast_signed()
                    .to_float();
            let sums = &mut column_sums[vector % 2];
            *sums = coefficients.mul_add(f32x8::load_array_ref(simd, vertical), *sums);
        }
        let horizontal = f32x8::load_array_ref(simd, &basis.horizontal[x]);
        ((column_sums[0] + column_sums[1]) * horizontal).to_int::<i32x8<S>>().reduce_sum()
    }

    #[inline(always)]
    fn sum_to_height(self, bits: BlockBits, sum: i32) -> f32 {
        let step = bits.step();
        let scaled = i64::from(sum * step.mantissa() as i32) << step.octave();
        let detail = (scaled >> const { FormatTables::for_sample_count(N).gain_shift }) as i32;
        let total = detail.wrapping_add(bits.mean() + (1 << (self.scale.shift - 1)));
        let height = self.scale.to_height(total);
        if !self.sea.is_present() {
            return height;
        }
        let dead_zone = self.sea.band() << step.mean_shift();
        let raised = self.scale.to_height(total.wrapping_add_unsigned(dead_zone));
        height.max(raised.min(self.sea.level()))
    }
}

#[inline(always)]
fn widen_bytes<S: Simd>(simd: S, bytes: &[u8]) -> u32x8<S> {
    u32x8::from_fn(
        simd,
        #[inline(always)]
        |lane| bytes[lane].into(),
    )
}
