//! One channel of EAC: a base value, plus a multiple of one of eight modifiers from one of 16 tables.
//!
//! The multiplier is never 0, so the same bits serve as R11 and as the 8-bit alpha of ETC2.

use fearless_simd::prelude::*;

use crate::block_writer::HalfBlock;
use crate::channel::EncodedChannel;
use crate::fit::cutoff::Cutoff;
use crate::fit::subset::Subset;
use crate::lanes::{I16Lanes, Plane, U16Lanes, add_square, lookup, outlined, select, splat};

/// Each table's modifiers `m` from the smallest to the largest. Its other four are `-1 - m`.
const MODIFIERS: [[u8; 16]; 4] = [
    [2, 2, 1, 1, 2, 2, 3, 2, 1, 1, 1, 1, 2, 0, 3, 2],
    [5, 6, 4, 3, 5, 6, 6, 4, 5, 4, 3, 4, 3, 1, 5, 4],
    [8, 9, 7, 5, 7, 8, 7, 7, 7, 7, 7, 6, 6, 2, 7, 6],
    [14, 12, 12, 12, 11, 10, 10, 10, 9, 9, 9, 9, 9, 9, 8, 8],
];

/// The table with the modifiers -3 to 2, which holds a range of up to 5 exactly.
const NARROW_TABLE: i16 = 13;
const NARROW_RANGE: i16 = 5;

/// The tables that other blocks try.
const CANDIDATE_TABLES: &[usize] = &[11, 2, 4, 0, 15, 7, 3, 13];

/// The fields of a block, apart from its indices.
#[derive(Clone, Copy)]
struct Header<S: Simd> {
    base: I16Lanes<S>,
    multiplier: I16Lanes<S>,
    table: I16Lanes<S>,
}

/// The values that a palette must reach, so that no texel violates a constraint.
struct Limits<S: Simd> {
    /// The lowest entry is at most this.
    low: I16Lanes<S>,
    /// The highest entry is at least this.
    high: I16Lanes<S>,
}

#[inline(never)]
pub fn encode_channel<S: Simd>(
    simd: S,
    plane: &Plane<S>,
    cutoff: Option<Cutoff>,
) -> EncodedChannel<S> {
    outlined!(simd, {
        let subset = Subset::new(std::array::from_ref(plane), None);
        let header = select_header(&subset, cutoff);

        let mut palette = [header.base; 8];
        for k in 0..4 {
            let offset = lookup(MODIFIERS[k], header.table) * header.multiplier;
            palette[4 + k] += offset;
            palette[3 - k] -= offset + header.multiplier;
        }
        for entry in &mut palette {
            *entry = entry.max(0).min(255);
        }
        let mut positions = [splat(simd, 0); 16];
        for position in 1..8 {
            // 0 and 255 take the ends of the palette, which R11 also clamps to exactly 0 and 1.
            let sum = palette[position - 1] + palette[position];
            let threshold = (sum >> 1).min(254);
            for i in 0..16 {
                positions[i] -= plane[i].simd_gt(threshold).to_vector();
            }
        }
        for entry in &mut palette {
            *entry <<= 6;
        }
        if let Some(cutoff) = cutoff {
            cutoff.constrain_indices(plane, &palette, &mut positions);
        }
        EncodedChannel { bits: pack(header, &positions), palette, positions }
    })
}

#[inline(always)]
fn select_header<S: Simd>(subset: &Subset<S, 1>, cutoff: Option<Cutoff>) -> Header<S> {
    let ([min], [max]) = (subset.min, subset.max);
    let simd = min.simd;
    let mut best = Header {
        base: ((min + max + 2) >> 1).min(255),
        multiplier: splat(simd, 1),
        table: splat(simd, NARROW_TABLE),
    };
    let is_narrow = subset.range().simd_le(NARROW_RANGE);
    if is_narrow.all_true() {
        return best;
    }

    let mut limits =
        Limits { low: select(min.simd_eq(0), 0, 255), high: select(max.simd_eq(255), 255, 0) };
    if let Some(Cutoff(cutoff)) = cutoff {
        limits.low = limits.low.min(select(min.simd_lt(cutoff), cutoff - 1, 255));
        limits.high = limits.high.max(select(max.simd_ge(cutoff), cutoff, 0));
    }
    let mut min_error = (!is_narrow).to_vector().cast_unsigned();
    for &table in CANDIDATE_TABLES {
        let header = fit_header(subset, &limits, table);
        let error = measure_error(&subset.planes[0], header, table).min(u16::MAX - 1);
        let is_better = error.simd_lt(min_error);
        min_error = min_error.min(error);
        best.base = is_better.select(header.base, best.base);
        best.multiplier = is_better.select(header.multiplier, best.multiplier);
        best.table = is_better.select(header.table, best.table);
    }
    best
}

/// Scales and shifts `table` to cover the texels' range, and to reach `limits`.
#[inline(always)]
fn fit_header<S: Simd>(subset: &Subset<S, 1>, limits: &Limits<S>, table: usize) -> Header<S> {
    let largest = i16::from(MODIFIERS[3][table]);
    let span = 2 * largest + 1;
    let nearest = (subset.range() * (2048 / span) + 1024) >> 11;
    // At least `(high - low) / span`, rounded up.
    let required = (((limits.high - limits.low) * (2048 / span + 1)) >> 11) + 1;
    let multiplier = nearest.max(required).max(1).min(15);
    let base = ((subset.min[0] + subset.max[0] + multiplier + 1) >> 1)
        .min(limits.low + multiplier * (largest + 1))
        .max(limits.high - multiplier * largest)
        .min(255);
    Header { base, multiplier, table: splat(base.simd, table as i16) }
}

/// Four times the squared error, without the clamping of entries to `0..=255`.
#[inline(always)]
fn measure_error<S: Simd>(plane: &Plane<S>, header: Header<S>, table: usize) -> U16Lanes<S> {
    // In halves, the entries lie at `multiplier * (2m + 1)` on both sides of `center`.
    let center = header.base * 2 - header.multiplier;
    let [a, b, c, d] = [0, 1, 2, 3].map(|k| i16::from(MODIFIERS[k][table]));
    let midpoints = [header.multiplier * (a + b + 1), header.multiplier * (c + d + 1)];
    let radii = [header.multiplier * (b - a), header.multiplier * (d - c)];
    let mut error = U16Lanes::splat(center.simd, 0);
    for &value in plane {
        let distance = (value + value - center).abs();
        let inner = ((distance - midpoints[0]).abs() - radii[0]).abs();
        let outer = ((distance - midpoints[1]).abs() - radii[1]).abs();
        error = add_square(error, inner.min(outer));
    }
    error
}

/// The block is big-endian, and lists the texels by column.
#[inline(always)]
fn pack<S: Simd>(header: Header<S>, positions: &Plane<S>) -> HalfBlock<S> {
    let mut columns = [splat(header.base.simd, 0); 4];
    for x in 0..4 {
        for y in 0..4 {
            let index =
                lookup([3, 2, 1, 0, 4, 5, 6, 7, 0, 0, 0, 0, 0, 0, 0, 0], positions[4 * y + x]);
            columns[x] = columns[x] << 3 | index;
        }
    }
    let [a, b, c, d] = columns;
    [
        header.base | header.multiplier << 12 | header.table << 8,
        (a << 4 | b >> 8).swap_bytes(),
        (b << 8 | c >> 4).swap_bytes(),
        (c << 12 | d).swap_bytes(),
    ]
}
