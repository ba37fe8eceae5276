//! A mip chain to write, and its validation.

use mipwave_types::{Extent, Format, MipLevel};

use crate::Error;

/// The longest side. A level of this size still has a pitch that DDS can store.
const MAX_DIMENSION: u32 = 1 << 16;

/// A 2D texture to write.
#[derive(Clone, Copy, Debug)]
pub struct GpuTexture<'a> {
    /// The format of the texels.
    pub format: Format,
    /// The size of the first level, in texels.
    pub extent: Extent,
    /// The levels from the largest down, with no padding between rows. The chain may stop early.
    pub levels: &'a [&'a [u8]],
    /// Keys and values, which only KTX2 stores. They override its own `KTXwriter` and `KTXswizzle`,
    /// and of equal keys the last is kept.
    pub metadata: &'a [(&'a str, &'a str)],
}

impl GpuTexture<'_> {
    pub(super) fn validate(&self) -> Result<(), Error> {
        let Self { format, extent, levels, .. } = *self;
        if extent.area() == 0 || extent.width.max(extent.height) > MAX_DIMENSION {
            return Err(Error::InvalidGpuExtent { extent, limit: MAX_DIMENSION });
        }
        if !(1..=extent.mip_count().into()).contains(&levels.len()) {
            return Err(Error::WrongLevelCount { extent, found: levels.len() });
        }
        for (level, bytes) in (0..).map(MipLevel).zip(levels) {
            let expected = format.image_bytes(extent.mip(level)) as u64;
            if bytes.len() as u64 != expected {
                return Err(Error::WrongLevelLength { level, expected, found: bytes.len() });
            }
        }
        Ok(())
    }
}
