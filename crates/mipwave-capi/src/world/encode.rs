//! Encoding a world.

use std::mem::MaybeUninit;

use mipwave::world::{self, Format, Heights, Options, Placement};
use mipwave::{Extent, FileKind, Limits, heightmap};

use crate::arguments::{check_capacity, parse_enum, required, slice};
use crate::status::guard;
use crate::{Buffer, HeightFormat, Size, Status};

/// How to encode a world. Start from mipwave_world_settings().
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct WorldSettings {
    /// The largest error of any sample. 0 is lossless.
    pub max_error: f64,
    /// The x and z of the first sample.
    pub origin: [f64; 2],
    /// The distance between columns, and between rows.
    pub spacing: [f64; 2],
    /// The dense MipwaveHeightFormat that mipwave_heightmap_load() converts the file to.
    pub format: u32,
    /// A height that marks holes, as NaN and FLT_MAX always do. NaN for none.
    pub nodata: f32,
}

/// The default settings for `max_error`: samples 1 m apart from the origin, and 8-bit blocks.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_world_settings(max_error: f64) -> WorldSettings {
    let Placement { origin, spacing } = Placement::default();
    WorldSettings {
        max_error,
        origin,
        spacing,
        format: HeightFormat::Dense8 as u32,
        nodata: f32::NAN,
    }
}

/// Compresses tightly packed rows of heights to a .mwh file with wavelet storage.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_world_encode(
    heights: *const f32,
    height_count: usize,
    size: Size,
    settings: Option<&WorldSettings>,
    file: Option<&mut MaybeUninit<Buffer>>,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let heights = unsafe { slice("heights", heights, height_count) }?;
        let &WorldSettings { max_error, origin, spacing, format, nodata } =
            required("settings", settings)?;
        let file = required("file", file)?;
        let options = Options {
            block_format: parse_enum("MipwaveHeightFormat", format, &Format::ALL)?,
            placement: Placement { origin, spacing },
            ..Options::new(max_error)
        };
        let extent = Extent::new(size.width, size.height);
        Limits::FORMAT.check(FileKind::Heightmap, extent)?;
        let heights = &heights[..check_capacity("heights", height_count, extent.area())?];
        let source = Heights::new(extent, heights).map_err(heightmap::Error::from)?;
        file.write(world::encode(source.with_nodata(nodata), &options)?.into());
        Ok(())
    })
}
