//! Fallible allocation of reusable buffers.

use bytemuck::Zeroable;

use crate::error::AllocationError;

/// The samples in the widest vector, which is also a cache line.
pub const MAX_LANES: usize = 32;

pub fn allocate_zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>, AllocationError> {
    let bytes = len.saturating_mul(size_of::<T>());
    bytemuck::allocation::try_zeroed_vec(len).or(Err(AllocationError { bytes }))
}

/// The first `len` elements of `buffer`, with unspecified contents. It grows if it is shorter.
pub fn reuse_buffer<T: Zeroable>(
    buffer: &mut Vec<T>,
    len: usize,
) -> Result<&mut [T], AllocationError> {
    if buffer.len() < len {
        // Free first, so that the old and new buffers never count against a budget together.
        *buffer = Vec::new();
        *buffer = allocate_zeroed(len)?;
    }
    Ok(&mut buffer[..len])
}

/// The index of the first of `samples` that is aligned for the widest vector.
pub fn find_aligned_index(samples: &[i16]) -> usize {
    samples.as_ptr().align_offset(size_of::<[i16; MAX_LANES]>()) % MAX_LANES
}

/// A reusable buffer of samples, aligned for the widest vector.
#[derive(Clone, Debug, Default)]
pub struct AlignedBuffer {
    samples: Vec<i16>,
}

impl AlignedBuffer {
    /// The heap memory that `len` samples take.
    pub fn required_memory(len: usize) -> usize {
        (len + MAX_LANES) * size_of::<i16>()
    }

    /// `len` aligned samples, with unspecified contents.
    pub fn reuse(&mut self, len: usize) -> Result<&mut [i16], AllocationError> {
        let samples = reuse_buffer(&mut self.samples, len + MAX_LANES)?;
        let start = find_aligned_index(samples);
        Ok(&mut samples[start..][..len])
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.samples[..])
    }
}
