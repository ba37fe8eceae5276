//! Vectors that hold one value for each of 16 blocks.
//!
//! Integers wrap, and floats use only correctly rounded operations, so every SIMD level agrees.

use fearless_simd::{f32x16, i16x16, i32x8, mask16x16, prelude::*, u8x16, u16x16, u32x8};

/// The number of blocks that are coded at once.
pub const LANES: usize = 16;

/// An integer for each block.
pub type I16Lanes<S> = i16x16<S>;
/// An unsigned integer for each block.
pub type U16Lanes<S> = u16x16<S>;
/// A condition for each block.
pub type Mask<S> = mask16x16<S>;
/// A float for each block, even lanes first: that order converts without shuffles.
pub type F32Lanes<S> = f32x16<S>;
/// A value for each of a block's 16 texels, row by row.
pub type Plane<S> = [I16Lanes<S>; 16];
/// Red, green, blue and alpha.
pub type Planes<S> = [Plane<S>; 4];

/// The same integer for every block.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: i16) -> I16Lanes<S> {
    I16Lanes::splat(simd, value)
}

/// `if_true` in the lanes of `mask`, and `if_false` in the others.
#[inline(always)]
pub fn select<S: Simd>(mask: Mask<S>, if_true: i16, if_false: i16) -> I16Lanes<S> {
    mask.select(splat(mask.token(), if_true), splat(mask.token(), if_false))
}

/// `mask.all_true()`, for a mask from a comparison with zero. For wasm, the LLVM of Rust 1.96 folds
/// that into a pattern for which it cannot select an instruction.
#[inline(always)]
pub fn are_all_set<S: Simd>(mask: Mask<S>) -> bool {
    if cfg!(target_family = "wasm") {
        std::hint::black_box(mask.to_bitmask()) == (1 << LANES) - 1
    } else {
        mask.all_true()
    }
}

/// Exchanges `a` and `b` in the lanes of `mask`.
#[inline(always)]
pub fn swap_where<S: Simd>(mask: Mask<S>, a: &mut I16Lanes<S>, b: &mut I16Lanes<S>) {
    let difference = (*a ^ *b) & mask.to_vector();
    *a ^= difference;
    *b ^= difference;
}

/// The entry of `table` at each `index`, which must be in `0..16`.
#[inline(always)]
pub fn lookup<S: Simd>(table: [u8; 16], index: I16Lanes<S>) -> I16Lanes<S> {
    let table = u8x16::simd_from(index.simd, table);
    table.combine(table).swizzle_dyn_within_blocks(index.to_bytes()).bitcast::<I16Lanes<S>>() & 0xff
}

/// Adds the square of `difference`, which must be in `-255..=255`, to `error`, saturating.
#[inline(always)]
pub fn add_square<S: Simd>(error: U16Lanes<S>, difference: I16Lanes<S>) -> U16Lanes<S> {
    error.saturating_add((difference * difference).cast_unsigned())
}

/// Converts signed integers.
#[inline(always)]
pub fn to_f32<S: Simd>(value: I16Lanes<S>) -> F32Lanes<S> {
    let pairs: i32x8<S> = value.bitcast();
    ((pairs << 16) >> 16).combine(pairs >> 16).to_float()
}

/// Converts the lanes as `u16`.
#[inline(always)]
pub fn unsigned_to_f32<S: Simd>(value: I16Lanes<S>) -> F32Lanes<S> {
    let pairs: u32x8<S> = value.bitcast();
    (pairs & 0xffff).combine(pairs >> 16).cast_signed().to_float()
}

/// Rounds to the nearest integer, and wraps.
#[inline(always)]
pub fn round_to_i16<S: Simd>(value: F32Lanes<S>) -> I16Lanes<S> {
    // Floats of this magnitude have an ulp of 1, so the sum's low mantissa bits are the integer.
    const ROUNDING_MAGIC: f32 = (3 << 22) as f32;
    let (even, odd) = (value + ROUNDING_MAGIC).to_bits().split();
    ((even & 0xffff) | (odd << 16)).bitcast()
}

/// The dot product of one texel with `axis`, plus `bias`.
#[inline(always)]
pub fn project<S: Simd, const C: usize>(
    planes: &[Plane<S>; C],
    texel: usize,
    axis: &[I16Lanes<S>; C],
    bias: I16Lanes<S>,
) -> I16Lanes<S> {
    let mut sum = bias;
    for c in 0..C {
        sum += planes[c][texel] * axis[c];
    }
    sum
}

/// Compiles a function's body once for each SIMD level, instead of inlining it into each caller.
macro_rules! outlined {
    ($simd:expr, $body:block) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use outlined;

/// A loop that is unrolled also in a build for size, such as the web's. The arrays that it indexes
/// then stay in registers.
macro_rules! unrolled {
    (for $index:ident in [$($value:literal),*] $body:block) => {$({
        let $index: usize = $value;
        $body
    })*};
}
pub(crate) use unrolled;
