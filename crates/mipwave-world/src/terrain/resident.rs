//! A resident tile: its samples, its far edges, its bounds and its GPU blocks.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use mipwave_heightmap::{Heightmap, Transcoder};
use mipwave_wavelet::{BoundsPyramid, Tile};

use crate::{Extent, HeightBounds, TILE_SIZE, TileId};

/// A leaf of a tile's bounds covers 2^this cells a side.
pub(super) const LEAF_SIZE_LOG2: u32 = 3;
const LEAF_SIZE: u32 = 1 << LEAF_SIZE_LOG2;
const LEAVES_PER_SIDE: u32 = TILE_SIZE / LEAF_SIZE;
/// The samples along a side of a tile's cells.
const EDGE_LEN: usize = TILE_SIZE as usize + 1;

/// One loaded tile of a [`Terrain`](crate::Terrain).
#[derive(Clone, Debug)]
pub struct ResidentTile {
    /// As decoded. The file's children are predicted from it, also after an edit.
    pub(super) stored: Arc<Tile>,
    edited: Option<Tile>,
    /// The first column and row of the next tiles, which complete this tile's last cells. Where
    /// those have not been resident, they are interpolated from a coarser level.
    right_edge: [f32; EDGE_LEN],
    bottom_edge: [f32; EDGE_LEN],
    /// The bounds of the cells, including their far corners.
    pub(super) bounds: BoundsPyramid,
    blocks: Option<Heightmap>,
    revision: u64,
}

impl ResidentTile {
    pub(super) fn new(tile: Tile, blocks: Option<Heightmap>) -> Self {
        Self {
            bounds: compute_bounds(&tile),
            stored: Arc::new(tile),
            edited: None,
            right_edge: [f32::NAN; _],
            bottom_edge: [f32::NAN; _],
            blocks,
            revision: allocate_revision(),
        }
    }

    /// An upper bound on the memory of a tile with `extent`, without blocks or edits.
    pub(super) fn required_memory(extent: Extent) -> usize {
        let bounds_bytes =
            2 * (LEAVES_PER_SIDE * LEAVES_PER_SIDE) as usize * size_of::<HeightBounds>();
        size_of::<Self>() + size_of::<Tile>() + Tile::required_memory(extent) + bounds_bytes
    }

    /// The tile's position.
    #[inline]
    pub fn id(&self) -> TileId {
        self.stored.id()
    }

    /// The tile's current heights.
    #[inline]
    pub fn samples(&self) -> &Tile {
        self.edited.as_ref().unwrap_or(&self.stored)
    }

    /// The heights as 256x256 GPU blocks without mips, with [`TileFormat::Blocks`](crate::TileFormat).
    pub fn blocks(&self) -> Option<&Heightmap> {
        self.blocks.as_ref()
    }

    /// A number that is unique in the process and changes with each edit. A renderer uploads the
    /// tile when it sees a new one.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether an edit has touched the tile. It then stays in memory.
    pub fn is_edited(&self) -> bool {
        self.edited.is_some()
    }

    /// The height at a corner of the tile's cells: `x` and `y` are at most [`TILE_SIZE`].
    #[inline]
    pub(super) fn get_corner(&self, x: u32, y: u32) -> f32 {
        if x >= TILE_SIZE {
            self.right_edge[y as usize]
        } else if y >= TILE_SIZE {
            self.bottom_edge[x as usize]
        } else {
            self.samples().get_height(x, y)
        }
    }

    pub(super) fn set_far_edges(&mut self, right: [f32; EDGE_LEN], bottom: [f32; EDGE_LEN]) {
        self.right_edge = right;
        self.bottom_edge = bottom;
        for index in 0..LEAVES_PER_SIDE {
            self.update_leaf(LEAVES_PER_SIDE - 1, index);
            self.update_leaf(index, LEAVES_PER_SIDE - 1);
        }
    }

    /// Applies `change`, which modifies only `rows`. The far edges must be refreshed afterwards.
    pub(super) fn edit(
        &mut self,
        transcoder: Option<&Transcoder>,
        rows: Range<u32>,
        change: impl FnOnce(&mut Tile),
    ) {
        let tile = self.edited.get_or_insert_with(|| Tile::clone(&self.stored));
        change(tile);
        self.bounds = compute_bounds(tile);
        // The rows below a clipped tile replicate its last one.
        let end_row = if rows.end < tile.extent().height { rows.end } else { TILE_SIZE };
        self.transcode_rows(transcoder, rows.start / 8 * 8..end_row.next_multiple_of(8));
        self.revision = allocate_revision();
    }

    /// Encodes `rows`, whose ends are multiples of 8, into the blocks if there are any.
    pub(super) fn transcode_rows(&mut self, transcoder: Option<&Transcoder>, rows: Range<u32>) {
        let (Some(transcoder), Some(blocks)) = (transcoder, &mut self.blocks) else { return };
        let tile = self.edited.as_ref().unwrap_or(&self.stored);
        let mut heights = vec![[0.0; TILE_SIZE as usize]; rows.len()];
        rows.clone().zip(&mut heights).for_each(|(y, row)| tile.copy_row(y, row));
        transcoder.encode_rows(blocks, rows.start, heights.as_flattened());
    }

    fn update_leaf(&mut self, column: u32, row: u32) {
        let mut bounds = HeightBounds::EMPTY;
        for y in row * LEAF_SIZE..=(row + 1) * LEAF_SIZE {
            for x in column * LEAF_SIZE..=(column + 1) * LEAF_SIZE {
                bounds = bounds.union(self.get_corner(x, y).into());
            }
        }
        self.bounds.set_leaf(column, row, bounds);
    }
}

/// The bounds of `tile` as if its far edges replicated its last column and row.
fn compute_bounds(tile: &Tile) -> BoundsPyramid {
    let mut leaves = Vec::with_capacity((LEAVES_PER_SIDE * LEAVES_PER_SIDE) as usize);
    let mut heights = [0.0; EDGE_LEN];
    for top in (0..TILE_SIZE).step_by(LEAF_SIZE as usize) {
        let mut columns = [HeightBounds::EMPTY; EDGE_LEN];
        for y in top..=top + LEAF_SIZE {
            tile.copy_row(y, &mut heights);
            for (column, height) in columns.iter_mut().zip(heights) {
                *column = column.union(height.into());
            }
        }
        let groups = columns.windows(LEAF_SIZE as usize + 1).step_by(LEAF_SIZE as usize);
        leaves.extend(
            groups
                .map(|group| group.iter().copied().fold(HeightBounds::EMPTY, HeightBounds::union)),
        );
    }
    BoundsPyramid::new(Extent::new(LEAVES_PER_SIDE, LEAVES_PER_SIDE), leaves)
}

fn allocate_revision() -> u64 {
    static NEXT_REVISION: AtomicU64 = AtomicU64::new(1);
    NEXT_REVISION.fetch_add(1, Ordering::Relaxed)
}
