//! Checking what C passes in.
//!
//! A pointer to one value arrives as an `Option` of a reference, which has the same ABI. Only
//! arrays and strings need raw pointers.

use mipwave::MipLevel;

use crate::status::{Failure, Result, Status};

pub fn required<T>(name: &str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| Failure::new(Status::NullPointer, format_args!("`{name}` is null")))
}

/// `data` must be null, or point to `len` values that nothing changes during `'a`.
pub unsafe fn slice<'a, T>(name: &str, data: *const T, len: usize) -> Result<&'a [T]> {
    check_array(name, data, len)?;
    // SAFETY: the caller vouches for what `check_array` cannot see.
    Ok(unsafe { std::slice::from_raw_parts(data, len) })
}

/// `data` must be null, or point to `len` values that nothing else touches during `'a`.
pub unsafe fn slice_mut<'a, T>(name: &str, data: *mut T, len: usize) -> Result<&'a mut [T]> {
    check_array(name, data, len)?;
    // SAFETY: the caller vouches for what `check_array` cannot see.
    Ok(unsafe { std::slice::from_raw_parts_mut(data, len) })
}

pub fn check_array<T>(name: &str, data: *const T, len: usize) -> Result<()> {
    required(name, (!data.is_null()).then_some(()))?;
    if !data.is_aligned() {
        return Err(bad_argument(format_args!(
            "`{name}` is not aligned to {} bytes",
            align_of::<T>()
        )));
    }
    let layout = std::alloc::Layout::array::<T>(len);
    layout.map(drop).map_err(|_| bad_argument(format_args!("`{name}` cannot hold {len} values")))
}

/// How much of a buffer of `len` values to use, as C's may be longer than `needed`.
pub fn check_capacity(name: &str, len: usize, needed: u64) -> Result<usize> {
    usize::try_from(needed).ok().filter(|&needed| needed <= len).ok_or_else(|| {
        let message = format!("`{name}` holds {len} values, but {needed} are needed");
        Failure::new(Status::ShortBuffer, message)
    })
}

pub fn level(mip: u32) -> Result<MipLevel> {
    mip.try_into().map(MipLevel).map_err(|_| bad_argument(format_args!("there is no mip {mip}")))
}

pub fn bad_argument(message: impl std::fmt::Display) -> Failure {
    Failure::new(Status::BadArgument, message)
}

/// Looks up an enum's value in its meanings, which are listed from 0 up.
pub fn parse_enum<T: Copy>(name: &str, value: u32, meanings: &[T]) -> Result<T> {
    let meaning = meanings.get(value as usize).copied();
    meaning.ok_or_else(|| bad_argument(format_args!("{value} is not a {name}")))
}
