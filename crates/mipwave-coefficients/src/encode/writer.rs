//! Collects nonzero blocks by class, and serializes them as a section.

use std::array::from_fn;

use fearless_simd::Level;

use super::pack::{needs_escape, pack_block};
use super::rate_model::RateModel;
use super::run_writer::{RunWriter, TablePolicy};
use crate::block::{BLOCK_LEN, Block, ScanOrder};
use crate::built_in::{GAP_CODE, TOKEN_CODES};
use crate::class::{CLASS_COUNT, Class, EMPTY_CLASS};
use crate::header::SectionHeader;
use crate::token::TokenRuns;
use crate::zigzag::put_signed_varint;

/// The penalty in bits for the time that it takes to decode a block.
const BLOCK_PENALTY_BITS: f32 = 8.0;

/// Builds a section from its nonzero blocks.
#[derive(Clone, Debug)]
pub struct SectionWriter {
    rate_model: RateModel,
    next_position: usize,
    token_runs: TokenRuns,
    class_runs: [Vec<u8>; CLASS_COUNT],
    escapes: Vec<u8>,
    has_empty_blocks: bool,
}

impl SectionWriter {
    /// An empty section. `simd` does not affect the bytes.
    pub fn new(simd: Level) -> Self {
        Self {
            rate_model: RateModel::new(simd),
            next_position: 0,
            token_runs: TokenRuns::default(),
            class_runs: Default::default(),
            escapes: Vec::new(),
            has_empty_blocks: false,
        }
    }

    /// An empty section that also accepts [`push_empty`](Self::push_empty), at the cost of one class.
    pub fn with_empty_blocks(simd: Level) -> Self {
        let mut writer = Self::new(simd);
        writer.rate_model.reserve_empty_class();
        writer
    }

    /// The rate model for the next block.
    #[inline(always)]
    pub fn rate_model(&self) -> &RateModel {
        &self.rate_model
    }

    /// The estimated bits of having any block at `position`, including a decoding-time penalty.
    #[inline(always)]
    pub fn estimate_overhead_bits(&self, position: usize) -> f32 {
        BLOCK_PENALTY_BITS + self.estimate_gap_bits(position)
    }

    /// [`estimate_overhead_bits`](Self::estimate_overhead_bits) without its penalty.
    #[inline(always)]
    pub fn estimate_gap_bits(&self, position: usize) -> f32 {
        if position == self.next_position { 1.0 } else { 3.0 }
    }

    /// Appends `block`, which is in `order`, with the `class` that the rate model selected for it.
    ///
    /// # Panics
    /// Unless `position` is greater than that of every earlier block.
    pub fn push(&mut self, position: usize, block: &Block, class: Class, order: ScanOrder) {
        self.push_token(position, class);
        let packing = class.packing();
        self.class_runs[class.index()].extend_from_slice(pack_block(
            block,
            packing,
            &mut [0; BLOCK_LEN],
        ));
        let is_escape = |value: &i16| needs_escape(*value, packing.values_per_symbol());
        if block.iter().fold(false, |any, value| any | is_escape(value)) {
            let row_major = (0..BLOCK_LEN).map(|index| block[order.to_scan_index(index)]);
            row_major
                .filter(is_escape)
                .for_each(|value| put_signed_varint(&mut self.escapes, value));
        }
    }

    /// Appends a block without values, which the reader still visits. A codec can give it a meaning
    /// of its own, such as a copy of a neighbor.
    ///
    /// # Panics
    /// As for [`push`](Self::push), and if a writer from [`new`](Self::new) has selected the class
    /// that [`with_empty_blocks`](Self::with_empty_blocks) reserves.
    pub fn push_empty(&mut self, position: usize) {
        assert!(self.class_runs[EMPTY_CLASS].is_empty(), "class {EMPTY_CLASS} has symbols");
        self.rate_model.reserve_empty_class();
        self.has_empty_blocks = true;
        self.push_token(position, Class(EMPTY_CLASS as u8));
    }

    fn push_token(&mut self, position: usize, class: Class) {
        let gap = position.checked_sub(self.next_position).expect("positions must increase");
        self.token_runs.push(class.index(), gap);
        self.next_position = position + 1;
        self.rate_model.record_class(class);
    }

    /// The section's bytes, which are empty if it has no blocks.
    pub fn finish(self, policy: TablePolicy) -> Vec<u8> {
        let TokenRuns { tokens, long_gaps } = self.token_runs;
        if tokens.is_empty() {
            return Vec::new();
        }
        let symbol_count = tokens.len() + self.class_runs.iter().map(Vec::len).sum::<usize>();
        let mut writer = RunWriter::new(symbol_count, policy);
        let token_code = writer.write_best(&tokens, TOKEN_CODES);
        writer.write_built_in(&long_gaps, GAP_CODE);
        let mut custom_class_mask = 0;
        for (class, run) in self.class_runs.iter().enumerate().filter(|(_, run)| !run.is_empty()) {
            custom_class_mask |=
                u32::from(writer.write_best(run, class..class + 1).is_none()) << class;
        }

        let streams = writer.streams.finish();
        let header = SectionHeader {
            token_count: tokens.len(),
            token_code,
            has_empty_blocks: self.has_empty_blocks,
            custom_class_mask,
            custom_codes: &writer.custom_codes,
            stream_count: streams.len(),
            stream_lengths: from_fn(|index| streams.get(index).map_or(0, Vec::len)),
        };
        let mut header_bytes = Vec::new();
        header.write(&mut header_bytes);
        let parts = [&header_bytes].into_iter().chain(&streams).chain([&self.escapes]);
        parts.map(Vec::as_slice).collect::<Vec<_>>().concat()
    }
}
