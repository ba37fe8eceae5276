//! The public interface: a scheduler of textures.

use std::fmt;
use std::time::Duration;

use crate::id::ResourceKey;
use crate::resource::{Resource, as_texture, as_texture_mut, wrap_texture};
use crate::scheduler::{RequestError, Scheduler};
use crate::texture::TextureLoader;
use crate::{
    Budget, Config, Error, Event, Footprint, MipLevel, Options, Residency, Source, Stats, Texture,
    TextureId,
};

/// Loads and evicts the mips of textures within a memory budget.
///
/// Each frame, [`request`](Self::request) the textures in view, and then [`update`](Self::update).
pub struct Cache {
    config: Config,
    pub(crate) scheduler: Scheduler<Resource>,
    #[cfg(feature = "world")]
    pub(crate) worlds: crate::world::Worlds,
}

impl Cache {
    /// Creates an empty cache that measures time with [`Instant`](std::time::Instant).
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    pub fn new(config: Config) -> Self {
        let start = std::time::Instant::now();
        Self::with_clock(config, move || start.elapsed())
    }

    /// Creates an empty cache whose `clock` returns the time since an arbitrary fixed instant.
    pub fn with_clock(
        config: Config,
        clock: impl Fn() -> Duration + Send + Sync + 'static,
    ) -> Self {
        let workers = if cfg!(feature = "threads") { config.workers } else { 0 };
        Self {
            config: Config { workers, ..config },
            scheduler: Scheduler::new(config.memory_bytes, workers, Box::new(clock)),
            #[cfg(feature = "world")]
            worlds: Default::default(),
        }
    }

    /// The cache's current configuration.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Changes the memory budget. The next update enforces it, regardless of its time budget.
    pub fn set_memory_bytes(&mut self, bytes: usize) {
        self.config.memory_bytes = bytes;
        self.scheduler.set_memory_limit(bytes);
    }

    /// Adds a texture. The following updates load its mips up to 16x16 without a request.
    pub fn add(&mut self, source: Source, options: Options) -> TextureId {
        let loader = wrap_texture(TextureLoader::new(options, self.config));
        TextureId::from_key(self.scheduler.add(loader, source))
    }

    /// Removes a texture. The next update emits the events that free its images.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownTexture`] if `id` is not in this cache.
    pub fn remove(&mut self, id: TextureId) -> Result<(), Error> {
        self.scheduler.remove(self.to_key(id)).ok_or(Error::UnknownTexture(id))
    }

    /// Requests `level` for the next update. Renew it every frame while the texture is in view.
    ///
    /// `priority` is the texture's importance, such as the fraction of the screen that it covers;
    /// only ratios matter. Within a frame, the finest level and the highest priority apply.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownTexture`] if `id` is not in this cache, and [`Error::NoSuchLevel`] if the
    /// texture has no `level`. Until its header is parsed, any level is accepted.
    #[inline]
    pub fn request(&mut self, id: TextureId, level: MipLevel, priority: f32) -> Result<(), Error> {
        self.scheduler
            .request(self.to_key(id), |_| level, priority)
            .map_err(|error| convert_error(error, id))
    }

    /// Like [`request`](Self::request), for the coarsest mip that has a texel for each pixel.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownTexture`] if `id` is not in this cache.
    #[inline]
    pub fn request_footprint(
        &mut self,
        id: TextureId,
        footprint: Footprint,
        priority: f32,
    ) -> Result<(), Error> {
        let select_level = |resource: &mut Resource| {
            as_texture_mut(resource)
                .map_or(MipLevel::FULL, |loader| loader.resolve_footprint(footprint))
        };
        self.scheduler
            .request(self.to_key(id), select_level, priority)
            .map_err(|error| convert_error(error, id))
    }

    /// Clears a texture's failures, so that it loads again and can report again.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownTexture`] if `id` is not in this cache.
    pub fn retry(&mut self, id: TextureId) -> Result<(), Error> {
        self.scheduler.retry(self.to_key(id)).ok_or(Error::UnknownTexture(id))
    }

    /// Loads the most urgent mips within `budget`, and passes each [`Event`] to `on_event` in order.
    /// Call it once a frame.
    pub fn update(&mut self, budget: Budget, mut on_event: impl FnMut(TextureId, Event)) {
        #[cfg(feature = "world")]
        self.worlds.update(&mut self.scheduler, budget, &mut on_event);
        #[cfg(not(feature = "world"))]
        self.scheduler.update(budget, &mut |key, event| on_event(TextureId::from_key(key), event));
    }

    /// A texture's header, once it is parsed.
    pub fn texture(&self, id: TextureId) -> Option<&Texture> {
        as_texture(self.scheduler.loader(id.to_key())?)?.texture()
    }

    /// A texture's shown image, once its mips up to 16x16 have loaded.
    pub fn shown(&self, id: TextureId) -> Option<Residency> {
        as_texture(self.scheduler.loader(id.to_key())?)?.shown_image()
    }

    /// The cache's statistics as of the last update.
    pub fn stats(&self) -> Stats {
        let stats = self.scheduler.stats();
        #[cfg(feature = "world")]
        let stats = self.worlds.adjust_stats(stats);
        stats
    }

    /// The scheduler's key for `id`, or the null key if an invalid `id` aliases a world's entry.
    #[inline]
    fn to_key(&self, id: TextureId) -> ResourceKey {
        #[cfg(feature = "world")]
        if self.worlds.owns(&self.scheduler, id.to_key()) {
            return ResourceKey::default();
        }
        id.to_key()
    }
}

fn convert_error(error: RequestError, id: TextureId) -> Error {
    match error {
        RequestError::UnknownKey => Error::UnknownTexture(id),
        RequestError::NoSuchLevel { level, coarsest } => Error::NoSuchLevel { level, coarsest },
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Cache");
        fields.field("config", &self.config).field("stats", &self.stats()).finish_non_exhaustive()
    }
}
