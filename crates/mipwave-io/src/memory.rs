//! Fallible allocation, so that too little memory is an error and not an abort.

use mipwave_types::Extent;

use crate::Error;

/// Allocates `channel_count` zeros for each texel of `extent`. Pages are committed only when they
/// are written, so a header that overstates its size costs no physical memory.
#[cfg(feature = "images")]
pub(crate) fn allocate_zeroed<T: bytemuck::Zeroable>(
    extent: Extent,
    channel_count: usize,
) -> Result<Vec<T>, Error> {
    /// Covers a reader's own small buffers, whose allocation would abort on failure.
    const HEADROOM_BYTES: u64 = 4 << 20;

    let buffer = usize::try_from(extent.area().saturating_mul(channel_count as u64))
        .ok()
        .and_then(|len| bytemuck::try_zeroed_vec(len).ok())
        .ok_or(Error::OutOfMemory(extent))?;
    check_available_memory(extent, HEADROOM_BYTES)?;
    Ok(buffer)
}

/// Checks that `bytes` can be allocated, before work on an image of `extent` that would abort if
/// they could not.
///
/// # Errors
/// [`Error::OutOfMemory`] if they cannot.
pub fn check_available_memory(extent: Extent, bytes: u64) -> Result<(), Error> {
    let mut buffer = Vec::<u8>::new();
    let is_available =
        usize::try_from(bytes).is_ok_and(|len| buffer.try_reserve_exact(len).is_ok());
    // The optimizer may remove an unused allocation.
    std::hint::black_box(buffer);
    is_available.then_some(()).ok_or(Error::OutOfMemory(extent))
}
