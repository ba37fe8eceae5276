//! The mapping from modified blocks to the texels that must be uploaded again.

use crate::layout::Level;
use crate::{Layout, Rect};

/// The rectangles of the GPU texture that hold `blocks`, a rectangle of the grid of `level`.
pub(super) fn find_dirty_rects(layout: &Layout, level: &Level, blocks: Rect) -> Vec<Rect> {
    if level.offset == 0 {
        return vec![layout.blocks_to_texels(blocks)];
    }
    // The blocks of smaller mips wrap at the texture's width.
    let atlas_width = layout.block_atlas().width as usize;
    let mut rects = Vec::new();
    for row in blocks.rows() {
        let mut start = level.block_index(blocks.x, row);
        let end = start + blocks.width as usize;
        while start < end {
            let x = start % atlas_width;
            let y = start / atlas_width;
            let width = (end - start).min(atlas_width - x);
            rects.push(layout.blocks_to_texels(Rect::new(x as u32, y as u32, width as u32, 1)));
            start += width;
        }
    }
    rects
}
