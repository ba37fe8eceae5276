//! The GPU images that a texture can have on one device, and which of them to load next.

use std::sync::Arc;

use crate::{Capabilities, Config, Extent, Format, MipLevel, Options, Residency, Texture};

/// The largest width and height in the mip tail, which loads first and is never evicted.
const MIP_TAIL_DIMENSION: u32 = 16;
/// A level of at most this many texels decodes too quickly to need its own job, or a worker.
pub const SMALL_LEVEL_TEXELS: u64 = 128 * 128;

/// A parsed header, with the format and the levels that the device and the options allow.
#[derive(Debug)]
pub struct MipChain {
    pub texture: Arc<Texture>,
    /// A copy of the texture's, which spares each footprint request an indirection.
    pub base_extent: Extent,
    /// The finest level within the device's size limit.
    pub finest_level: MipLevel,
    /// The linear format of every image that needs no fallback.
    preferred_format: Format,
    is_srgb: bool,
    capabilities: Capabilities,
}

impl MipChain {
    pub fn new(texture: Texture, options: Options, config: &Config) -> Self {
        let capabilities = config.effective_capabilities();
        let format = options.select_format(&texture, capabilities);
        let base_extent = texture.extent();
        Self {
            texture: Arc::new(texture),
            base_extent,
            finest_level: finest_level_within(base_extent, config.max_side),
            preferred_format: format.to_linear(),
            is_srgb: format.is_srgb(),
            capabilities,
        }
    }

    /// The image that holds `first_level` and all coarser levels.
    pub fn image_from(&self, first_level: MipLevel) -> Residency {
        let extent = self.base_extent.mip(first_level);
        Residency {
            base_extent: self.base_extent,
            first_level,
            format: self.preferred_format.or_fallback(extent, self.capabilities),
            srgb: self.is_srgb,
        }
    }

    /// The first image to load, given that no level finer than `finest_level` can be.
    pub fn mip_tail(&self, finest_level: MipLevel) -> Residency {
        self.image_from(finest_level_within(self.base_extent, MIP_TAIL_DIMENSION).max(finest_level))
    }

    /// Whether a larger image may be block-compressed while `mip_tail` is not. A GPU copy then
    /// cannot restore the mip tail.
    pub fn needs_mip_tail_copy(&self, mip_tail: Residency) -> bool {
        let mut larger_images =
            (0..mip_tail.first_level.0).map(|level| self.image_from(MipLevel(level)));
        !mip_tail.format.is_compressed() && larger_images.any(|image| image.format.is_compressed())
    }

    /// The image to load after the one that starts at `resident_level`, toward a finer `target_level`.
    pub fn next_image(
        &self,
        resident_level: MipLevel,
        target_level: MipLevel,
        skip_small_levels: bool,
    ) -> Residency {
        let is_small = |&level: &MipLevel| self.base_extent.mip(level).area() <= SMALL_LEVEL_TEXELS;
        let mut level = resident_level.finer().unwrap_or(resident_level);
        if skip_small_levels && let Some(small_level) = self.base_extent.mip_levels().find(is_small)
        {
            level = level.min(small_level.max(target_level));
        }
        let image = self.image_from(level);
        // A block-compressed image can be as small as the uncompressed one a level coarser.
        let finer_level = level.finer().filter(|&finer_level| finer_level >= target_level);
        let finer_image = finer_level.map(|finer_level| self.image_from(finer_level));
        finer_image.filter(|&finer_image| !image.is_much_smaller_than(finer_image)).unwrap_or(image)
    }
}

/// The finest level of a chain whose width and height are at most `max_dimension`, or else 1x1.
fn finest_level_within(base_extent: Extent, max_dimension: u32) -> MipLevel {
    let fits = |&level: &MipLevel| {
        let Extent { width, height } = base_extent.mip(level);
        width.max(height) <= max_dimension.max(1)
    };
    base_extent.mip_levels().find(fits).unwrap_or_default()
}
