//! The instruction sets that this CPU can run.

use fearless_simd::Level;

/// Each level with its name, from the scalar fallback up.
pub fn supported() -> impl Iterator<Item = (&'static str, Level)> {
    let best = Level::new();
    let levels = [
        ("fallback", Some(Level::fallback())),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse2", best.as_sse2().map(Level::Sse2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", best.as_avx2().map(Level::Avx2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", best.as_avx512().map(Level::Avx512)),
        #[cfg(target_arch = "aarch64")]
        ("neon", best.as_neon().map(Level::Neon)),
    ];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?)))
}
