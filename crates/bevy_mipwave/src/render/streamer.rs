//! Runs the cache on the files that the main world requests.

use std::time::{Duration, Instant};

use bevy::asset::AssetPath;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use mipwave_wgpu::stream::{Budget, Cache, Config, Error, MipLevel, TextureId};
use mipwave_wgpu::{Change, Image as CachedImage, Textures};

use crate::StreamingBudgets;
use crate::demand::find_level_within;
use crate::images::{Request, StreamedFile};

/// Outranks a surface that fills the screen, however many levels that lacks.
const WHOLE_PRIORITY: f32 = 1e12;
/// Upper bounds of the cache's memory besides the mips of whole images: for each texture's header
/// and mip tail, for each texel of an image that is loading, and for scratch buffers.
const BYTES_PER_TEXTURE: usize = 16 << 10;
const LOADING_BYTES_PER_TEXEL: usize = 16;
const SCRATCH_BYTES: usize = 16 << 20;

#[derive(Resource)]
pub struct Streamer {
    pub cache: Cache,
    pub textures: Textures,
    pub budgets: StreamingBudgets,
    /// By the file's ID in the main world.
    pub streams: HashMap<AssetId<Image>, Stream>,
    file_ids: HashMap<TextureId, AssetId<Image>>,
    /// The number of textures that the cache has produced.
    generation: u64,
    /// Set from the time that a whole image finds no room, until all are complete.
    is_over_budget: bool,
    /// The cost of the last frame.
    pub update_time: Duration,
    pub uploaded_bytes: u64,
    /// The part of `update_time` outside the cache's own clock: requests, commands, publishing.
    pub overhead: Duration,
}

pub struct Stream {
    pub load_id: u64,
    pub request: Request,
    /// Identifies the newest texture.
    pub generation: u64,
    /// Whether that texture has every mip that the device and the file allow.
    pub is_complete: bool,
    has_failed: bool,
    texture: TextureId,
    path: AssetPath<'static>,
    texel_count: usize,
}

impl Stream {
    fn report_failure(&mut self, cause: &Error) {
        let waits_for_memory = matches!(cause, Error::NoRoom { .. });
        if !waits_for_memory {
            self.has_failed = true;
            self.is_complete = true;
        }
        // A whole image gets its memory in the next frame.
        if !waits_for_memory || self.request != Request::Whole {
            error!("{}: {cause}", self.path);
        }
    }
}

impl Streamer {
    pub fn new(device: &RenderDevice, queue: &RenderQueue, workers: usize) -> Self {
        let textures = Textures::new(device.wgpu_device(), queue);
        Self {
            cache: Cache::new(Config { workers, ..textures.config() }),
            textures,
            budgets: default(),
            streams: default(),
            file_ids: default(),
            generation: 0,
            is_over_budget: false,
            update_time: default(),
            uploaded_bytes: 0,
            overhead: default(),
        }
    }

    /// Adds, restarts and removes streams to match `files`, and takes their requests.
    pub fn set_files(&mut self, files: &HashMap<AssetId<Image>, StreamedFile>) {
        self.streams.retain(|id, stream| {
            let is_current = files.get(id).is_some_and(|file| file.load_id == stream.load_id);
            if !is_current {
                self.file_ids.remove(&stream.texture);
                self.cache.remove(stream.texture).expect("each stream has a texture");
            }
            is_current
        });
        for (&id, file) in files {
            let stream = self.streams.entry(id).or_insert_with(|| {
                let texture = self.cache.add(file.source.clone(), file.options);
                self.file_ids.insert(texture, id);
                Stream {
                    load_id: file.load_id,
                    request: file.request,
                    generation: 0,
                    is_complete: false,
                    has_failed: false,
                    texture,
                    path: file.path.clone(),
                    texel_count: file.extent.area() as usize,
                }
            });
            stream.request = file.request;
        }
    }

    pub fn get_image(&self, stream: &Stream) -> Option<&CachedImage> {
        self.textures.get(stream.texture)
    }

    /// Whether the cache can load no more for the current requests.
    pub fn is_settled(&self) -> bool {
        self.cache.stats().settled && !self.is_over_budget
    }

    /// Gives the cache what the last frame's overhead leaves of the budget, and returns its time.
    pub fn update(&mut self) -> Duration {
        self.renew_requests();
        let StreamingBudgets { memory_bytes, frame } = self.budgets;
        self.cache.set_memory_bytes(memory_bytes.max(self.estimate_whole_image_memory()));
        // The lower bound guarantees that loading makes progress.
        let time = frame.time.saturating_sub(self.overhead).max(frame.time / 4);
        let max_side = self.cache.config().max_side;

        let start = Instant::now();
        self.cache.update(Budget { time, ..frame }, |texture, event| {
            let Some(change) = self.textures.apply(texture, event) else { return };
            let stream = self.file_ids.get(&texture).and_then(|id| self.streams.get_mut(id));
            match (change, stream, self.textures.get(texture)) {
                (Change::Replaced, Some(stream), Some(CachedImage { residency, .. })) => {
                    self.generation += 1;
                    stream.generation = self.generation;
                    let finest_level = find_level_within(residency.base_extent, max_side);
                    stream.is_complete = stream.has_failed || residency.first_level <= finest_level;
                }
                (Change::Failed(cause), Some(stream), _) => stream.report_failure(&cause),
                _ => {}
            }
        });
        let cache_time = start.elapsed();

        let has_incomplete = self.iter_whole_streams().any(|stream| !stream.is_complete);
        self.is_over_budget = has_incomplete && (self.is_over_budget || self.cache.stats().settled);
        cache_time
    }

    fn renew_requests(&mut self) {
        for stream in self.streams.values() {
            let (level, priority) = match stream.request {
                Request::Idle => continue,
                Request::Level { level, priority } => (level, priority),
                Request::Whole => (MipLevel::FULL, WHOLE_PRIORITY),
            };
            // It fails only if the file has lost `level` since it was opened, and awaits a reload.
            _ = self.cache.request(stream.texture, level, priority);
        }
    }

    /// The memory that lets whole images load and stay, even where the budget is lower. Their users
    /// bind them once, so a smaller texture would never sharpen, and an evicted one would not be freed.
    fn estimate_whole_image_memory(&self) -> usize {
        let (mut resident_bytes, mut loading_bytes) = (0, 0);
        for stream in self.iter_whole_streams() {
            if let Some(CachedImage { residency, .. }) = self.get_image(stream) {
                resident_bytes += residency.format.chain_bytes(residency.extent());
            }
            if self.is_over_budget && !stream.is_complete {
                loading_bytes += LOADING_BYTES_PER_TEXEL * stream.texel_count;
            }
        }
        match (resident_bytes, loading_bytes) {
            (0, 0) => 0,
            (_, 0) => resident_bytes + BYTES_PER_TEXTURE * self.streams.len(),
            _ => {
                resident_bytes
                    + loading_bytes
                    + SCRATCH_BYTES
                    + BYTES_PER_TEXTURE * self.streams.len()
            }
        }
    }

    fn iter_whole_streams(&self) -> impl Iterator<Item = &Stream> {
        self.streams.values().filter(|stream| stream.request == Request::Whole)
    }
}
