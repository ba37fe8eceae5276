//! Streamed textures at every residency. Any validation error panics.

use std::assert_matches;

use mipwave::MipLevel;
use mipwave::stream::{Budget, Cache, Config, Format, FormatChoice, Options, Source, TextureId};
use mipwave::texture::Kind;
use mipwave_gpu_tests::gpu;
use mipwave_wgpu::{Change, Textures};

use crate::picture::Picture;

struct CacheHarness {
    cache: Cache,
    textures: Textures,
    id: TextureId,
}

impl CacheHarness {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, picture: &Picture, format: Format) -> Self {
        let textures = Textures::new(device, queue);
        let mut cache = Cache::new(textures.config());
        let options = Options { format: FormatChoice::Fixed(format), srgb: None };
        let id = cache.add(Source::bytes(picture.file.clone()), options);
        Self { cache, textures, id }
    }

    /// Runs a frame with a small upload budget, so that levels are split into several uploads.
    fn run_frame(&mut self) -> Vec<(TextureId, Change)> {
        self.textures.update(&mut self.cache, Budget { upload_bytes: 70_000, ..Budget::UNLIMITED })
    }

    fn load_level(&mut self, level: u8) {
        loop {
            self.cache.request(self.id, MipLevel(level), 1.0).unwrap();
            self.run_frame();
            if self.cache.stats().settled {
                break;
            }
        }
    }

    /// Checks the texels, and returns the width.
    #[track_caller]
    fn check(&self, picture: &Picture) -> u32 {
        let image = self.textures.get(self.id).unwrap();
        assert_eq!(Some(image.residency), self.cache.shown(self.id));
        picture.check(&image.view, image.residency.first_level, image.residency.format);
        image.texture.width()
    }
}

/// Grows a texture to full size a level at a time, and then evicts its levels. Returns each width.
pub fn grow_and_shrink(width: u32, height: u32, kind: Kind, format: Format) -> Vec<u32> {
    let picture = Picture::new(width, height, kind);
    let mut harness = CacheHarness::new(&gpu().device, &gpu().queue, &picture, format);
    let mut widths = Vec::new();
    for level in (0..=width.max(height).ilog2().min(6) as u8).rev() {
        harness.load_level(level);
        widths.push(harness.check(&picture));
    }
    // The request expires.
    (0..10).for_each(|_| assert!(harness.run_frame().is_empty()));
    for _ in 0..10 {
        harness.cache.set_memory_bytes(harness.cache.stats().memory_bytes - 1);
        if let [(_, Change::Replaced)] = harness.run_frame()[..] {
            widths.push(harness.check(&picture));
        }
    }
    widths.dedup();
    widths
}

#[test]
fn unaligned_sizes_cover_uv_0_to_1_at_any_residency() {
    let as_bc7 = |width, height| grow_and_shrink(width, height, Kind::Color, Format::Bc7);
    assert_eq!(as_bc7(1, 1), [1]);
    assert_eq!(as_bc7(745, 512), [11, 23, 46, 93, 186, 372, 745, 372, 186, 93, 46, 23, 11]);
    assert_eq!(as_bc7(1000, 1000), [15, 31, 62, 125, 250, 500, 1000, 500, 15]);
}

#[test]
fn every_format_samples_correctly() {
    use Format::{Bc1, Bc3, Bc4, Bc5, Bc7, R8, Rg8, Rgba8};
    let color = [Bc1, Bc3, Rgba8].map(|format| (format, Kind::Color));
    let data = [Bc4, Bc7, R8].map(|format| (format, Kind::Data));
    let normal = [Bc5, Rg8].map(|format| (format, Kind::Normal));
    for (format, kind) in [&color[..], &data, &normal].concat() {
        assert_eq!(grow_and_shrink(64, 48, kind, format), [16, 32, 64, 32, 16], "{format:?}");
    }
}

/// Creates a separate device, with no block formats and a low size limit.
fn create_limited_device() -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let required_limits = wgpu::Limits { max_texture_dimension_2d: 256, ..Default::default() };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    pollster::block_on(adapter.request_device(&descriptor)).unwrap()
}

#[test]
fn device_limits_apply_and_evicted_mips_are_freed() {
    let (device, queue) = create_limited_device();
    let mut harness =
        CacheHarness::new(&device, &queue, &Picture::new(512, 512, Kind::Color), Format::Bc7);
    let allocated = || {
        queue.submit([]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        device.generate_allocator_report().unwrap().total_allocated_bytes
    };
    let empty = allocated();
    harness.load_level(0);
    let texture = &harness.textures.get(harness.id).unwrap().texture;
    assert_eq!((texture.width(), texture.format()), (256, wgpu::TextureFormat::Rgba8UnormSrgb));
    assert!((340_000..400_000).contains(&(allocated() - empty)));

    harness.cache.set_memory_bytes(0);
    harness.run_frame();
    assert!((1..20_000).contains(&(allocated() - empty)));

    harness.cache.remove(harness.id).unwrap();
    assert_matches!(harness.run_frame()[..], [(_, Change::Removed)]);
    assert_eq!(allocated(), empty);
}

#[test]
fn failed_texture_has_a_placeholder() {
    let mut textures = Textures::new(&gpu().device, &gpu().queue);
    let mut cache = Cache::new(Config { workers: 1, ..textures.config() });
    let id = cache.add(Source::bytes("no texture"), Options::default());
    assert_matches!(textures.update(&mut cache, Budget::UNLIMITED)[..], [(_, Change::Failed(_))]);
    assert!(textures.get(id).is_none() && textures.view(id).texture().width() == 1);
}
