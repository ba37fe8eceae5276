//! Encodes a run of identical solid blocks, as between the islands of an atlas, only once.

use crate::lanes::LANES;
use crate::texels::BlockRow;

/// The encoding of the color of the last solid run.
#[derive(Default)]
pub struct SolidBlockCache {
    color: Option<[u8; 4]>,
    /// One block of 16 bytes, or two of 8.
    blocks: [u8; 16],
}

impl SolidBlockCache {
    /// If all texels in `rows` are equal, fills `output` with their block and returns true.
    ///
    /// On a cache miss, `encode` must fill 16 bytes with blocks of the row of texels that it gets.
    #[inline]
    pub fn try_write(
        &mut self,
        rows: [&[BlockRow; LANES]; 4],
        output: &mut [u8],
        encode: impl FnOnce(&[u8], &mut [u8; 16]),
    ) -> bool {
        let rows = rows.map(|row| row.as_flattened().as_chunks::<4>().0);
        let color = rows[0][0];
        // A fold has no early exit, so the compiler vectorizes it.
        let difference = |texel| u32::from_ne_bytes(texel) ^ u32::from_ne_bytes(color);
        let is_solid =
            |row: &[[u8; 4]]| row.iter().fold(0, |bits, &texel| bits | difference(texel)) == 0;
        if rows[3].last() != Some(&color) || !rows.into_iter().all(is_solid) {
            return false;
        }

        if self.color.replace(color) != Some(color) {
            encode(rows[0].as_flattened(), &mut self.blocks);
        }
        output.as_chunks_mut().0.fill(self.blocks);
        true
    }
}
