//! Encoding a heightmap.

use std::mem::MaybeUninit;

use mipwave::heightmap::{self, Heights, Options};
use mipwave::{Extent, FileKind, Limits};

use crate::arguments::{bad_argument, check_capacity, parse_enum, required, slice};
use crate::status::{Result, guard};
use crate::{Effort, Heightmap, Size, Status};

/// How heights are stored in a 128-bit block.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightFormat {
    /// 8 bits a sample, as a minimum, a maximum and indices. It has no holes.
    Classic = 0,
    /// 8 bits a sample.
    Dense8 = 1,
    /// 4 bits a sample.
    Dense4 = 2,
    /// 2 bits a sample.
    Dense2 = 3,
}

impl From<heightmap::Format> for HeightFormat {
    fn from(format: heightmap::Format) -> Self {
        match format {
            heightmap::Format::Classic => Self::Classic,
            heightmap::Format::Dense8 => Self::Dense8,
            heightmap::Format::Dense4 => Self::Dense4,
            heightmap::Format::Dense2 => Self::Dense2,
        }
    }
}

/// How a sample of a heightmap's mip comes from the 2x2 samples below it.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MipFilter {
    /// Point for the dense formats, and max for classic.
    Default = 0,
    /// No mips.
    None = 1,
    /// The first sample, so that mips keep the source's own vertices. Best for drawing.
    Point = 2,
    /// Never below the source or the decoded mip 0. Safe for culling.
    Max = 3,
    /// Never above the source or the decoded mip 0. Safe for culling.
    Min = 4,
    /// The average.
    Mean = 5,
}

/// How to encode a heightmap. Start from mipwave_heightmap_settings().
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct HeightmapSettings {
    /// A MipwaveHeightFormat.
    pub format: u32,
    /// A MipwaveMipFilter.
    pub mip_filter: u32,
    /// A MipwaveEffort.
    pub effort: u32,
    /// Unless it is 0, the smallest format with no error above this is used in place of `format`.
    pub max_error: f32,
    /// A height that marks holes, as NaN and FLT_MAX always do. NaN for none.
    pub nodata: f32,
    /// The lowest and highest heights to plan for, or two NaNs to take them from the map. Heights
    /// outside are never clamped, but have about twice the error.
    pub height_range: [f32; 2],
}

/// The default settings: dense blocks at 8 bits a sample, with mips.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_heightmap_settings() -> HeightmapSettings {
    HeightmapSettings {
        format: HeightFormat::from(heightmap::Format::default()) as u32,
        mip_filter: MipFilter::Default as u32,
        effort: Effort::Normal as u32,
        max_error: 0.0,
        nodata: f32::NAN,
        height_range: [f32::NAN; 2],
    }
}

/// Compresses tightly packed rows of heights, and builds their mips.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_heightmap_encode(
    heights: *const f32,
    height_count: usize,
    size: Size,
    settings: Option<&HeightmapSettings>,
    map: Option<&mut MaybeUninit<*mut Heightmap>>,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let heights = unsafe { slice("heights", heights, height_count) }?;
        let settings = required("settings", settings)?;
        let map = required("map", map)?;
        let extent = Extent::new(size.width, size.height);
        let options = settings.to_options()?;
        Limits::FORMAT.check(FileKind::Heightmap, extent)?;
        let heights = &heights[..check_capacity("heights", height_count, extent.area())?];
        let source = Heights::new(extent, heights)
            .map_err(heightmap::Error::from)?
            .with_nodata(settings.nodata);
        map.write(Heightmap::into_handle(match settings.max_error {
            0.0 => heightmap::encode(source, &options)?,
            bound if bound > 0.0 => {
                heightmap::encode_with_max_error(source, bound.into(), &options)?
            }
            bound => {
                return Err(bad_argument(format_args!("max_error must be 0 or more, not {bound}")));
            }
        }));
        Ok(())
    })
}

impl HeightmapSettings {
    fn to_options(self) -> Result<Options> {
        use heightmap::Effort::*;
        let filters = [&[None], &heightmap::MipFilter::ALL.map(Some)[..]].concat();
        Ok(Options {
            format: parse_enum("MipwaveHeightFormat", self.format, &heightmap::Format::ALL)?,
            mip_filter: parse_enum("MipwaveMipFilter", self.mip_filter, &filters)?,
            effort: parse_enum("MipwaveEffort", self.effort, &[Fast, Normal, Best])?,
            height_range: Some(self.height_range)
                .filter(|range| !range.iter().all(|bound| bound.is_nan())),
            ..Options::default()
        })
    }
}
