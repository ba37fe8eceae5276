//! The paths of the streaming statistics in Bevy's `DiagnosticsStore`. Each is measured every frame.

use std::time::{Duration, Instant};

use bevy::diagnostic::{
    Diagnostic, DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore, RegisterDiagnostic,
};
use bevy::prelude::*;
use mipwave_wgpu::stream::Stats;

/// The number of streamed images.
pub const TEXTURES: DiagnosticPath = DiagnosticPath::const_new("mipwave/textures");
/// The number of images that wait for time or memory to load a requested mip.
pub const WAITING: DiagnosticPath = DiagnosticPath::const_new("mipwave/waiting");
/// The memory that counts against the budget.
pub const MEMORY_BYTES: DiagnosticPath = DiagnosticPath::const_new("mipwave/memory_bytes");
/// The part of [`MEMORY_BYTES`] in GPU textures.
pub const MIP_BYTES: DiagnosticPath = DiagnosticPath::const_new("mipwave/mip_bytes");
/// Bytes sent to the GPU in the frame.
pub const UPLOAD_BYTES: DiagnosticPath = DiagnosticPath::const_new("mipwave/upload_bytes");
/// Milliseconds that the render thread spent on streaming in the frame.
pub const UPDATE_MS: DiagnosticPath = DiagnosticPath::const_new("mipwave/update_ms");

pub(crate) fn register(app: &mut App) {
    for (path, _) in collect_measurements(Stats::default(), Duration::ZERO, 0) {
        app.register_diagnostic(Diagnostic::new(path));
    }
}

pub(crate) fn record(world: &mut World, stats: Stats, update_time: Duration, uploaded_bytes: u64) {
    let mut store = world.resource_mut::<DiagnosticsStore>();
    let time = Instant::now();
    for (path, value) in collect_measurements(stats, update_time, uploaded_bytes) {
        if let Some(diagnostic) = store.get_mut(&path).filter(|diagnostic| diagnostic.is_enabled) {
            diagnostic.add_measurement(DiagnosticMeasurement { time, value });
        }
    }
}

fn collect_measurements(
    stats: Stats,
    update_time: Duration,
    uploaded_bytes: u64,
) -> [(DiagnosticPath, f64); 6] {
    [
        (TEXTURES, stats.textures as f64),
        (WAITING, stats.waiting as f64),
        (MEMORY_BYTES, stats.memory_bytes as f64),
        (MIP_BYTES, stats.mip_bytes as f64),
        (UPLOAD_BYTES, uploaded_bytes as f64),
        (UPDATE_MS, update_time.as_secs_f64() * 1e3),
    ]
}
