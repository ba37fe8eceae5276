//! Decoding of interleaved streams.

use std::sync::atomic::{Ordering, compiler_fence};

use crate::error::Error;
use crate::table::DecodeTable;

/// The number of interleaved streams, unless there is just one.
pub const STREAM_COUNT: usize = 8;

/// The consecutive symbols that go to one stream. Their codewords fit one 64-bit load.
pub(crate) const GROUP_LEN: usize = 4;

const WORD_BYTES: usize = size_of::<u64>();

/// Reads runs of symbols from a set of streams.
///
/// Reading never fails or panics: bits past the end of the data read as 0.
/// [`finish`](Self::finish) reports whether the streams were valid.
#[derive(Clone, Debug)]
pub struct StreamReader<'a> {
    bytes: &'a [u8],
    bit_positions: [u64; STREAM_COUNT],
    end_offsets: [usize; STREAM_COUNT],
    stream_count: usize,
}

impl<'a> StreamReader<'a> {
    /// Opens streams of the given `lengths`, which are concatenated in `bytes`.
    ///
    /// # Errors
    /// Unless there are 1 or [`STREAM_COUNT`] `lengths`, and they add up to `bytes.len()`.
    pub fn new(bytes: &'a [u8], lengths: &[usize]) -> Result<Self, Error> {
        let stream_count = lengths.len();
        if stream_count != 1 && stream_count != STREAM_COUNT {
            return Err(Error::InvalidStreamCount { count: stream_count });
        }
        let mut bit_positions = [0; STREAM_COUNT];
        let mut end_offsets = [0; STREAM_COUNT];
        let mut total = 0usize;
        for (stream, &length) in lengths.iter().enumerate() {
            bit_positions[stream] = (total as u64).saturating_mul(8);
            total = total.saturating_add(length);
            end_offsets[stream] = total;
        }
        if total != bytes.len() {
            return Err(Error::StreamLengthMismatch { total, len: bytes.len() });
        }
        Ok(Self { bytes, bit_positions, end_offsets, stream_count })
    }

    /// Fills `output` with the next run.
    ///
    /// This is always inlined, so it gains BMI2 shifts inside a function compiled for them.
    #[inline(always)]
    pub fn read(&mut self, table: &DecodeTable, output: &mut [u8]) {
        let bytes = self.bytes;
        let mut remaining = output;
        if let Some(last_offset) =
            bytes.len().checked_sub(WORD_BYTES).filter(|_| self.stream_count == STREAM_COUNT)
        {
            // The fast loop stops before a load would pass the end of `bytes`.
            let load = |offset: usize| {
                if offset <= last_offset { bytes[offset..].first_chunk().copied() } else { None }
            };
            while let Some(round) = remaining.get_mut(..STREAM_COUNT * GROUP_LEN)
                && read_round::<STREAM_COUNT, GROUP_LEN>(
                    load,
                    &mut self.bit_positions,
                    table,
                    round,
                )
                .is_some()
            {
                remaining = &mut remaining[STREAM_COUNT * GROUP_LEN..];
            }
        }
        let load = |offset: usize| Some(load_word(bytes, offset));
        let (groups, tail) = remaining.as_chunks_mut::<GROUP_LEN>();
        let positions = self.bit_positions.as_chunks_mut::<1>().0;
        let stream_mask = (self.stream_count - 1) % STREAM_COUNT;
        for (index, group) in groups.iter_mut().enumerate() {
            read_round::<1, GROUP_LEN>(load, &mut positions[index & stream_mask], table, group);
        }
        for symbol in tail.chunks_mut(1) {
            read_round::<1, 1>(load, &mut positions[groups.len() & stream_mask], table, symbol);
        }
    }

    /// Checks that each stream has been read into its last byte, and no further.
    ///
    /// # Errors
    /// If a stream held more or fewer symbols than were read from it.
    pub fn finish(self) -> Result<(), Error> {
        let mut streams = self.bit_positions.iter().zip(self.end_offsets);
        match streams.position(|(position, end)| position.div_ceil(8) != end as u64) {
            Some(stream) => Err(Error::StreamEndMismatch { stream }),
            None => Ok(()),
        }
    }
}

/// Reads `LEN` symbols from each of `N` streams in lockstep, so that their table lookups overlap.
/// If `load` fails for any stream, it reads nothing.
///
/// Assumes `LEN <= GROUP_LEN`: then at most 44 bits are consumed, the sentinel bit never reaches
/// a lookup, and its leading zeros count the bits read.
#[inline(always)]
fn read_round<const N: usize, const LEN: usize>(
    load: impl Fn(usize) -> Option<[u8; WORD_BYTES]>,
    bit_positions: &mut [u64; N],
    table: &DecodeTable,
    output: &mut [u8],
) -> Option<()> {
    const SENTINEL: u64 = 1 << 63;
    let mut bit_buffers = [0; N];
    for (bits, &position) in bit_buffers.iter_mut().zip(&*bit_positions) {
        *bits = u64::from_le_bytes(load((position / 8) as usize)?) >> (position % 8) | SENTINEL;
        prevent_vectorization();
    }
    for index in 0..LEN {
        for (bits, group) in bit_buffers.iter_mut().zip(output.as_chunks_mut::<LEN>().0) {
            let entry = table.look_up(*bits);
            // The length is the entry's low byte, and a wrapping shift ignores the rest.
            *bits = bits.wrapping_shr(entry);
            group[index] = (entry >> 8) as u8;
            prevent_vectorization();
        }
    }
    for (position, bits) in bit_positions.iter_mut().zip(bit_buffers) {
        *position += u64::from(bits.leading_zeros());
        prevent_vectorization();
    }
    Some(())
}

/// Emits no instruction, but stops the compiler from merging the stores into a vector store,
/// which serializes the streams and takes 50% longer.
#[inline(always)]
fn prevent_vectorization() {
    compiler_fence(Ordering::SeqCst);
}

#[inline(always)]
fn load_word(bytes: &[u8], offset: usize) -> [u8; WORD_BYTES] {
    let word = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    word.copied().unwrap_or_else(|| load_padded_word(bytes, offset))
}

#[cold]
fn load_padded_word(bytes: &[u8], offset: usize) -> [u8; WORD_BYTES] {
    std::array::from_fn(|index| bytes.get(offset.saturating_add(index)).copied().unwrap_or(0))
}
