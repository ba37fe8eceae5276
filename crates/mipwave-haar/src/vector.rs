//! Vectors of 16-bit samples, with the rounding multiply that `fearless_simd` lacks.

use bytemuck::Pod;
use fearless_simd::{i16x8, i16x16, i16x32, prelude::*};

/// 8, 16 or 32 samples. Any width works with any instruction set, and the native one is fastest.
pub trait SampleVector<S: Simd>:
    SimdInt<S, Element = i16, Array: Pod>
    + SimdNarrow<S, Narrowed: SimdBase<S, ByteVector = Self::ByteVector>>
{
    /// `(self * factor + 0x4000) >> 15` in each lane.
    ///
    /// Instruction sets disagree on `i16::MIN * i16::MIN`, so one operand must be greater.
    fn mul_q15(self, factor: Self) -> Self;
}

impl<S: Simd> SampleVector<S> for i16x8<S> {
    #[inline(always)]
    fn mul_q15(self, factor: Self) -> Self {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(token) = self.simd.level().as_sse4_2() {
            return x86::sse(token, *self, *factor).simd_into(self.simd);
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(token) = self.simd.level().as_neon() {
            return neon(token, *self, *factor).simd_into(self.simd);
        }
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        if let Some(token) = self.simd.level().as_wasm_simd128() {
            return wasm(token, *self, *factor).simd_into(self.simd);
        }
        let (low, high) = self.widening_mul(factor);
        ((low + 0x4000) >> 15).narrow((high + 0x4000) >> 15)
    }
}

impl<S: Simd> SampleVector<S> for i16x16<S> {
    #[inline(always)]
    fn mul_q15(self, factor: Self) -> Self {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(token) = self.simd.level().as_avx2() {
            return x86::avx2(token, *self, *factor).simd_into(self.simd);
        }
        let values = self.split();
        let factors = factor.split();
        values.0.mul_q15(factors.0).combine(values.1.mul_q15(factors.1))
    }
}

impl<S: Simd> SampleVector<S> for i16x32<S> {
    #[inline(always)]
    fn mul_q15(self, factor: Self) -> Self {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(token) = self.simd.level().as_avx512() {
            return x86::avx512(token, *self, *factor).simd_into(self.simd);
        }
        let values = self.split();
        let factors = factor.split();
        values.0.mul_q15(factors.0).combine(values.1.mul_q15(factors.1))
    }
}

/// Defines a function on arrays that runs one intrinsic.
macro_rules! intrinsic {
    ($name:ident, $level:ident, $vector:ident, $lanes:literal, $intrinsic:path) => {
        fearless_simd::kernel!(
            #[inline(always)]
            pub fn $name(token: $level, a: [i16; $lanes], b: [i16; $lanes]) -> [i16; $lanes] {
                let a = $vector::load_array(token, a);
                let b = $vector::load_array(token, b);
                *$vector::simd_from(token, $intrinsic(a.into(), b.into()))
            }
        );
    };
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    #[cfg(target_arch = "x86")]
    use std::arch::x86 as arch;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64 as arch;

    use super::*;

    intrinsic!(sse, Sse4_2, i16x8, 8, arch::_mm_mulhrs_epi16);
    intrinsic!(avx2, Avx2, i16x16, 16, arch::_mm256_mulhrs_epi16);
    intrinsic!(avx512, Avx512, i16x32, 32, arch::_mm512_mulhrs_epi16);
}

#[cfg(target_arch = "aarch64")]
intrinsic!(neon, Neon, i16x8, 8, std::arch::aarch64::vqrdmulhq_s16);

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
intrinsic!(wasm, WasmSimd128, i16x8, 8, std::arch::wasm32::i16x8_q15mulr_sat);
