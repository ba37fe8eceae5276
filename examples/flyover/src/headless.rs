//! Flies without a window. Every frame streams, and a few are drawn and saved.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mipwave::Extent;
use mipwave::stream::Budget;

use crate::Args;
use crate::gpu::{self, Gpu};
use crate::island::Island;
use crate::scene::Scene;

/// Rows of this width need no padding in a copy.
const SCREEN: wgpu::Extent3d =
    wgpu::Extent3d { width: 1280, height: 720, depth_or_array_layers: 1 };
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const FRAME_RATE: f32 = 60.0;
/// About what 2 ms decodes. With no limit on time, the pictures are the same on any machine.
const BUDGET: Budget = Budget { upload_bytes: 192 << 10, ..Budget::UNLIMITED };

pub fn run(island: Island, args: &Args, output_directory: &Path) -> Result<()> {
    fs::create_dir_all(output_directory).with_context(|| output_directory.display().to_string())?;
    let gpu = Gpu::open(&gpu::instance(), None)?;
    println!("Drawing on {}", gpu.adapter.get_info().name);
    let (mut scene, target) =
        (Scene::new(&gpu, FORMAT, island, args)?, gpu.target(SCREEN, FORMAT, 1));

    let mut seconds = 0.0;
    for shot in BTreeSet::from_iter(args.at.iter().copied()) {
        while seconds < f32::from(shot) {
            seconds += 1.0 / FRAME_RATE;
            scene.update(seconds, SCREEN, BUDGET)?;
        }
        scene.draw(&target);
        let path = output_directory.join(format!("frame-{shot:02}.png"));
        save(&gpu, &target, &path).with_context(|| path.display().to_string())?;

        let stats = scene.cache.stats();
        ensure!(
            stats.peak_memory_bytes <= scene.cache.config().memory_bytes,
            "over budget: {stats:?}"
        );
        let (resident, evictions) = (stats.mip_bytes >> 10, stats.evictions);
        println!(
            "{}: {resident} KiB of tiles and mips, {evictions} evictions so far",
            path.display()
        );
    }
    Ok(())
}

fn save(gpu: &Gpu, target: &wgpu::Texture, path: &Path) -> Result<()> {
    let extent = Extent::new(target.width(), target.height());
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4 * extent.area(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * extent.width), ..Default::default() };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
    gpu.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(mipwave::io::write_png(File::create(path)?, extent, 4, &buffer.get_mapped_range(..)?)?)
}
