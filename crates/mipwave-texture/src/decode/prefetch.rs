//! Cache prefetching.

const CACHE_LINE_BYTES: usize = 64;

/// The start of memory that will soon be accessed. It is never dereferenced, so it need not be valid.
#[derive(Clone, Copy)]
pub struct PrefetchAddress(*const i8);

impl PrefetchAddress {
    /// The address `byte_offset` past the start of `slice`.
    #[inline(always)]
    pub fn new<T>(slice: &[T], byte_offset: usize) -> Self {
        Self(slice.as_ptr().cast::<i8>().wrapping_add(byte_offset))
    }

    /// Prefetches chunk `index` of the memory, where each chunk has `chunk_bytes`.
    #[inline(always)]
    pub fn prefetch_chunk(self, index: usize, chunk_bytes: usize) {
        for line in 0..chunk_bytes.div_ceil(CACHE_LINE_BYTES) {
            branches::prefetch_read_data::<_, 0>(
                self.0.wrapping_add(index * chunk_bytes + line * CACHE_LINE_BYTES),
            );
        }
    }
}
