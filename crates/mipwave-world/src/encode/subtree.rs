//! Encodes the tiles that one window covers, depth first and in parallel.

use mipwave_heightmap::Transcoder;
use mipwave_wavelet::{Quantizer, SimdLevel, Tile, TileEncoder};
#[cfg(feature = "threads")]
use rayon::prelude::*;

use super::measure::StageErrors;
use super::source::Window;
use crate::{MipLevel, TileGrid, TileId};

pub struct SubtreeEncoder {
    pub grid: TileGrid,
    pub quantizer: Quantizer,
    pub simd: SimdLevel,
    /// Present if errors are measured.
    pub transcoder: Option<Transcoder>,
}

/// The result for a subtree, in an order that does not depend on the threads.
#[derive(Default)]
pub struct EncodedSubtree {
    pub chunks: Vec<(TileId, Vec<u8>)>,
    /// The decoded tiles of the window's level, unless that is mip 0.
    pub leaves: Vec<Tile>,
    pub errors: StageErrors,
}

impl SubtreeEncoder {
    /// Encodes every level from the coarsest to that of `overview`, which covers the whole map.
    pub fn encode_overview(&self, overview: &Window) -> EncodedSubtree {
        self.encode_subtree(overview, TileId::new(self.grid.coarsest_level(), 0, 0), None)
    }

    /// Encodes the descendants of `parent`, down to the level of `window`.
    pub fn encode_children(&self, window: &Window, parent: &Tile) -> EncodedSubtree {
        let children: Vec<_> = self.grid.children(parent.id()).collect();
        #[cfg(feature = "threads")]
        let children = children.into_par_iter();
        #[cfg(not(feature = "threads"))]
        let children = children.into_iter();
        let subtrees: Vec<_> =
            children.map(|child| self.encode_subtree(window, child, Some(parent))).collect();

        let mut merged = EncodedSubtree::default();
        for subtree in subtrees {
            merged.chunks.extend(subtree.chunks);
            merged.leaves.extend(subtree.leaves);
            merged.errors.add(&subtree.errors);
        }
        merged
    }

    fn encode_subtree(&self, window: &Window, id: TileId, parent: Option<&Tile>) -> EncodedSubtree {
        let heights = window.extract_tile(self.grid, id);
        let (chunk, tile) =
            TileEncoder::new(self.simd).encode(self.grid, self.quantizer, id, &heights, parent);
        let mut subtree = EncodedSubtree::default();
        if id.level > window.level {
            drop(heights);
            subtree = self.encode_children(window, &tile);
        } else if id.level > MipLevel::FULL {
            subtree.leaves.push(tile);
        } else if let Some(transcoder) = &self.transcoder {
            subtree.errors = StageErrors::measure(&heights, &tile, transcoder);
        }
        subtree.chunks.push((id, chunk));
        subtree
    }
}
