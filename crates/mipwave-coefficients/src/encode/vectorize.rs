//! Runtime selection of the instruction set for auto-vectorized loops.

use fearless_simd::Level;

/// Runs `work` compiled for AVX2 if `simd` includes it. Mark the closure `#[inline(always)]`.
///
/// A copy for every other x86 level would gain little and double an encoder's build time.
#[inline(always)]
#[allow(unused_variables, reason = "only x86 uses `simd`")]
pub fn vectorize<T>(simd: Level, work: impl FnOnce() -> T) -> T {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(avx2) = simd.as_avx2() {
        return fearless_simd::Simd::vectorize(avx2, work);
    }
    work()
}
