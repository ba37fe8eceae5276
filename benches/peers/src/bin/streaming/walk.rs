//! Update times and memory use on the camera path of `mipwave walk`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use mipwave_stream::Event;
use mipwave_texture::Goal;
use mipwave_walk::{Settings, StreamingReport, Walk};
use peers::{Table, Texture, measure_peak_heap};

const WALK_COUNT: usize = 3;
const MEMORY_BUDGETS_MIB: [usize; 3] = [8, 16, 64];

pub fn report(textures: &[Texture]) -> Result<()> {
    let directory = tempfile::tempdir()?;
    for texture in textures {
        let path = directory.path().join(format!("{}.mwt", texture.name));
        fs::write(path, texture.encode(Goal::default())?)?;
    }
    report_times(directory.path())?;
    report_memory(directory.path())
}

fn report_times(directory: &Path) -> Result<()> {
    let walk = Walk::new(directory, Settings::default())?;
    let mut table =
        Table::new(["Walk", "99.9% ms", "Worst ms", "Start frames", "Start read %", "Mean wait"]);
    for number in 1..=WALK_COUNT {
        let streamed = walk.run()?.streamed;
        let startup_fraction = streamed.startup_bytes_read as f64 / streamed.file_bytes as f64;
        table.add_row([
            number.to_string(),
            format!("{:.2}", streamed.times.p999_ms),
            format!("{:.2}", streamed.times.max_ms),
            streamed.startup_frames.to_string(),
            format!("{:.2}", 100.0 * startup_fraction),
            format!("{:.2}", streamed.waits.mean_wait_frames),
        ]);
    }
    println!("{table}");
    Ok(())
}

fn report_memory(directory: &Path) -> Result<()> {
    let mut table = Table::new(["Budget MiB", "Cache's own peak", "Allocator's peak", "Evictions"]);
    for budget_mib in MEMORY_BUDGETS_MIB {
        let settings = Settings { memory_bytes: budget_mib << 20, ..Settings::default() };
        let walk = Walk::new(directory, settings)?;
        let (streamed, peak_bytes) = measure_peak_heap(|| stream_to_heap(&walk));
        let streamed = streamed?;
        ensure!(
            peak_bytes <= settings.memory_bytes,
            "a peak of {peak_bytes} bytes exceeds the budget of {budget_mib} MiB"
        );
        table.add_row([
            budget_mib.to_string(),
            format!("{:.2}", streamed.peak_mb),
            format!("{:.2}", peak_bytes as f64 / f64::from(1 << 20)),
            streamed.evictions.to_string(),
        ]);
    }
    println!("{table}");
    Ok(())
}

/// Runs the walk with a heap allocation in place of each GPU image.
fn stream_to_heap(walk: &Walk) -> Result<StreamingReport> {
    let mut shown = HashMap::new();
    let mut pending = HashMap::new();
    Ok(walk.stream(|id, event| match *event {
        Event::Begin(image) => _ = pending.insert(id, Vec::<u8>::with_capacity(image.bytes())),
        Event::Show { .. } => shown.extend(pending.remove_entry(&id)),
        Event::Shrink(image) => shown.entry(id).or_default().shrink_to(image.bytes()),
        Event::Cancel => _ = pending.remove(&id),
        Event::Free => _ = shown.remove(&id),
        Event::Upload(_) | Event::Failed(_) => {}
    })?)
}
