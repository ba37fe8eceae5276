//! The configuration of a cache, and the budget of one update.

use std::time::Duration;

use crate::{Capabilities, Limits};

/// The configuration of a [`Cache`](crate::Cache).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// The limit of resident mips, decoder state, buffered file bytes and bookkeeping together.
    pub memory_bytes: usize,
    /// The number of threads that decode mips above 128x128. With zero, or without the feature
    /// `threads`, the update decodes them itself.
    pub workers: usize,
    /// The families of block formats that the GPU samples.
    pub capabilities: Capabilities,
    /// Whether to use block formats at all. If `false`, every image is uncompressed.
    pub block_formats: bool,
    /// The GPU's largest width and height. Larger mips are never loaded.
    pub max_side: u32,
    /// The size limits of accepted files.
    pub limits: Limits,
}

impl Config {
    /// The block formats that the cache may use: `capabilities`, unless `block_formats` is `false`.
    pub fn effective_capabilities(&self) -> Capabilities {
        if self.block_formats { self.capabilities } else { Capabilities::UNCOMPRESSED }
    }
}

impl Default for Config {
    /// 512 MiB, no workers, the BC formats, and a width and height of up to 16384.
    fn default() -> Self {
        Self {
            memory_bytes: 512 << 20,
            workers: 0,
            capabilities: Capabilities::BC,
            block_formats: true,
            max_side: 16384,
            limits: Limits::default(),
        }
    }
}

/// The limits of one update.
///
/// To guarantee progress, an update with work takes at least one step, and may upload one row of
/// blocks, however small its budget. Only a budget of zero prevents that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The time on the calling thread, including the time in the event callback.
    pub time: Duration,
    /// The total size of the update's [`Upload`](crate::Upload)s.
    pub upload_bytes: usize,
}

impl Budget {
    /// Allows all work that needs no waiting for a read or a worker, as suits a loading screen.
    pub const UNLIMITED: Self = Self { time: Duration::MAX, upload_bytes: usize::MAX };
}

impl Default for Budget {
    /// 2 ms and 4 MiB.
    fn default() -> Self {
        Self { time: Duration::from_millis(2), upload_bytes: 4 << 20 }
    }
}
