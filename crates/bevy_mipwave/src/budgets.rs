//! The time, upload and memory budgets of streaming.

use bevy::prelude::*;
use mipwave_wgpu::stream::{Budget, Config};

/// The budgets of streaming. They can change at any time.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamingBudgets {
    /// The limit of resident mips, decoder state and file bytes together. The default is 512 MiB.
    pub memory_bytes: usize,
    /// Time on the render thread, and bytes to upload. The default is 2 ms and 4 MiB.
    pub frame: Budget,
}

impl Default for StreamingBudgets {
    fn default() -> Self {
        Self { memory_bytes: Config::default().memory_bytes, frame: Budget::default() }
    }
}
