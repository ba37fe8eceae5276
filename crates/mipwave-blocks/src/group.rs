//! Moves blocks between memory and SIMD lanes.

use fearless_simd::{prelude::*, u8x16, u8x32, u16x16};

use crate::block_writer::BlockWriter;
use crate::fit::subset::ChannelStats;
use crate::lanes::{I16Lanes, LANES, Planes, splat, unrolled};
use crate::texels::BlockRow;
use crate::transpose::{interleave_words, transpose_halves};

/// One bit for each lane.
pub const ALL_LANES: u64 = (1 << LANES) - 1;

/// Up to 16 blocks that are encoded together, one in each SIMD lane.
pub struct BlockGroup<'a> {
    /// The texels, by row and then by block.
    pub rows: [&'a [BlockRow; LANES]; 4],
    pub offsets: OutputOffsets<'a>,
}

/// The byte offsets of a group's blocks in the output.
#[derive(Clone, Copy)]
pub enum OutputOffsets<'a> {
    /// 16 contiguous blocks that start at this offset.
    Run(usize),
    /// An offset for each occupied lane.
    Scattered(&'a [usize]),
}

impl BlockGroup<'_> {
    /// Fills the first `C` of `planes`, and returns the statistics of all four channels.
    ///
    /// The caller reuses `planes` between groups, as zeroing them would take a tenth of BC1's time.
    #[inline(always)]
    pub fn load<S: Simd, const C: usize>(
        &self,
        simd: S,
        planes: &mut Planes<S>,
    ) -> ChannelStats<S> {
        // Each 16-bit element holds two channels until the end, which halves the min and max
        // operations.
        let (mut min, mut max) = ([u8x32::splat(simd, 255); 2], [u8x32::splat(simd, 0); 2]);
        let mut sum = [splat(simd, 0); 4];
        for (y, row) in self.rows.iter().enumerate() {
            let mut blocks = [splat(simd, 0); 8];
            unrolled!(for i in [0, 1, 2, 3, 4, 5, 6, 7] {
                let first = u8x16::load_array_ref(simd, &row[i]);
                blocks[i] = first.combine(u8x16::load_array_ref(simd, &row[i + 8])).bitcast();
            });
            let pairs = transpose_halves(blocks);
            for x in 0..4 {
                let texel = [pairs[2 * x].to_bytes(), pairs[2 * x + 1].to_bytes()];
                unrolled!(for pair in [0, 1] {
                    min[pair] = min[pair].min(texel[pair]);
                    max[pair] = max[pair].max(texel[pair]);
                });
                let channels = split_channels(texel);
                unrolled!(for c in [0, 1, 2, 3] {
                    sum[c] += channels[c];
                    if c < C {
                        planes[c][4 * y + x] = channels[c];
                    }
                });
            }
        }
        ChannelStats { min: split_channels(min), max: split_channels(max), sum }
    }

    /// Writes the blocks whose bits are set in `lane_mask`. A block has `WORDS` 16-bit words.
    #[inline(always)]
    pub fn store<S: Simd, const WORDS: usize>(
        &self,
        bits: &BlockWriter<S>,
        lane_mask: u64,
        output: &mut [u8],
    ) {
        let mut words = [bits.words[0]; WORDS];
        words.copy_from_slice(&bits.words[..WORDS]);
        let mut bytes = [[0; 2 * LANES]; WORDS];
        let words = interleave_words(words);
        unrolled!(for i in [0, 1, 2, 3, 4, 5, 6, 7] {
            if i < WORDS {
                bytes[i] = *words[i].to_bytes();
            }
        });
        let (bytes, block_bytes) = (bytes.as_flattened(), 2 * WORDS);

        match self.offsets {
            OutputOffsets::Run(offset) if lane_mask == ALL_LANES => {
                output[offset..][..bytes.len()].copy_from_slice(bytes);
            }
            _ => {
                for lane in self.lanes(lane_mask) {
                    let block = &bytes[lane * block_bytes..][..block_bytes];
                    output[self.offset(lane, block_bytes)..][..block_bytes].copy_from_slice(block);
                }
            }
        }
    }

    /// The indices of the occupied lanes whose bits are set in `lane_mask`.
    #[inline(always)]
    pub fn lanes(&self, mut lane_mask: u64) -> impl Iterator<Item = usize> + use<> {
        if let OutputOffsets::Scattered(offsets) = self.offsets {
            lane_mask &= (1 << offsets.len()) - 1;
        }
        std::iter::from_fn(move || {
            let lane = (lane_mask != 0).then_some(lane_mask.trailing_zeros() as usize % LANES);
            lane_mask &= lane_mask.wrapping_sub(1);
            lane
        })
    }

    /// The byte offset of the block in `lane`.
    #[inline(always)]
    pub fn offset(&self, lane: usize, block_bytes: usize) -> usize {
        match self.offsets {
            OutputOffsets::Run(offset) => offset + lane * block_bytes,
            OutputOffsets::Scattered(offsets) => offsets[lane],
        }
    }
}

/// Splits RG and BA into channels.
#[inline(always)]
fn split_channels<S: Simd>([rg, ba]: [u8x32<S>; 2]) -> [I16Lanes<S>; 4] {
    let (rg, ba): (u16x16<S>, u16x16<S>) = (rg.bitcast(), ba.bitcast());
    [(rg & 0xff).bitcast(), (rg >> 8).bitcast(), (ba & 0xff).bitcast(), (ba >> 8).bitcast()]
}

/// Collects scattered blocks until they fill the lanes.
#[derive(Default)]
pub struct BlockQueue {
    rows: [[BlockRow; LANES]; 4],
    offsets: [usize; LANES],
    len: usize,
}

impl BlockQueue {
    /// Adds a block and returns its lane.
    #[inline(always)]
    pub fn push(&mut self, rows: [BlockRow; 4], offset: usize) -> usize {
        let lane = self.len;
        for y in 0..4 {
            self.rows[y][lane] = rows[y];
        }
        self.offsets[lane] = offset;
        self.len += 1;
        lane
    }

    pub fn is_full(&self) -> bool {
        self.len == LANES
    }

    /// Empties the queue into a group, if it holds any block.
    pub fn take(&mut self) -> Option<BlockGroup<'_>> {
        let len = std::mem::take(&mut self.len);
        (len > 0).then(|| BlockGroup {
            rows: self.rows.each_ref(),
            offsets: OutputOffsets::Scattered(&self.offsets[..len]),
        })
    }
}
