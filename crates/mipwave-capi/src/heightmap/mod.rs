//! Heightmaps: loading, saving and uploading.

mod edit;
mod encode;
mod query;

pub use edit::*;
pub use encode::*;
pub use query::*;

use std::mem::MaybeUninit;

use mipwave::heightmap;

use crate::arguments::{check_capacity, required, slice, slice_mut};
use crate::status::guard;
use crate::{Buffer, Limits, Size, Status, mipwave_limits};

/// A compressed heightmap with its mips. It is queried, edited and uploaded as it is.
#[derive(Debug)]
pub struct Heightmap {
    map: heightmap::Heightmap,
    /// The texture rectangles that the last edit changed.
    dirty: Vec<Rect>,
}

impl Heightmap {
    fn into_handle(map: heightmap::Heightmap) -> *mut Self {
        Box::into_raw(Box::new(Self { map, dirty: Vec::new() }))
    }
}

/// A rectangle of samples or texels.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// The first column.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl From<Rect> for heightmap::Rect {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self { x, y, width, height }
    }
}

/// A heightmap's layout, and that of the one GPU texture that holds all its mips.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeightmapInfo {
    /// Of mip 0. Sides halve rounding up, so 1025 becomes 513.
    pub size: Size,
    /// The mips, counting mip 0.
    pub mip_count: u32,
    /// The block format.
    pub format: HeightFormat,
    /// Of the GPU texture, which has a single level.
    pub texture_size: Size,
    /// 16 for the dense formats (RGBA32), or 4 for classic (R32).
    pub texel_bytes: u32,
    /// The `map` argument of the functions that `mipwave height shader` prints.
    pub shader_constants: [i32; 4],
}

/// Verifies and copies a .mwh file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_heightmap_load(
    file: *const u8,
    file_size: usize,
    map: Option<&mut MaybeUninit<*mut Heightmap>>,
) -> Status {
    // SAFETY: the same rules hold for both functions.
    unsafe { mipwave_heightmap_load_with_limits(file, file_size, Some(&mipwave_limits()), map) }
}

/// Like mipwave_heightmap_load(), and refuses a file over `limits`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_heightmap_load_with_limits(
    file: *const u8,
    file_size: usize,
    limits: Option<&Limits>,
    map: Option<&mut MaybeUninit<*mut Heightmap>>,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let file = unsafe { slice("file", file, file_size) }?;
        let map = required("map", map)?;
        map.write(Heightmap::into_handle(heightmap::Heightmap::from_bytes(
            file,
            &(*required("limits", limits)?).into(),
        )?));
        Ok(())
    })
}

/// Writes the map, with its edits, as a .mwh file.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_heightmap_save(
    map: Option<&Heightmap>,
    file: Option<&mut MaybeUninit<Buffer>>,
) -> Status {
    guard(|| {
        required("file", file)?.write(required("map", map)?.map.to_bytes().into());
        Ok(())
    })
}

/// Describes the map. Edits change none of this.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_heightmap_info(
    map: Option<&Heightmap>,
    info: Option<&mut MaybeUninit<HeightmapInfo>>,
) -> Status {
    guard(|| {
        let layout = required("map", map)?.map.layout();
        required("info", info)?.write(HeightmapInfo {
            size: layout.extent().into(),
            mip_count: layout.level_count().into(),
            format: layout.format().into(),
            texture_size: layout.texture_extent().into(),
            texel_bytes: layout.texel_size(),
            shader_constants: layout.shader_constants(),
        });
        Ok(())
    })
}

/// Copies a rectangle of the GPU texture to `texels`, as tightly packed rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_heightmap_texels(
    map: Option<&Heightmap>,
    rect: Rect,
    texels: *mut u8,
    texels_size: usize,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let texels = unsafe { slice_mut("texels", texels, texels_size) }?;
        let map = &required("map", map)?.map;
        let rect = heightmap::Rect::from(rect);
        let is_whole = rect == map.layout().texture_extent().into();
        let bytes = if is_whole { map.texture() } else { map.texels(rect)?.into() };
        texels[..check_capacity("texels", texels_size, bytes.len() as u64)?]
            .copy_from_slice(&bytes);
        Ok(())
    })
}

/// Frees a heightmap.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_heightmap_free(map: Option<Box<Heightmap>>) {
    drop(map);
}
