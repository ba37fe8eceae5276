//! The streaming cache over downloads that JavaScript performs: it decides what to fetch and decode.

mod images;
mod prefix;
mod range;

use std::time::Duration;

use mipwave::stream::{
    Budget, Cache, Capabilities, Compression, Config, Error, Event, FormatChoice, MipLevel,
    Options, TextureId,
};
use wasm_bindgen::prelude::*;

use self::images::StagedMips;
use self::prefix::SharedPrefix;
use self::range::{FIRST_RANGE_BYTES, select_range_end};
use crate::LIMITS;
use crate::error::Message;
use crate::objects::{create_object, describe_header};

/// A worker handles messages and arriving bytes between updates.
const BUDGET: Budget = Budget { time: Duration::from_millis(4), ..Budget::UNLIMITED };

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn read_clock_milliseconds() -> f64;

    /// Receives the results of an update. Its methods must not call the `StreamCache`.
    #[wasm_bindgen(typescript_type = "import('../src/protocol.ts').CacheListener")]
    pub type Listener;
    #[wasm_bindgen(method, js_name = onImage)]
    fn on_image(this: &Listener, slot: usize, header: JsValue, image: JsValue);
    #[wasm_bindgen(method, js_name = onFailure)]
    fn on_failure(this: &Listener, slot: usize, message: &str, is_file_invalid: bool);
    #[wasm_bindgen(method, js_name = onRangeNeeded)]
    fn on_range_needed(this: &Listener, slot: usize, start: usize, end: f64);
}

struct Entry {
    id: TextureId,
    prefix: SharedPrefix,
    staged_mips: StagedMips,
    /// The requested level and its priority.
    request: Option<(MipLevel, f32)>,
}

/// A cache of textures, each in a slot whose index the caller chooses.
#[wasm_bindgen]
pub struct StreamCache {
    cache: Cache,
    slots: Vec<Option<Entry>>,
}

#[wasm_bindgen]
impl StreamCache {
    #[wasm_bindgen(constructor)]
    pub fn new(max_side: u32, has_bc: bool, has_astc: bool, has_etc2: bool) -> Self {
        let capabilities = Capabilities::UNCOMPRESSED
            .with(Compression::Bc, has_bc)
            .with(Compression::Astc, has_astc)
            .with(Compression::Etc2, has_etc2);
        let config = Config { capabilities, max_side, limits: LIMITS, ..Config::default() };
        let clock = || Duration::from_micros((read_clock_milliseconds() * 1e3) as u64);
        Self { cache: Cache::with_clock(config, clock), slots: Vec::new() }
    }

    #[wasm_bindgen(js_name = setMemoryBytes)]
    pub fn set_memory_bytes(&mut self, bytes: f64) {
        self.cache.set_memory_bytes(bytes as usize);
    }

    /// Starts a file in `slot`, in place of any other, whose request it inherits.
    pub fn open(&mut self, slot: usize, samples_rgb: bool) {
        let request = self.entry_mut(slot).and_then(|entry| entry.request);
        self.close(slot);
        let format = if samples_rgb { FormatChoice::SamplesRgb } else { FormatChoice::Automatic };
        let prefix = SharedPrefix::default();
        let id = self.cache.add(prefix.to_source(), Options { format, ..Options::default() });
        self.slots.resize_with(self.slots.len().max(slot + 1), || None);
        self.slots[slot] = Some(Entry { id, prefix, staged_mips: StagedMips::default(), request });
    }

    pub fn close(&mut self, slot: usize) {
        if let Some(entry) = self.slots.get_mut(slot).and_then(Option::take) {
            _ = self.cache.remove(entry.id);
        }
    }

    /// Adds the file's bytes from `offset` on. Returns `false` if an eviction has left a gap.
    pub fn append(&mut self, slot: usize, offset: usize, bytes: &[u8]) -> bool {
        let Some(entry) = self.entry_mut(slot) else { return false };
        let prefix = &mut entry.prefix.lock().bytes;
        let Some(overlap) = prefix.len().checked_sub(offset) else { return false };
        prefix.extend_from_slice(bytes.get(overlap..).unwrap_or_default());
        true
    }

    /// Records that the file has no more bytes. From then on it is kept whole.
    #[wasm_bindgen(js_name = markComplete)]
    pub fn mark_complete(&mut self, slot: usize) {
        if let Some(entry) = self.entry_mut(slot) {
            entry.prefix.lock().is_complete = true;
        }
    }

    /// Replaces all requests with `requests`, which has a slot, a level and a priority for each.
    #[wasm_bindgen(js_name = setRequests)]
    pub fn set_requests(&mut self, requests: &[f32]) {
        self.slots.iter_mut().flatten().for_each(|entry| entry.request = None);
        for &[slot, level, priority] in requests.as_chunks().0 {
            if let Some(entry) = self.entry_mut(slot as usize) {
                entry.request = Some((MipLevel(level as u8), priority));
            }
        }
    }

    /// Works for a few milliseconds, and returns a `CacheStatus`.
    pub fn update(&mut self, listener: &Listener) -> JsValue {
        let previous_stats = self.cache.stats();
        for entry in self.slots.iter().flatten() {
            if let Some((level, priority)) = entry.request {
                // A level that the file lacks asks for no more than the mip tail.
                _ = self.cache.request(entry.id, level, priority);
            }
        }
        self.apply_events(listener);
        self.request_ranges(listener);
        let stats = self.cache.stats();
        create_object(&[
            ("hasProgressed", (stats != previous_stats).into()),
            ("isSettled", stats.settled.into()),
            ("waitingCount", stats.waiting.into()),
        ])
    }
}

impl StreamCache {
    fn entry_mut(&mut self, slot: usize) -> Option<&mut Entry> {
        self.slots.get_mut(slot)?.as_mut()
    }

    fn apply_events(&mut self, listener: &Listener) {
        let slots = &mut self.slots;
        let mut images = Vec::new();
        let mut last_slot = 0;
        self.cache.update(BUDGET, |id, event| {
            // Consecutive events mostly belong to the same texture or to the next one.
            let has_id = |&slot: &usize| slots[slot].as_ref().is_some_and(|entry| entry.id == id);
            let slot = (last_slot..slots.len()).chain(0..last_slot).find(has_id);
            let Some((slot, Some(entry))) = slot.map(|slot| (slot, &mut slots[slot])) else {
                return;
            };
            last_slot = slot;
            match event {
                Event::Begin(_) | Event::Cancel | Event::Free => {
                    entry.staged_mips = StagedMips::default();
                }
                Event::Upload(upload) => entry.staged_mips.write(&upload),
                Event::Show { image, .. } | Event::Shrink(image) => {
                    let is_eviction = matches!(event, Event::Shrink(_));
                    let object = std::mem::take(&mut entry.staged_mips).into_image(image);
                    images.push((slot, object, is_eviction.then_some(image.first_level)));
                }
                Event::Failed(error) => {
                    let is_file_invalid = !matches!(error, Error::NoRoom { .. });
                    listener.on_failure(slot, &Message::from(error).0, is_file_invalid);
                }
            }
        });
        for (slot, image, level_after_eviction) in images {
            let Some(entry) = &self.slots[slot] else { continue };
            let Some(texture) = self.cache.texture(entry.id) else { continue };
            if let Some(Ok(length)) = level_after_eviction.map(|l| texture.header().prefix_len(l)) {
                entry.prefix.lock().truncate(length as usize);
            }
            listener.on_image(slot, describe_header(texture.header(), Some(texture)), image);
        }
    }

    /// Tells `listener` the next range of each file whose bytes the cache has run out of.
    fn request_ranges(&self, listener: &Listener) {
        let is_memory_short = self.is_memory_short();
        for (slot, entry) in self.slots.iter().enumerate() {
            let Some(entry) = entry else { continue };
            let mut prefix = entry.prefix.lock();
            if !std::mem::take(&mut prefix.has_missed) {
                continue;
            }
            let start = prefix.bytes.len() as u64;
            let end = match (self.cache.texture(entry.id), self.cache.shown(entry.id)) {
                (Some(texture), Some(shown)) => {
                    let level = self.find_target_level(entry).unwrap_or(shown.first_level);
                    select_range_end(texture.header(), start, level, is_memory_short)
                }
                _ => FIRST_RANGE_BYTES.max(2 * start),
            };
            if start < end {
                listener.on_range_needed(slot, start as usize, end as f64);
            }
        }
    }

    /// The requested level, or the finest one that the device supports.
    fn find_target_level(&self, entry: &Entry) -> Option<MipLevel> {
        let (requested_level, _) = entry.request?;
        let extent = self.cache.texture(entry.id)?.extent();
        extent.mip_levels().skip(requested_level.index()).find(|&level| {
            let mip = extent.mip(level);
            mip.width.max(mip.height) <= self.cache.config().max_side
        })
    }

    /// Whether the budget may be unable to hold all requested levels and the jobs that load them.
    fn is_memory_short(&self) -> bool {
        let requested_bytes = self.slots.iter().flatten().filter_map(|entry| {
            let shown = self.cache.shown(entry.id)?;
            let extent = shown.base_extent.mip(self.find_target_level(entry)?);
            Some(shown.format.chain_bytes(extent) as u64)
        });
        2 * requested_bytes.sum::<u64>() > self.cache.config().memory_bytes as u64
    }
}
