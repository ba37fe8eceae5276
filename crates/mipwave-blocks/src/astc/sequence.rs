//! Integer sequence encoding: five base-3 digits (trits) in 8 bits, or three base-5 ones (quints) in 7.

use fearless_simd::prelude::*;

use crate::block_writer::BlockWriter;
use crate::lanes::{I16Lanes, splat};

/// A value as a trit and the bits below it.
#[derive(Clone, Copy)]
pub struct TritSymbol<S: Simd> {
    pub trit: I16Lanes<S>,
    pub low_bits: I16Lanes<S>,
}

/// Writes up to five `symbols`, each with `low_bit_count` bits and then its share of the trits.
#[inline(always)]
pub fn write_trit_group<S: Simd>(
    bits: &mut BlockWriter<S>,
    symbols: &[TritSymbol<S>],
    low_bit_count: u32,
) {
    const SHARES: [u32; 5] = [2, 2, 1, 2, 1];
    let mut trits = [splat(symbols[0].trit.simd, 0); 5];
    for i in 0..symbols.len() {
        trits[i] = symbols[i].trit;
    }
    let mut packed = pack_trits(trits);
    for (symbol, share) in symbols.iter().zip(SHARES) {
        let trit_bits = packed & ((1 << share) - 1);
        bits.write(symbol.low_bits | trit_bits << low_bit_count, low_bit_count + share);
        packed >>= share;
    }
}

/// Writes `quints`, which have no bits below them.
#[inline(always)]
pub fn write_quints<S: Simd>(bits: &mut BlockWriter<S>, quints: &[I16Lanes<S>]) {
    for group in quints.chunks(3) {
        let mut padded = [splat(group[0].simd, 0); 3];
        padded[..group.len()].copy_from_slice(group);
        bits.write(pack_quints(padded), 2 * group.len() as u32 + 1);
    }
}

/// The inverse of the specification's decoding. Trailing zero trits give trailing zero bits.
#[inline(always)]
fn pack_trits<S: Simd>([t0, t1, t2, t3, t4]: [I16Lanes<S>; 5]) -> I16Lanes<S> {
    let escaped = t1.simd_eq(2).select(t0 | 0b1100, t1 << 4 | t0 << 2 | 0b11);
    let low = t2.simd_eq(2).select(escaped, t2 << 4 | t1 << 2 | t0);
    let escaped =
        t3.simd_eq(2).select((low >> 2) << 5 | low & 3 | 0b11100, t3 << 7 | low | 0b110_0000);
    t4.simd_eq(2).select(escaped, t4 << 7 | t3 << 5 | low)
}

/// The inverse of the specification's decoding. Trailing zero quints give trailing zero bits.
#[inline(always)]
fn pack_quints<S: Simd>([q0, q1, q2]: [I16Lanes<S>; 3]) -> I16Lanes<S> {
    let low = q1.simd_eq(4).select(q0 << 3 | 0b101, q1 << 3 | q0);
    let packed = q2.simd_eq(4).select((!low & 0b110) << 4 | low | 0b110, q2 << 5 | low);
    (q0 + q1).simd_eq(8).select((q2 & 3) << 3 | q2 >> 2 | 0b110, packed)
}
