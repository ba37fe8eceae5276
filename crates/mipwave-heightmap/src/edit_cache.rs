//! The state that a heightmap keeps between edits.

use std::collections::HashMap;

/// The uncompressed heights from which each partly edited block was last encoded.
///
/// Encoding such a block from its decoded heights would add generation loss to its unedited
/// samples with every edit. Encoding it from these bounds their error to that of one encoding.
#[derive(Clone, Default)]
pub(crate) struct SourceBlockCache {
    heights_by_block: HashMap<usize, Box<[f32]>>,
}

impl SourceBlockCache {
    pub fn get(&self, block_index: usize) -> Option<&[f32]> {
        self.heights_by_block.get(&block_index).map(AsRef::as_ref)
    }

    pub fn insert(&mut self, block_index: usize, heights: Box<[f32]>) {
        self.heights_by_block.insert(block_index, heights);
    }

    pub fn remove(&mut self, block_index: usize) {
        self.heights_by_block.remove(&block_index);
    }
}
