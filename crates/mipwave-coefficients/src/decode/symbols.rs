//! Huffman decoding of a section into its runs of symbols.
//!
//! Blocks are stored class by class, so each Huffman table runs one long, branch-free loop.

use fearless_simd::Simd;
use mipwave_container::Reader;
use mipwave_entropy::{Code, DecodeTable, StreamReader};

use super::unpack::{ClassCursor, SYMBOL_PADDING};
use crate::block::BLOCK_LEN;
use crate::built_in::{self, BUILT_IN_CODE_COUNT, GAP_CODE};
use crate::class::{CLASS_COUNT, EMPTY_CLASS, Packing};
use crate::error::Error;
use crate::header::SectionHeader;
use crate::token::{LONG_GAP, Token};

#[cfg(not(target_family = "wasm"))]
static TABLES: [DecodeTable; BUILT_IN_CODE_COUNT] = built_in::built_in_tables!(DecodeTable);

/// Built on first use, as constant tables would add 20 KB to a page's download.
#[cfg(target_family = "wasm")]
static TABLES: std::sync::LazyLock<Vec<DecodeTable>> = std::sync::LazyLock::new(|| {
    let codes = (0..BUILT_IN_CODE_COUNT).map(built_in::get_built_in_code);
    codes.map(|code| DecodeTable::new(&code)).collect()
});

/// The number of symbols in a block of each class.
const SYMBOLS_PER_BLOCK: [u32; CLASS_COUNT] = {
    let mut counts = [0; CLASS_COUNT];
    let mut class = 1;
    while class < CLASS_COUNT {
        counts[class] = Packing::for_class(class).symbols_per_block() as u32;
        class += 1;
    }
    counts
};

/// Reusable memory for a section's decoded symbols. It grows on demand and never shrinks.
#[derive(Clone, Debug, Default)]
pub struct SymbolBuffers {
    tokens: Vec<u8>,
    long_gaps: Vec<u8>,
    symbols: Vec<u8>,
}

impl SymbolBuffers {
    /// The most heap memory that a section of `block_count` blocks needs.
    pub fn required_memory(block_count: usize) -> usize {
        (block_count + 1) * (2 + BLOCK_LEN)
    }

    /// The heap memory that the buffers hold.
    pub fn heap_bytes(&self) -> usize {
        self.tokens.len() + self.long_gaps.len() + self.symbols.len()
    }
}

/// The decoded runs of a section. `tokens`, `long_gaps` and `escapes` hold what is still unread.
pub struct SymbolRuns<'a> {
    pub tokens: &'a [u8],
    /// Padded by one element, so that every token can load a long gap without a branch.
    pub long_gaps: &'a [u8],
    /// The run of each class, with [`SYMBOL_PADDING`] at both ends.
    pub symbols: &'a [u8],
    pub cursors: [ClassCursor; CLASS_COUNT],
    pub escapes: Reader<'a>,
}

impl<'a> SymbolRuns<'a> {
    pub fn decode<S: Simd>(
        simd: S,
        section: &'a [u8],
        block_count: usize,
        buffers: &'a mut SymbolBuffers,
    ) -> Result<Self, Error> {
        let mut reader = Reader::new(section);
        let mut cursors = [ClassCursor::default(); CLASS_COUNT];
        if section.is_empty() {
            return Ok(Self {
                tokens: &[],
                long_gaps: &[],
                symbols: &[],
                cursors,
                escapes: reader,
            });
        }
        let header = SectionHeader::read(&mut reader)?;
        if header.token_count > block_count {
            return Err(Error::TooManyTokens { token_count: header.token_count, block_count });
        }
        let mut streams = open_streams(&header, &mut reader)?;
        let mut custom_codes = header.custom_codes;
        // The loop is scalar, but compiling it for `simd` enables BMI2 shifts.
        let mut read_run = |table: &DecodeTable, run: &mut [u8]| {
            simd.vectorize(
                #[inline(always)]
                || streams.read(table, run),
            );
        };

        let tokens = reserve_prefix(&mut buffers.tokens, header.token_count)?;
        match header.token_code {
            Some(code) => read_run(&TABLES[code], tokens),
            None => read_run(&read_custom_table(&mut custom_codes)?, tokens),
        }
        let is_long = |&token: &u8| u32::from(Token(token).gap() == LONG_GAP);
        let long_gap_count = tokens.iter().map(is_long).sum::<u32>() as usize;
        let long_gaps = reserve_prefix(&mut buffers.long_gaps, long_gap_count + 1)?;
        read_run(&TABLES[GAP_CODE], &mut long_gaps[..long_gap_count]);

        let mut run_lengths = count_class_symbols(tokens);
        if header.has_empty_blocks {
            run_lengths[EMPTY_CLASS] = 0;
            cursors[EMPTY_CLASS] = ClassCursor::EMPTY;
        }
        let symbol_count = run_lengths.iter().sum::<u32>() as usize;
        let symbols = reserve_prefix(&mut buffers.symbols, symbol_count + 2 * SYMBOL_PADDING)?;
        let mut start = SYMBOL_PADDING;
        let mut class_mask = (1..CLASS_COUNT)
            .fold(0u32, |mask, class| mask | u32::from(run_lengths[class] > 0) << class);
        while class_mask != 0 {
            let class = class_mask.trailing_zeros() as usize;
            class_mask &= class_mask - 1;
            let run = &mut symbols[start..][..run_lengths[class] as usize];
            match header.custom_class_mask >> class & 1 {
                0 => read_run(&TABLES[class], run),
                _ => read_run(&read_custom_table(&mut custom_codes)?, run),
            }
            cursors[class] = ClassCursor::new(Packing::for_class(class), start);
            start += run.len();
        }
        streams.finish()?;
        if !custom_codes.is_empty() {
            return Err(Error::UnusedBytes { field: "custom code list", len: custom_codes.len() });
        }
        Ok(Self { tokens, long_gaps, symbols, cursors, escapes: reader })
    }
}

fn open_streams<'a>(
    header: &SectionHeader,
    reader: &mut Reader<'a>,
) -> Result<StreamReader<'a>, Error> {
    let lengths = &header.stream_lengths[..header.stream_count];
    let total = lengths.iter().copied().fold(0, usize::saturating_add);
    let bytes = reader.read_bytes(total).ok_or(Error::InvalidField { field: "stream data" })?;
    Ok(StreamReader::new(bytes, lengths)?)
}

fn read_custom_table(custom_codes: &mut &[u8]) -> Result<DecodeTable, Error> {
    let (code, len) = Code::unpack(custom_codes)?;
    *custom_codes = &custom_codes[len..];
    Ok(DecodeTable::new(&code))
}

/// The length of each class's run.
fn count_class_symbols(tokens: &[u8]) -> [u32; CLASS_COUNT] {
    // Adjacent tokens often share a class. Four histograms avoid store-to-load dependencies.
    let mut histograms = [[0u32; CLASS_COUNT]; 4];
    let mut count_tokens = |tokens: &[u8]| {
        for (histogram, &token) in histograms.iter_mut().zip(tokens) {
            histogram[Token(token).class_index()] += 1;
        }
    };
    let (chunks, remainder) = tokens.as_chunks::<4>();
    chunks.iter().for_each(|chunk| count_tokens(chunk));
    count_tokens(remainder);
    std::array::from_fn(|class| {
        histograms.iter().map(|histogram| histogram[class]).sum::<u32>() * SYMBOLS_PER_BLOCK[class]
    })
}

/// The first `len` bytes of `buffer`, with unspecified contents.
#[inline]
fn reserve_prefix(buffer: &mut Vec<u8>, len: usize) -> Result<&mut [u8], Error> {
    if buffer.len() < len {
        // Free before allocating, so that the peak stays within `required_memory`.
        *buffer = Vec::new();
        buffer.try_reserve_exact(len).or(Err(Error::OutOfMemory { bytes: len }))?;
        buffer.resize(len, 0);
    }
    Ok(&mut buffer[..len])
}
