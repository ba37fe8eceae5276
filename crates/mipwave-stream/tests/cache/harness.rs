//! Drives a cache with a simulated clock, and checks each update's events and time budget.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::Duration;

use mipwave_stream::{Budget, Cache, Config, Event, MipLevel, Options, Source, TextureId};

use crate::files::TestFile;
use crate::gpu_model::GpuTexture;

/// The time that passes with each read of the clock.
pub const TICK: Duration = Duration::from_micros(20);
const MAX_FRAME_COUNT: usize = 100_000;

pub struct CacheHarness {
    pub cache: Cache,
    pub budget: Budget,
    pub textures: HashMap<TextureId, GpuTexture>,
    /// The level and the priority that each frame requests.
    pub requests: HashMap<TextureId, (u8, f32)>,
    tick_count: Arc<AtomicU32>,
}

impl CacheHarness {
    pub fn new(config: Config) -> Self {
        let tick_count = Arc::new(AtomicU32::new(0));
        let counter = tick_count.clone();
        let clock = move || TICK * counter.fetch_add(1, Ordering::Relaxed);
        Self {
            cache: Cache::with_clock(config, clock),
            budget: Budget::default(),
            textures: HashMap::new(),
            requests: HashMap::new(),
            tick_count,
        }
    }

    pub fn with_memory(memory_bytes: usize) -> Self {
        Self::new(Config { memory_bytes, ..Config::default() })
    }

    pub fn add(&mut self, file: &'static TestFile) -> TextureId {
        self.add_with(file, file.source(), Options::default())
    }

    pub fn add_with(
        &mut self,
        file: &'static TestFile,
        source: Source,
        options: Options,
    ) -> TextureId {
        let id = self.cache.add(source, options);
        self.textures.insert(id, GpuTexture::new(file));
        id
    }

    pub fn add_and_request(
        &mut self,
        file: &'static TestFile,
        level: u8,
        priority: f32,
    ) -> TextureId {
        let id = self.add(file);
        self.request(id, level, priority);
        id
    }

    pub fn request(&mut self, id: TextureId, level: u8, priority: f32) {
        self.requests.insert(id, (level, priority));
    }

    pub fn remove(&mut self, id: TextureId) {
        self.requests.remove(&id);
        self.cache.remove(id).unwrap();
    }

    /// The finest level of a texture's shown image.
    pub fn shown_level(&self, id: TextureId) -> Option<u8> {
        self.cache.shown(id).map(|image| image.first_level.0)
    }

    /// Renews the requests and runs an update. Returns the number of bytes uploaded.
    pub fn run_frame(&mut self) -> usize {
        for (&id, &(level, priority)) in &self.requests {
            self.cache.request(id, MipLevel(level), priority).unwrap();
        }
        let config = *self.cache.config();
        let start_tick = self.tick_count.load(Ordering::Relaxed);
        let mut uploaded_bytes = 0;
        self.cache.update(self.budget, |id, event| {
            if let Event::Upload(upload) = &event {
                uploaded_bytes += upload.bytes.len();
            }
            self.textures.get_mut(&id).unwrap().apply(event, &config);
        });
        let elapsed = TICK * (self.tick_count.load(Ordering::Relaxed) - start_tick - 1);
        assert!(elapsed <= self.budget.time.max(Duration::from_millis(1)), "{elapsed:?}");

        let gpu_bytes: usize = self.textures.values().map(GpuTexture::allocated_bytes).sum();
        assert!(gpu_bytes <= self.cache.stats().mip_bytes);
        for (&id, texture) in &self.textures {
            assert_eq!(texture.shown, self.cache.shown(id));
        }
        uploaded_bytes
    }

    pub fn run_frames(&mut self, frame_count: usize) {
        for _ in 0..frame_count {
            self.run_frame();
        }
    }

    /// Runs frames until `is_done`. It sleeps after each frame that only waited for other threads.
    pub fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..MAX_FRAME_COUNT {
            let previous_stats = self.cache.stats();
            self.run_frame();
            if is_done(self) {
                return;
            } else if previous_stats == self.cache.stats() && !previous_stats.settled {
                thread::sleep(Duration::from_micros(500));
            }
        }
        panic!("the condition is false after {MAX_FRAME_COUNT} frames: {:?}", self.cache);
    }

    pub fn run_until_settled(&mut self) {
        self.run_until(|harness| harness.cache.stats().settled);
    }
}

impl Default for CacheHarness {
    fn default() -> Self {
        Self::new(Config::default())
    }
}
