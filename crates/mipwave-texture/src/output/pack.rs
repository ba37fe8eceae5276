//! Interleaves planes of 8-bit values into texels.

use bytemuck::{bytes_of, cast_slice};
use fearless_simd::prelude::*;
use mipwave_haar::rows::SampleVector;
use mipwave_types::Channels;

use super::rounding::Unorm8Segment;

/// Fills `output` with texels of 1, 2 or 4 bytes, from a `row` that has a line for each plane.
#[inline(always)]
pub fn interleave_row<S: Simd, V: SampleVector<S>>(
    simd: S,
    planes: Channels,
    row: &[Unorm8Segment<S, V>],
    texel_bytes: usize,
    output: &mut [u8],
) {
    let segment_count = (output.len() >> texel_bytes.ilog2()).div_ceil(2 * V::LEN);
    let get_line = |plane: usize| &row[plane * segment_count..][..segment_count];
    let [red, green, blue] =
        if planes.has_color() { [get_line(0), get_line(1), get_line(2)] } else { [get_line(0); 3] };
    match texel_bytes {
        1 => output.copy_from_slice(&cast_slice(red)[..output.len()]),
        2 => interleave_lines::<S, V, 2>(simd, [red, green], output),
        _ if planes.has_alpha() => interleave_lines::<S, V, 4>(
            simd,
            [red, green, blue, get_line(planes.count() - 1)],
            output,
        ),
        _ => interleave_lines::<S, V, 3>(simd, [red, green, blue], output),
    }
}

#[inline(always)]
fn interleave_lines<S: Simd, V: SampleVector<S>, const LINES: usize>(
    simd: S,
    lines: [&[Unorm8Segment<S, V>]; LINES],
    output: &mut [u8],
) {
    let segment_bytes = LINES.next_power_of_two() * size_of::<V::Array>();
    let full_count = output.len() / segment_bytes;
    let (body, tail) = output.split_at_mut(full_count * segment_bytes);
    let full_lines = lines.map(|line| &line[..full_count]);
    for (index, output) in (0..full_count).zip(body.chunks_exact_mut(segment_bytes)) {
        output.copy_from_slice(
            &bytes_of(&interleave_segment::<S, V, LINES>(simd, full_lines, index))[..segment_bytes],
        );
    }
    if !tail.is_empty() {
        let last = interleave_segment::<S, V, LINES>(simd, lines, full_count);
        tail.copy_from_slice(&bytes_of(&last)[..tail.len()]);
    }
}

/// Segment `index` as RGBA, or as RG if there are two `lines`. A missing alpha is opaque.
#[inline(always)]
fn interleave_segment<S: Simd, V: SampleVector<S>, const LINES: usize>(
    simd: S,
    lines: [&[Unorm8Segment<S, V>]; LINES],
    index: usize,
) -> [V::Array; 4] {
    let mut channels = [*V::splat(simd, -1); 4];
    for (channel, line) in channels.iter_mut().zip(lines) {
        *channel = line[index];
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = simd.level().as_avx512().filter(|_| V::LEN == 32 && LINES > 2) {
        return bytemuck::cast(x86::interleave_avx512(token, bytemuck::cast(channels)));
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = simd.level().as_avx2().filter(|_| V::LEN == 16 && LINES > 2) {
        return bytemuck::cast(x86::interleave_avx2(token, bytemuck::cast(channels)));
    }
    let [red, green, blue, alpha] = channels;
    let rg = zip_bytes::<S, V>(simd, red, green);
    let ba = zip_bytes::<S, V>(simd, blue, alpha);
    let (left, right) =
        if LINES == 2 { (rg, ba) } else { (rg.0.interleave(ba.0), rg.1.interleave(ba.1)) };
    [*left.0, *left.1, *right.0, *right.1]
}

#[inline(always)]
fn zip_bytes<S: Simd, V: SampleVector<S>>(
    simd: S,
    even: Unorm8Segment<S, V>,
    odd: Unorm8Segment<S, V>,
) -> (V, V) {
    let even = V::load_array(simd, even);
    let odd = V::load_array(simd, odd);
    let (low, high) = even.to_bytes().interleave(odd.to_bytes());
    (V::from_bytes(low), V::from_bytes(high))
}

// Shuffles across 128-bit lanes are slow, so these kernels use only one for each vector.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn interleave_avx2(token: Avx2, channels: [__m256i; 4]) -> [__m256i; 4] {
            let [a, b, c, d] = zip_four(
                |channel| channels[channel],
                |a, b| (_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)),
                |a, b| (_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)),
            );
            let low = |a, b| _mm256_permute2x128_si256::<0x20>(a, b);
            let high = |a, b| _mm256_permute2x128_si256::<0x31>(a, b);
            [low(a, b), low(c, d), high(a, b), high(c, d)]
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn interleave_avx512(token: Avx512, channels: [__m512i; 4]) -> [__m512i; 4] {
            let order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
            zip_four(
                |channel| _mm512_permutexvar_epi32(order, channels[channel]),
                |a, b| (_mm512_unpacklo_epi8(a, b), _mm512_unpackhi_epi8(a, b)),
                |a, b| (_mm512_unpacklo_epi16(a, b), _mm512_unpackhi_epi16(a, b)),
            )
        }
    );

    #[inline(always)]
    fn zip_four<T>(
        channel: impl Fn(usize) -> T,
        zip_bytes: impl Fn(T, T) -> (T, T),
        zip_pairs: impl Fn(T, T) -> (T, T),
    ) -> [T; 4] {
        let rg = zip_bytes(channel(0), channel(1));
        let ba = zip_bytes(channel(2), channel(3));
        let left = zip_pairs(rg.0, ba.0);
        let right = zip_pairs(rg.1, ba.1);
        [left.0, left.1, right.0, right.1]
    }
}
