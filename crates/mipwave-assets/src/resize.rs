//! The extent that `max-size` and `round-size` give an image, and resampling to it.

use std::borrow::Cow;

use mipwave::Extent;
use mipwave::io::check_available_memory;
use mipwave::texture::{Capabilities, Description, Format, Image, resample};

use crate::Error;

/// Constraints on the extent of mip 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct SizeRule {
    max_dimension: Option<u32>,
    rounds_to_blocks: bool,
}

impl SizeRule {
    /// # Errors
    /// If no extent satisfies the constraints.
    pub fn new(max_dimension: Option<u32>, rounds_to_blocks: bool) -> Result<Self, Error> {
        let rule = Self { max_dimension, rounds_to_blocks };
        match max_dimension {
            Some(max_size) if max_size < rule.alignment() => {
                Err(Error::MaxSizeTooSmall { max_size, minimum: rule.alignment() })
            }
            _ => Ok(rule),
        }
    }

    /// Whether some rule turns `source` into `target`.
    #[cfg(feature = "compare")]
    pub fn can_produce(source: Extent, target: Extent) -> bool {
        let longest = target.width.max(target.height);
        [false, true].into_iter().any(|rounds_to_blocks| {
            let alignment = Self { max_dimension: None, rounds_to_blocks }.alignment();
            let rules =
                (longest..longest + alignment).map(|max| Self::new(Some(max), rounds_to_blocks));
            rules.flatten().any(|rule| rule.apply(source) == target)
        })
    }

    /// Shrinks `extent` to the limit, keeping its aspect ratio, and rounds each dimension to the
    /// nearest multiple of the alignment within that limit.
    pub fn apply(self, extent: Extent) -> Extent {
        let alignment = u64::from(self.alignment());
        let limit = u64::from(self.max_dimension.unwrap_or(u32::MAX));
        let longest = u64::from(extent.width.max(extent.height));
        let scale = |dimension: u32| {
            let numerator = u64::from(dimension) * longest.min(limit);
            let denominator = longest * alignment;
            let multiple = (numerator + denominator / 2) / denominator;
            (multiple.clamp(1, limit / alignment) * alignment) as u32
        };
        Extent::new(scale(extent.width), scale(extent.height))
    }

    fn alignment(self) -> u32 {
        let block_format = Format::select(4, Capabilities::BC);
        if self.rounds_to_blocks { block_format.block_dimension() } else { 1 }
    }
}

/// Resamples `image` with the filter of its mips, or by copying texels if it `is_exact`.
pub fn resize<'a>(
    image: Cow<'a, Image<'static>>,
    extent: Extent,
    description: &Description,
    is_exact: bool,
) -> Result<Image<'a>, Error> {
    if extent == image.extent() {
        return Ok(match image {
            Cow::Owned(image) => image,
            Cow::Borrowed(image) => Image::new(extent, image.channels(), image.texels())
                .expect("the texels already form an image"),
        });
    }
    // The filter holds the source as RGBA, and the result as floats and as RGBA.
    check_available_memory(image.extent(), 4 * image.extent().area() + 20 * extent.area())?;
    if is_exact {
        Ok(resample_nearest(&image, extent))
    } else {
        Ok(resample(&image, extent, description)?)
    }
}

/// Copies the texel under the center of each new texel, so that no new value appears.
fn resample_nearest(image: &Image, extent: Extent) -> Image<'static> {
    let source = image.extent();
    let texel_bytes = image.channels().count();
    let to_source = |position: u32, len: u32, source_len: u32| {
        ((2 * u64::from(position) + 1) * u64::from(source_len) / (2 * u64::from(len))) as usize
    };
    let mut texels = Vec::with_capacity(extent.area() as usize * texel_bytes);
    for y in 0..extent.height {
        let row_start = to_source(y, extent.height, source.height) * source.width as usize;
        for x in 0..extent.width {
            let index = row_start + to_source(x, extent.width, source.width);
            texels.extend_from_slice(&image.texels()[index * texel_bytes..][..texel_bytes]);
        }
    }
    Image::new(extent, image.channels(), texels).expect("the loops fill the extent")
}
