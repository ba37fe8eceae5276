//! A heightmap as one GPU texture.
//!
//! Block grids do not halve as a GPU's mips do, so the texture has a single level: the grid of mip
//! 0, then the blocks of the smaller mips and the tables, in one run that wraps at the same width.

use std::borrow::Cow;
use std::ops::Range;

use mipwave_types::Format as GpuFormat;

use crate::{Error, Extent, Format, Heightmap, Layout, Rect, gpu_tables};

/// The type of the texture's channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Carrier {
    /// RGBA32UI for dense formats, R32UI for classic.
    Integer,
    /// RGBA32F for dense formats, R32F for classic.
    Float,
}

impl Layout {
    /// The size of the texture that holds every mip.
    pub fn texture_extent(&self) -> Extent {
        self.blocks_to_texels(self.block_atlas().into()).extent()
    }

    /// The GPU format of that texture.
    pub fn texture_format(&self, carrier: Carrier) -> GpuFormat {
        match (self.format, carrier) {
            (Format::Classic, Carrier::Integer) => GpuFormat::R32Uint,
            (Format::Classic, Carrier::Float) => GpuFormat::R32Float,
            (_, Carrier::Integer) => GpuFormat::Rgba32Uint,
            (_, Carrier::Float) => GpuFormat::Rgba32Float,
        }
    }

    /// The bytes of a texel: 16 for dense formats (RGBA32, one block), 4 for classic (R32).
    pub fn texel_size(&self) -> u32 {
        self.texture_format(Carrier::Integer).block_bytes() as u32
    }

    /// The `map` argument of the shader's functions. Regions of one world have the same.
    pub fn shader_constants(&self) -> [i32; 4] {
        let (extent, scale) = (self.extent(), self.scale);
        let bytes = [scale.exponent, scale.shift, self.level_count(), self.format as u8];
        [extent.width as i32, extent.height as i32, scale.center, i32::from_le_bytes(bytes)]
    }

    /// The texture's size in blocks.
    pub(crate) fn block_atlas(&self) -> Extent {
        let width = self.levels[0].grid.width;
        Extent::new(width, self.table_range().end.div_ceil(width as usize) as u32)
    }

    /// The indices of the atlas's texels that hold the shader's tables. Classic maps have none.
    ///
    /// They start at an upper bound of the number of blocks, which a shader computes without a loop
    /// over the levels: 43/128 exceeds the third that mips add, and the other terms cover rounding
    /// up to whole blocks and the exact levels.
    pub(crate) fn table_range(&self) -> Range<usize> {
        let grid = self.levels[0].grid;
        let base = grid.area() as usize;
        let start = if self.format == Format::Classic || self.levels.len() == 1 {
            self.levels.last().map_or(0, |level| level.blocks().end)
        } else {
            let mip_bound = (base >> 2) + (base >> 4) + (base >> 6) + (base >> 7);
            base + mip_bound + (grid.width + grid.height) as usize + 64
        };
        start..start + gpu_tables::texel_count(self.format)
    }

    /// The texels that hold a rectangle of the atlas's blocks.
    pub(crate) fn blocks_to_texels(&self, blocks: Rect) -> Rect {
        if self.format == Format::Classic { blocks.scaled(Extent::new(2, 2)) } else { blocks }
    }
}

impl Heightmap {
    /// The whole texture, row by row with no padding. Dense formats copy nothing.
    pub fn texture(&self) -> Cow<'_, [u8]> {
        match self.layout.format {
            Format::Classic => self.copy_texels(self.layout.texture_extent().into()).into(),
            _ => self.blocks.as_flattened().into(),
        }
    }

    /// A rectangle of the texture, such as an edit returns, row by row with no padding.
    ///
    /// # Errors
    /// If `rect` is not within the texture.
    pub fn texels(&self, rect: Rect) -> Result<Vec<u8>, Error> {
        rect.check_within(self.layout.texture_extent())?;
        Ok(self.copy_texels(rect))
    }

    fn copy_texels(&self, rect: Rect) -> Vec<u8> {
        let (block_atlas, texel_size) =
            (Rect::from(self.layout.block_atlas()), self.layout.texel_size());
        let mut bytes = Vec::with_capacity(rect.extent().area() as usize * texel_size as usize);
        for (x, y) in rect.points() {
            if self.layout.format == Format::Classic {
                let words = self.blocks[block_atlas.index(x / 2, y / 2)].as_chunks::<4>().0;
                bytes.extend(words[(y % 2 * 2 + x % 2) as usize]);
            } else {
                bytes.extend(self.blocks[block_atlas.index(x, y)]);
            }
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MipFilter;

    #[test]
    fn tables_never_overlap_the_blocks() {
        let near_powers_of_two =
            (0..=16).flat_map(|log2| [1 << log2, (1 << log2) + 1, (3 << log2) + 1]);
        let dimensions: Vec<u32> =
            (1..70).chain(near_powers_of_two).filter(|&size| size <= 65536).collect();
        for format in Format::ALL {
            for (&width, &height) in
                dimensions.iter().flat_map(|width| std::iter::repeat(width).zip(&dimensions))
            {
                let layout = Layout::new(
                    Extent::new(width, height),
                    format,
                    MipFilter::Point,
                    Default::default(),
                );
                let block_count = layout.levels.last().unwrap().blocks().end;
                assert!(block_count <= layout.table_range().start, "{width}x{height} as {format}");
            }
        }
    }
}
