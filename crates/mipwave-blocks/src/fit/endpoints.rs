//! Quantizes endpoints, and selects the index of each texel.

use fearless_simd::prelude::*;

use crate::lanes::{F32Lanes, I16Lanes, Mask, Plane, project, round_to_i16, splat, to_f32};

/// Indices are computed in fixed point with 10 fraction bits, so twice the largest, 15, fits `i16`.
pub const INDEX_FRACTION_BITS: u32 = 10;
pub const INDEX_ONE: i16 = 1 << INDEX_FRACTION_BITS;

/// The `C` channels of both endpoints.
pub type Endpoints<S, const C: usize> = [[I16Lanes<S>; C]; 2];

/// Maps an endpoint channel to its code and back. Codes ascend with their values, from 0 to 255.
pub trait Quantizer<S: Simd>: Copy {
    /// The code nearest to the 8-bit `value`.
    fn quantize(self, value: F32Lanes<S>) -> I16Lanes<S>;

    /// The 8-bit value of a code.
    fn expand(self, code: I16Lanes<S>) -> I16Lanes<S>;
}

/// The bit depth of an endpoint channel, which may differ between blocks.
#[derive(Clone, Copy)]
pub struct BitDepth<S: Simd> {
    pub max_code: I16Lanes<S>,
    /// Multiplying by this, then shifting right by 6, replicates a code's bits to 8, as GPUs do.
    replication_factor: I16Lanes<S>,
}

impl<S: Simd> BitDepth<S> {
    #[inline(always)]
    pub fn new(simd: S, bits: u32) -> Self {
        let shift = 1 << (14 - bits);
        let replication_factor = shift + (shift >> bits);
        Self {
            max_code: splat(simd, (1 << bits) - 1),
            replication_factor: splat(simd, replication_factor),
        }
    }

    /// `if_true` bits in the lanes of `mask`, and `if_false` bits in the others.
    #[inline(always)]
    pub fn select(mask: Mask<S>, if_true: u32, if_false: u32) -> Self {
        let (if_true, if_false) =
            (Self::new(mask.token(), if_true), Self::new(mask.token(), if_false));
        Self {
            max_code: mask.select(if_true.max_code, if_false.max_code),
            replication_factor: mask
                .select(if_true.replication_factor, if_false.replication_factor),
        }
    }

    /// The code nearest to the 8-bit `value`, in units of `1 / parts` codes.
    #[inline(always)]
    pub fn quantize_fraction(self, value: F32Lanes<S>, parts: i16) -> I16Lanes<S> {
        round_to_i16(value * (to_f32(self.max_code * parts) * (1.0 / 255.0)))
    }
}

impl<S: Simd> Quantizer<S> for BitDepth<S> {
    #[inline(always)]
    fn quantize(self, value: F32Lanes<S>) -> I16Lanes<S> {
        self.quantize_fraction(value, 1)
    }

    #[inline(always)]
    fn expand(self, code: I16Lanes<S>) -> I16Lanes<S> {
        (code * self.replication_factor) >> 6
    }
}

/// For each texel, the index of the nearest of `max_index + 1` colors that interpolate `endpoints`.
#[inline(always)]
pub fn select_indices<S: Simd, const C: usize>(
    planes: &[Plane<S>; C],
    endpoints: &Endpoints<S, C>,
    max_index: I16Lanes<S>,
) -> Plane<S> {
    select_warped_indices(planes, endpoints, max_index, |position| position)
}

/// Like [`select_indices`], for unevenly spaced weights. `warp` adjusts each texel's fixed-point
/// position, which includes the rounding offset.
#[inline(always)]
pub fn select_warped_indices<S: Simd, const C: usize>(
    planes: &[Plane<S>; C],
    endpoints: &Endpoints<S, C>,
    max_index: I16Lanes<S>,
    warp: impl Fn(I16Lanes<S>) -> I16Lanes<S>,
) -> Plane<S> {
    let mut length_squared = F32Lanes::splat(max_index.simd, 0.0);
    let mut direction = [length_squared; C];
    for c in 0..C {
        direction[c] = to_f32(endpoints[1][c] - endpoints[0][c]);
        length_squared += direction[c] * direction[c];
    }
    let scale = to_f32(max_index * INDEX_ONE) / length_squared.max(1.0);

    // Measuring from the middle halves the effect of rounding the axis.
    let mut bias = (max_index + 1) * (INDEX_ONE / 2);
    let mut axis = [bias; C];
    for c in 0..C {
        axis[c] = round_to_i16(direction[c] * scale);
        bias -= endpoints[0][c] * axis[c] + (((endpoints[1][c] - endpoints[0][c]) * axis[c]) >> 1);
    }

    let mut indices = [bias; 16];
    for i in 0..16 {
        indices[i] =
            (warp(project(planes, i, &axis, bias)) >> INDEX_FRACTION_BITS).max(0).min(max_index);
    }
    indices
}
