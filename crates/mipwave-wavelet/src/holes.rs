//! A tile's holes: a bit for each sample in memory, and run lengths in a file.

use mipwave_container::Reader;

use crate::{Extent, TILE_SIZE};

/// The NaN that a hole decodes to. Rust does not guarantee the bits of `f32::NAN`.
pub const HOLE: f32 = f32::from_bits(0x7fc0_0000);

const WORDS_PER_ROW: usize = TILE_SIZE as usize / 64;

/// The heap memory of a mask that has a hole.
pub const MAX_MASK_BYTES: usize = TILE_SIZE as usize * WORDS_PER_ROW * size_of::<u64>();

/// A set of sample positions. It allocates nothing until it has a member.
#[derive(Clone, Debug, Default)]
pub struct HoleMask {
    rows: Vec<[u64; WORDS_PER_ROW]>,
}

impl HoleMask {
    #[inline]
    pub fn contains(&self, x: u32, y: u32) -> bool {
        let get_bit = |row: &[u64; WORDS_PER_ROW]| row[x as usize / 64] >> (x % 64) & 1 == 1;
        self.rows.get(y as usize).is_some_and(get_bit)
    }

    pub fn set(&mut self, x: u32, y: u32, is_hole: bool) {
        if is_hole != self.contains(x, y) {
            self.rows.resize(TILE_SIZE as usize, [0; WORDS_PER_ROW]);
            self.rows[y as usize][x as usize / 64] ^= 1 << (x % 64);
        }
    }

    /// Writes [`HOLE`] to the holes in `heights`, which is row `y`.
    #[inline]
    pub fn apply_to_row(&self, y: u32, heights: &mut [f32]) {
        let Some(row) = self.rows.get(y as usize) else { return };
        for (&(mut word), heights) in row.iter().zip(heights.chunks_mut(64)) {
            while word != 0 {
                heights[word.trailing_zeros() as usize] = HOLE;
                word &= word - 1;
            }
        }
    }

    /// Parses the lengths of alternating runs of ground and holes. Ground follows the last run.
    pub fn parse(bytes: &[u8], extent: Extent) -> Option<Self> {
        let mut reader = Reader::new(bytes);
        let mut mask = Self::default();
        let mut end = 0u32;
        while !reader.remaining().is_empty() {
            let start = end.checked_add(reader.read_varint()?)?;
            end = start.checked_add(reader.read_varint()?)?;
            if u64::from(end) > extent.area() {
                return None;
            }
            (start..end).for_each(|i| mask.set(i % extent.width, i / extent.width, true));
        }
        Some(mask)
    }

    #[cfg(feature = "encoder")]
    pub fn to_bytes(&self, extent: Extent) -> Vec<u8> {
        let mut bytes = Vec::new();
        if self.rows.is_empty() {
            return bytes;
        }
        let area = extent.area() as u32;
        let mut run_start = 0;
        let mut is_hole_run = false;
        for index in 0..=area {
            let is_hole = index < area && self.contains(index % extent.width, index / extent.width);
            if is_hole != is_hole_run {
                mipwave_container::put_varint(&mut bytes, index - run_start);
                run_start = index;
                is_hole_run = is_hole;
            }
        }
        bytes
    }
}
