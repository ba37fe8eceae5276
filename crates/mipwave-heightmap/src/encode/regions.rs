//! Splitting of a world into regions of one size.
//!
//! The world is encoded as one map, and each region copies its blocks. Regions that share an edge
//! therefore hold identical blocks along it.

use mipwave_container::FileKind;
use mipwave_types::Heights;

use super::chain::encode_padded;
use super::context::LevelContext;
use super::level::encode_level;
use super::options::{Effort, Options};
use crate::grid::SampleGrid;
use crate::mips::downsample;
use crate::rect::copy_rect;
use crate::stats::measure_mip_chain;
use crate::{Error, ErrorStats, Extent, Heightmap, Layout, Limits, MipLevel, Rect};

/// The side of a region. At a power of two, regions abut; at one more, they share an edge row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionSize(u32);

impl RegionSize {
    /// Accepts 8, 9, 16, 17 and so on up to 65536: the sizes whose mips align across regions.
    ///
    /// # Errors
    /// If `side` is any other size.
    pub fn new(side: u32) -> Result<Self, Error> {
        let size = Self(side);
        let is_in_range = (8..=Limits::FORMAT.max_heightmap_dimension).contains(&side);
        if is_in_range && size.stride().is_power_of_two() {
            Ok(size)
        } else {
            Err(Error::InvalidRegionSize(side))
        }
    }

    /// The distance from one region to the next, in samples.
    pub fn stride(self) -> u32 {
        self.0 & !1
    }

    fn extent(self) -> Extent {
        Extent::new(self.0, self.0)
    }

    /// The columns and rows of regions that cover `world`.
    fn grid(self, world: Extent) -> Extent {
        let count = |length: u32| (length - self.0 % 2).div_ceil(self.stride()).max(1);
        Extent::new(count(world.width), count(world.height))
    }

    /// The samples that a `grid` of regions covers.
    fn padded_extent(self, grid: Extent) -> Extent {
        let length = |count: u32| (count - 1) * self.stride() + self.0;
        Extent::new(length(grid.width), length(grid.height))
    }
}

/// One square of a world.
#[derive(Clone, Debug)]
pub struct Region {
    /// The column index. The region starts at the world's sample `column * stride`.
    pub column: u32,
    /// The row index.
    pub row: u32,
    /// The heights. Samples outside the world replicate its edge.
    pub map: Heightmap,
}

/// Splits a world into regions, row by row, with one texture size and one set of shader constants.
///
/// # Errors
/// As for [`encode`](crate::encode()), where the size includes the padding to whole regions.
pub fn encode_regions(
    source: Heights<impl AsRef<[f32]>>,
    size: RegionSize,
    options: &Options,
) -> Result<Vec<Region>, Error> {
    let source = SampleGrid::new(&source)?;
    let grid = size.grid(source.extent);
    let padded_extent = size.padded_extent(grid);
    Limits::FORMAT.check(FileKind::Heightmap, padded_extent)?;
    let world = encode_padded(source, padded_extent, options)?;
    let region =
        |(column, row)| Region { column, row, map: extract_region(&world, size, column, row) };
    Ok(Rect::from(grid).points().map(region).collect())
}

fn extract_region(world: &Heightmap, size: RegionSize, column: u32, row: u32) -> Heightmap {
    let Layout { format, mip_filter, scale, .. } = world.layout;
    let layout = Layout::new(size.extent(), format, mip_filter, scale);
    let mut region = Heightmap::zeroed(layout, world.sea, world.simd);
    let mut heights = Vec::new();
    for (index, level) in region.layout.levels.clone().into_iter().enumerate() {
        let stride = size.stride() >> index;
        let rect = Rect { x: column * stride, y: row * stride, ..level.extent.into() };
        if !level.is_exact() {
            for (block_index, (x, y)) in level.blocks().zip(rect.cells(level.block).points()) {
                region.blocks[block_index] =
                    world.blocks[world.layout.levels[index].block_index(x, y)];
            }
            continue;
        }
        heights = if stride > 0 {
            world.level_view(&world.layout.levels[index]).decode_to_vec(rect)
        } else {
            // With shared edges, a region's 1x1 mip has no counterpart in the world.
            downsample(
                mip_filter,
                SampleGrid::from_internal(Extent::new(2, 2), &heights),
                level.extent,
            )
        };
        let context = LevelContext::new(&region, level, Effort::Fast);
        let source = SampleGrid::from_internal(level.extent, &heights);
        encode_level(&context, source, &mut region.blocks[level.blocks()]);
    }
    region
}

impl ErrorStats {
    /// Like [`measure_mips`](Self::measure_mips), for the result of [`encode_regions`].
    ///
    /// Each sample of the world counts once. The 1x1 mip of regions that share edges is omitted.
    ///
    /// # Errors
    /// If `regions` are not the regions of `size` that cover `source`.
    pub fn measure_regions(
        regions: &[Region],
        size: RegionSize,
        source: Heights<impl AsRef<[f32]>>,
    ) -> Result<Vec<Self>, Error> {
        let source = SampleGrid::new(&source)?;
        let grid = size.grid(source.extent);
        if regions.len() as u64 != grid.area() {
            return Err(Error::RegionCountMismatch { expected: grid.area(), found: regions.len() });
        }
        if let Some(region) = regions.iter().find(|region| region.map.extent() != size.extent()) {
            return Err(Error::SizeMismatch(region.map.extent(), size.extent()));
        }
        let decode_strip = |level: MipLevel, strip: Rect, out: &mut [f32]| {
            let stride = size.stride() >> level.0;
            // A shared edge is read from the region that it starts, or else from the last region.
            let cells = strip.cells(Extent::new(stride, stride));
            let cells = Rect { y: cells.y.min(grid.height - 1), ..cells }.clipped(grid.into());
            for (column, row) in cells.points() {
                let map = &regions[Rect::from(grid).index(column, row)].map;
                let level = map.layout.level(level)?;
                let bounds = Rect { x: column * stride, y: row * stride, ..level.extent.into() };
                let overlap = bounds.clipped(strip);
                let local = Rect { x: overlap.x - bounds.x, y: overlap.y - bounds.y, ..overlap };
                copy_rect(
                    overlap,
                    (overlap, &map.level_view(level).decode_to_vec(local)),
                    (strip, out),
                );
            }
            Ok(())
        };
        let layout = &regions[0].map.layout;
        let level_count = layout.level_count().min(size.stride().ilog2() as u8 + 1);
        measure_mip_chain(
            source,
            size.padded_extent(grid),
            layout.mip_filter,
            level_count,
            decode_strip,
        )
    }
}
