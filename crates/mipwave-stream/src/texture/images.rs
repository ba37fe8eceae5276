//! The cache's model of one texture's GPU images, and the events that change them.

use std::iter;

use crate::scheduler::LevelGroup;
use crate::{Capabilities, Event, Residency, Upload};

/// The images of a texture whose mip tail has loaded.
#[derive(Debug)]
pub struct ResidentImages {
    pub shown: Residency,
    /// The first image that was shown. Eviction stops at its size.
    mip_tail: Residency,
    /// The texels of `mip_tail`, coarsest level first, if a GPU copy may be unable to restore it.
    mip_tail_texels: Vec<u8>,
}

impl ResidentImages {
    pub fn new(mip_tail: Residency, mip_tail_texels: Vec<u8>) -> Self {
        Self { shown: mip_tail, mip_tail, mip_tail_texels }
    }

    pub fn heap_bytes(&self) -> usize {
        self.mip_tail_texels.capacity()
    }

    /// The image that remains after one eviction from `image`.
    ///
    /// It skips a level whose uncompressed fallback would free little or nothing.
    fn smaller_image(&self, image: Residency) -> Option<Residency> {
        let levels = image.levels().skip(1).take_while(|&level| level <= self.mip_tail.first_level);
        let mut smaller_images = levels.map(|first_level| {
            // The device supports `image.format`, so only the size can force the fallback.
            let extent = image.base_extent.mip(first_level);
            let format = image.format.or_fallback(extent, Capabilities::ALL);
            Residency { first_level, format, ..image }
        });
        smaller_images.find(|smaller| smaller.is_much_smaller_than(image))
    }

    /// The levels that `image` has beyond the next smaller image. `bytes` is the size of `image`.
    pub fn finest_group(&self, image: Residency) -> LevelGroup {
        group_levels(image, self.smaller_image(image), image.bytes())
    }

    /// The groups that successive evictions remove from the shown image.
    pub fn evictable_groups(&self) -> impl Iterator<Item = LevelGroup> {
        let mut image = self.shown;
        iter::from_fn(move || {
            let smaller = self.smaller_image(image)?;
            let group = group_levels(image, Some(smaller), image.bytes() - smaller.bytes());
            image = smaller;
            Some(group)
        })
    }

    /// The next smaller image, if its format differs from the shown one's, so that it must be decoded.
    pub fn smaller_image_to_decode(&self) -> Option<Residency> {
        self.smaller_image(self.shown).filter(|smaller| smaller.format != self.shown.format)
    }

    /// The number of bytes that [`shrink`](Self::shrink) uploads.
    pub fn shrink_upload_bytes(&self) -> usize {
        if self.shrink_target().format == self.shown.format {
            0
        } else {
            self.mip_tail_texels.len()
        }
    }

    /// Shows a smaller image without decoding: the next smaller one if possible, or the mip tail.
    pub fn shrink(&mut self, emit: &mut dyn FnMut(Event)) {
        let image = self.shrink_target();
        if image.format == self.shown.format {
            emit(Event::Shrink(image));
        } else {
            self.upload_mip_tail(emit);
        }
        self.shown = image;
    }

    fn shrink_target(&self) -> Residency {
        let smaller = self.smaller_image(self.shown);
        smaller.filter(|smaller| smaller.format == self.shown.format).unwrap_or(self.mip_tail)
    }

    fn upload_mip_tail(&self, emit: &mut dyn FnMut(Event)) {
        let image = self.mip_tail;
        emit(Event::Begin(image));
        let mut offset = 0;
        for level in image.levels().rev() {
            let rows = 0..image.base_extent.mip(level).height;
            let bytes = &self.mip_tail_texels[offset..][..image.level_bytes(level)];
            offset += bytes.len();
            emit(Event::Upload(Upload { image, level, rows, bytes }));
        }
        emit(Event::Show { image, kept: None });
    }
}

/// Groups the levels of `image` that are not in `smaller`. Without `smaller`, it is the first level.
pub fn group_levels(image: Residency, smaller: Option<Residency>, bytes: usize) -> LevelGroup {
    let finest_level = image.first_level;
    let coarsest_level =
        smaller.and_then(|smaller| smaller.first_level.finer()).unwrap_or(finest_level);
    let sample_count = image.base_extent.mip(coarsest_level).area();
    LevelGroup { finest_level, coarsest_level, sample_count, bytes }
}
