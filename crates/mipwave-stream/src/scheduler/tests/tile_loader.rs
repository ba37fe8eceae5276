//! A loader for a second kind of resource: terrain tiles, which have no header of their own.
//!
//! A tile's file holds its uncompressed levels, coarsest first, at one byte a sample.

use std::cell::Cell;
use std::mem;
use std::ops::Range;

use crate::scheduler::{
    Chunk, ChunkDecoder, EventSink, Goal, HeaderStatus, LevelGroup, Levels, Loader, Plan,
    PlanContext,
};
use crate::{Error, MipLevel};

/// The 4x4 level. Level 0 is 32x32.
pub const COARSEST_LEVEL: MipLevel = MipLevel(3);

thread_local! {
    /// The number of times that this thread's scheduler has planned or ranked a tile.
    pub static QUERY_COUNT: Cell<usize> = const { Cell::new(0) };
}

/// The position of `level` in a tile's file.
pub fn level_range(level: MipLevel) -> Range<usize> {
    let start = (level.0 + 1..=COARSEST_LEVEL.0).map(|level| level_bytes(MipLevel(level))).sum();
    start..start + level_bytes(level)
}

fn level_bytes(level: MipLevel) -> usize {
    1024 >> (2 * level.0)
}

fn level_group(level: MipLevel) -> LevelGroup {
    let bytes = level_bytes(level);
    LevelGroup { finest_level: level, coarsest_level: level, sample_count: bytes as u64, bytes }
}

#[derive(Debug)]
pub enum TileEvent<'a> {
    Samples(MipLevel, &'a [u8]),
    Evicted(MipLevel),
    Unloaded,
    Failed(Error),
}

#[derive(Default)]
pub struct TileLoader {
    resident_level: Option<MipLevel>,
}

impl Loader for TileLoader {
    type Event<'a> = TileEvent<'a>;
    type DecoderSettings = MipLevel;
    type Decoder = TileDecoder;

    fn levels(&self) -> Levels {
        Levels { coarsest: COARSEST_LEVEL, finest: MipLevel::FULL, resident: self.resident_level }
    }

    fn resident_bytes(&self) -> usize {
        self.resident_level.map_or(0, |level| level_range(level).end)
    }

    fn heap_bytes(&self) -> usize {
        0
    }

    fn plan_job(&self, context: &PlanContext<TileDecoder>) -> Plan<MipLevel> {
        QUERY_COUNT.set(QUERY_COUNT.get() + 1);
        let level = self.resident_level.and_then(MipLevel::finer).unwrap_or(COARSEST_LEVEL);
        Plan {
            goal: Goal::Levels { group: level_group(level), settings: level },
            input_range: level_range(level).start as u64..level_range(level).end as u64,
            max_chunk_bytes: level_bytes(level) as u64,
            heap_bytes: level_bytes(level),
            scratch_bytes: 0,
            uses_worker: context.has_workers,
            resumes_decoder: false,
        }
    }

    fn parse_header(&mut self, _prefix: &[u8]) -> Result<HeaderStatus, Error> {
        unreachable!("no plan of a tile has the goal `Header`")
    }

    fn create_decoder(level: MipLevel, _previous: Option<TileDecoder>) -> TileDecoder {
        TileDecoder { level, is_decoded: false, samples: Vec::new() }
    }

    fn upload(&mut self, decoder: &mut TileDecoder, _: usize, emit: &mut EventSink<Self>) -> usize {
        let samples = mem::take(&mut decoder.samples);
        emit(TileEvent::Samples(decoder.level, &samples));
        samples.len()
    }

    fn commit(&mut self, decoder: &mut TileDecoder, _emit: &mut EventSink<Self>) {
        self.resident_level = Some(decoder.level);
    }

    fn roll_back(&mut self, _emit: &mut EventSink<Self>) {}

    fn evictable_groups(&self) -> impl Iterator<Item = LevelGroup> {
        QUERY_COUNT.set(QUERY_COUNT.get() + 1);
        let finest_level = self.resident_level.unwrap_or(COARSEST_LEVEL);
        (finest_level.0..COARSEST_LEVEL.0).map(MipLevel).map(level_group)
    }

    fn shrink(&mut self, emit: &mut EventSink<Self>) {
        let level = self.resident_level.unwrap();
        emit(TileEvent::Evicted(level));
        self.resident_level = Some(MipLevel(level.0 + 1));
    }

    fn unload(&mut self, emit: &mut EventSink<Self>) {
        emit(TileEvent::Unloaded);
    }

    fn report_error(error: Error, emit: &mut EventSink<Self>) {
        emit(TileEvent::Failed(error));
    }
}

pub struct TileDecoder {
    level: MipLevel,
    is_decoded: bool,
    samples: Vec<u8>,
}

impl ChunkDecoder for TileDecoder {
    type Scratch = ();

    fn next_chunk(&self) -> Option<Chunk> {
        let Range { start, end } = level_range(self.level);
        let byte_range = start as u64..end as u64;
        (!self.is_decoded).then_some(Chunk { level: self.level, byte_range })
    }

    fn has_output_space(&self) -> bool {
        true
    }

    fn decode_chunk(&mut self, input: &[u8], (): &mut (), _: usize) -> Result<u64, Error> {
        self.samples = input.to_vec();
        self.is_decoded = true;
        Ok(input.len() as u64)
    }

    fn min_upload_bytes(&self) -> Option<usize> {
        (!self.samples.is_empty()).then_some(self.samples.len())
    }

    fn heap_bytes(&self) -> usize {
        self.samples.capacity()
    }

    fn free_incrementally(&mut self, _max_bytes: usize) -> bool {
        false
    }

    fn cancel(&mut self) {}
}
