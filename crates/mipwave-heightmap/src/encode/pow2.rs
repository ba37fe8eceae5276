//! Powers of two by bit manipulation. Unlike `powi` and `log2`, it is exact on every platform.

/// The exponent of the smallest power of two that is at least `value`.
pub(super) fn ceil_log2(value: f64) -> i32 {
    ((value.to_bits() + ((1 << 52) - 1)) >> 52) as i32 - 1023
}

pub(super) fn exp2(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
