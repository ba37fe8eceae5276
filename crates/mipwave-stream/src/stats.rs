//! The statistics of a cache.

/// The statistics of a [`Cache`](crate::Cache) as of its last update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The number of textures in the cache.
    pub textures: usize,
    /// The number of textures that wait for time or memory to load a mip that has not failed.
    pub waiting: usize,
    /// Whether updates will do nothing until requests change: no read or worker is busy, and no
    /// texture waits for anything but memory.
    pub settled: bool,
    /// The memory that counts against the budget, including the reservations of running jobs.
    pub memory_bytes: usize,
    /// The part of `memory_bytes` in GPU images, shown or hidden.
    pub mip_bytes: usize,
    /// The maximum of `memory_bytes`, including values within an update.
    pub peak_memory_bytes: usize,
    /// The total number of bytes read from all sources.
    pub bytes_read: u64,
    /// The total number of texels decoded.
    pub texels_decoded: u64,
    /// The total size of all [`Upload`](crate::Upload)s.
    pub bytes_uploaded: u64,
    /// The total number of images that were shrunk or canceled to free memory.
    pub evictions: u64,
}
