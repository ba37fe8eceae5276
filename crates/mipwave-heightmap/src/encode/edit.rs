//! In-place editing of a compressed map.

use super::classic;
use super::context::LevelContext;
use super::dirty_rects::find_dirty_rects;
use super::level::encode_block;
use super::options::Effort;
use crate::edit_cache::SourceBlockCache;
use crate::error::check_length;
use crate::grid::SampleGrid;
use crate::layout::{Level, to_coarser_level};
use crate::mips::{downsample, expand_bounds};
use crate::rect::copy_rect;
use crate::{Error, Extent, Format, Heightmap, Heights, Rect};

impl Heightmap {
    /// Writes `heights`, row by row, over `rect` of mip 0, and updates the mips.
    ///
    /// Only blocks whose heights change are encoded again, and no height is clamped. Returns the
    /// rectangles of the [texture](Self::texels) to upload.
    ///
    /// Partly edited blocks keep their `f32` heights until [`finish_edits`](Self::finish_edits), so
    /// that repeated edits do not accumulate error in the samples next to them.
    ///
    /// # Errors
    /// If `rect` is not within the map, `heights` is not its size, or the format is classic and
    /// `heights` has a hole. The map is then unchanged.
    pub fn edit(&mut self, rect: Rect, heights: &[f32]) -> Result<Vec<Rect>, Error> {
        rect.check_within(self.extent())?;
        check_length(rect.extent(), heights)?;
        if heights.is_empty() {
            return Ok(Vec::new());
        }
        let source = Heights::new(rect.extent(), heights)?;
        let source = SampleGrid::new(&source)?;
        if self.layout.format == Format::Classic {
            classic::check_no_holes(source, (rect.x, rect.y))?;
        }
        let heights = heights.iter().map(|&raw| source.normalize_hole(raw)).collect();
        let mut change = Patch { rect, heights };
        let mut dirty_rects = Vec::new();
        for level in self.layout.levels.clone() {
            let targets = apply_change(self, level, &change);
            dirty_rects.extend(find_dirty_rects(
                &self.layout,
                &level,
                change.rect.cells(level.block),
            ));
            change = downsample_change(self, &level, &targets, change.rect);
        }
        Ok(dirty_rects)
    }

    /// Frees the heights that [`edit`](Self::edit) keeps. Later edits start from decoded heights.
    pub fn finish_edits(&mut self) {
        self.edit_cache = SourceBlockCache::default();
    }
}

/// Encodes the blocks of `level` that `change` modifies. Returns the uncompressed heights of every
/// block that it intersects.
fn apply_change(map: &mut Heightmap, level: Level, change: &Patch) -> Patch {
    // Align to whole blocks, and to the 2x2 footprints of the next mip.
    let alignment = Extent::new(level.block.width.max(2), level.block.height.max(2));
    let aligned = change.rect.cells(alignment).scaled(alignment).clipped(level.extent.into());
    let decoded = Patch::decode(map, &level, aligned);
    let mut targets = decoded.clone();
    let context = LevelContext::new(map, level, Effort::Normal);
    for (column, row) in aligned.cells(level.block).points() {
        let index = level.block_index(column, row);
        let rect = context.sample_rect(column, row, 1);
        let mut block =
            map.edit_cache.get(index).map_or_else(|| decoded.crop(rect).heights, Vec::from);
        let mut changed_count = 0;
        for (target, (x, y)) in block.iter_mut().zip(rect.points()) {
            let Some(height) = change.get(x, y) else { continue };
            // A brush writes back the decoded heights around its tip. They are not changes.
            let is_write_back = level.offset == 0 && is_same_height(height, decoded.height(x, y));
            if !is_write_back && !is_same_height(height, *target) {
                *target = height;
                changed_count += 1;
            }
        }
        copy_rect(rect, (rect, &block), (aligned, &mut targets.heights));
        if changed_count > 0 {
            let source = SampleGrid::from_internal(rect.extent(), &block);
            map.blocks[index] = encode_block(&context, source, rect.extent().into());
            if changed_count == block.len() {
                map.edit_cache.remove(index);
            } else {
                map.edit_cache.insert(index, block.into());
            }
        }
    }
    targets
}

/// The change to the next mip after `changed` of `level` was edited. `targets` covers `changed`.
fn downsample_change(map: &Heightmap, level: &Level, targets: &Patch, changed: Rect) -> Patch {
    let filter = map.layout.mip_filter;
    let rect = to_coarser_level(targets.rect);
    let mut mip = Patch { rect, heights: downsample(filter, targets.as_grid(), rect.extent()) };
    if level.offset == 0 && filter.is_conservative() {
        // Encoding changes every sample of a block slightly, and the bounds must include them all.
        expand_bounds(filter, &mut mip.heights, Patch::decode(map, level, targets.rect).as_grid());
        return mip;
    }
    mip.crop(to_coarser_level(changed))
}

/// Uncompressed heights over a rectangle of one level.
#[derive(Clone)]
struct Patch {
    rect: Rect,
    heights: Vec<f32>,
}

impl Patch {
    fn decode(map: &Heightmap, level: &Level, rect: Rect) -> Self {
        Self { rect, heights: map.level_view(level).decode_to_vec(rect) }
    }

    fn as_grid(&self) -> SampleGrid<'_> {
        SampleGrid::from_internal(self.rect.extent(), &self.heights)
    }

    fn height(&self, x: u32, y: u32) -> f32 {
        self.heights[self.rect.index(x, y)]
    }

    fn get(&self, x: u32, y: u32) -> Option<f32> {
        (self.rect.columns().contains(&x) && self.rect.rows().contains(&y))
            .then(|| self.height(x, y))
    }

    fn crop(&self, rect: Rect) -> Self {
        Self { rect, heights: rect.points().map(|(x, y)| self.height(x, y)).collect() }
    }
}

fn is_same_height(first: f32, second: f32) -> bool {
    first == second || first.is_nan() && second.is_nan()
}
