//! From quantization indices to coefficient values.

use fearless_simd::{i16x32, prelude::*, u8x64, u32x16};
use mipwave_haar::rows::SampleVector;

/// A factor stored twice, because a 32-bit broadcast needs only a load, and no shuffle.
#[derive(Clone, Copy, Default)]
pub struct BroadcastFactor([i16; 2]);

impl BroadcastFactor {
    #[inline(always)]
    pub fn new(factor: i16) -> Self {
        Self([factor; 2])
    }

    #[inline(always)]
    pub fn splat<S: Simd>(self, simd: S) -> i16x32<S> {
        u32x16::splat(simd, bytemuck::cast(self.0)).bitcast()
    }
}

#[derive(Clone, Copy, Default)]
pub struct Dequantizer {
    step: BroadcastFactor,
    /// `8 * step`. Its Q15 product with `256 * offset` is `offset * step / 16`.
    offset_scale: BroadcastFactor,
}

impl Dequantizer {
    #[inline(always)]
    pub fn new(step: i16) -> Self {
        Self { step: BroadcastFactor::new(step), offset_scale: BroadcastFactor::new(step << 3) }
    }

    /// The values without their reconstruction offsets.
    #[inline(always)]
    pub fn scale<S: Simd>(&self, indices: i16x32<S>) -> i16x32<S> {
        indices * self.step.splat(indices.simd)
    }

    /// Adds the reconstruction offsets of `indices` to their `scaled` values. `offsets` repeats the
    /// 16 offsets.
    #[inline(always)]
    pub fn add_offsets<S: Simd>(
        &self,
        scaled: i16x32<S>,
        indices: i16x32<S>,
        offsets: u8x64<S>,
    ) -> i16x32<S> {
        // Each lane's low byte selects entry 0, which is 0, so the lookup gives `256 * offset`.
        let lookup = indices.abs().cast_unsigned().min(15) << 8;
        let offsets: i16x32<S> = offsets.swizzle_dyn_within_blocks(lookup.to_bytes()).bitcast();
        let signs = indices >> 15;
        scaled + (offsets.mul_q15(self.offset_scale.splat(indices.simd)) ^ signs) - signs
    }
}
