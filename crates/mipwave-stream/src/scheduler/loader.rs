//! The interface between the scheduler and one kind of resource, such as a texture or a terrain tile.
//!
//! A resource is a chain of levels that load from coarse to fine. Its [`Loader`] knows the file
//! format and the events. The scheduler does the reading, threading, budgeting and ordering.

use std::ops::Range;

use crate::{Error, MipLevel};

/// A callback that receives the events of one resource.
pub type EventSink<'a, L> = dyn FnMut(<L as Loader>::Event<'_>) + 'a;

/// The format-specific state of one resource. It stays on the thread that calls the update.
///
/// A scheduler has one loader type. An enum of loaders puts several kinds under the same budgets.
pub trait Loader: 'static {
    /// An instruction to the engine.
    type Event<'a>;
    /// The parameters that a [`Plan`] passes to [`create_decoder`](Self::create_decoder).
    type DecoderSettings;
    /// The part of a job that can move to a worker thread.
    type Decoder: ChunkDecoder;

    /// The levels that exist and that are resident.
    fn levels(&self) -> Levels;

    /// The size of the resident levels.
    fn resident_bytes(&self) -> usize;

    /// The heap memory of the loader itself, such as its parsed header.
    fn heap_bytes(&self) -> usize;

    /// Plans the next job toward `context.target_level`. It allocates nothing.
    fn plan_job(&self, context: &PlanContext<Self::Decoder>) -> Plan<Self::DecoderSettings>;

    /// Parses the start of the file, for a job whose goal is [`Goal::Header`].
    ///
    /// # Errors
    ///
    /// Fails if `prefix` cannot be the start of a valid file.
    fn parse_header(&mut self, prefix: &[u8]) -> Result<HeaderStatus, Error>;

    /// Creates a job's decoder. `previous` is `Some` if the plan has `resumes_decoder`.
    fn create_decoder(
        settings: Self::DecoderSettings,
        previous: Option<Self::Decoder>,
    ) -> Self::Decoder;

    /// Emits the next event for `decoder`'s output, and returns the number of bytes uploaded.
    ///
    /// That exceeds `max_bytes` only if [`ChunkDecoder::min_upload_bytes`] does.
    fn upload(
        &mut self,
        decoder: &mut Self::Decoder,
        max_bytes: usize,
        emit: &mut EventSink<Self>,
    ) -> usize;

    /// Makes the levels that `decoder` has uploaded resident.
    fn commit(&mut self, decoder: &mut Self::Decoder, emit: &mut EventSink<Self>);

    /// Discards the uploads since the last commit, if there are any.
    fn roll_back(&mut self, emit: &mut EventSink<Self>);

    /// The groups that successive calls of [`shrink`](Self::shrink) would evict, finest first.
    fn evictable_groups(&self) -> impl Iterator<Item = LevelGroup>;

    /// Evicts at least the finest resident group.
    fn shrink(&mut self, emit: &mut EventSink<Self>);

    /// The number of bytes that [`shrink`](Self::shrink) would upload.
    fn shrink_upload_bytes(&self) -> usize {
        0
    }

    /// Plans a job that evicts only the finest group, if [`shrink`](Self::shrink) would evict more.
    fn plan_shrink_job(
        &self,
        _context: &PlanContext<Self::Decoder>,
    ) -> Option<Plan<Self::DecoderSettings>> {
        None
    }

    /// Frees the resident levels of a resource that was removed.
    fn unload(&mut self, emit: &mut EventSink<Self>);

    /// Emits the event that reports `error`.
    fn report_error(error: Error, emit: &mut EventSink<Self>);
}

/// Decodes a job's chunks in file order, and stages the output until it is uploaded.
pub trait ChunkDecoder: Send + 'static {
    /// Temporary memory that all jobs on one thread share.
    type Scratch: Default + Send;

    /// The next chunk to decode, or `None` after the job's last one.
    fn next_chunk(&self) -> Option<Chunk>;

    /// Whether the staging buffer has space for the next chunk's output. An empty one always has.
    fn has_output_space(&self) -> bool;

    /// Decodes the next chunk from `input`, and returns its number of samples.
    ///
    /// `scratch` must not grow beyond `max_scratch_bytes`.
    ///
    /// # Errors
    ///
    /// Fails if `input` is corrupt. The next chunk then stays the same.
    fn decode_chunk(
        &mut self,
        input: &[u8],
        scratch: &mut Self::Scratch,
        max_scratch_bytes: usize,
    ) -> Result<u64, Error>;

    /// The size of the smallest possible next upload, or `None` if no output is staged.
    fn min_upload_bytes(&self) -> Option<usize>;

    /// The heap memory that the decoder holds.
    fn heap_bytes(&self) -> usize;

    /// Frees up to `max_bytes` of memory that is no longer in use, and returns whether more remains.
    fn free_incrementally(&mut self, max_bytes: usize) -> bool;

    /// Ends decoding, and leaves all memory to [`free_incrementally`](Self::free_incrementally).
    fn cancel(&mut self);
}

/// The unit of decoding: a byte range of the file that belongs to one level.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub level: MipLevel,
    pub byte_range: Range<u64>,
}

/// The bounds of a resource's chain of levels.
#[derive(Clone, Copy, Debug)]
pub struct Levels {
    pub coarsest: MipLevel,
    /// The finest level that the device supports.
    pub finest: MipLevel,
    /// The finest resident level, or `None` until the mip tail has loaded.
    pub resident: Option<MipLevel>,
}

impl Levels {
    /// The bounds until the header is parsed, which admit a request for any level.
    pub const UNKNOWN: Self =
        Self { coarsest: MipLevel(u8::MAX), finest: MipLevel::FULL, resident: None };

    pub fn is_known(self) -> bool {
        self.coarsest != Self::UNKNOWN.coarsest
    }
}

/// The unit of eviction: one level, or consecutive levels that free memory only together.
#[derive(Clone, Copy, Debug)]
pub struct LevelGroup {
    pub finest_level: MipLevel,
    /// The level whose score is the group's.
    pub coarsest_level: MipLevel,
    /// The number of samples in `coarsest_level`.
    pub sample_count: u64,
    /// The resident memory that evicting the group frees, or that a job allocates to load it.
    pub bytes: usize,
}

/// The inputs of a [`Plan`].
pub struct PlanContext<'a, D> {
    /// The level that the resource should reach. It is not finer than `finest_level`.
    pub target_level: MipLevel,
    /// The finest level that the device supports and that has not failed.
    pub finest_level: MipLevel,
    /// Whether one job may load several small levels. It is `false` when memory is short.
    pub skip_small_levels: bool,
    pub has_workers: bool,
    /// The previous job's decoder, if it was kept.
    pub previous_decoder: Option<&'a D>,
}

/// A job's goal, and upper bounds of its memory, which is reserved before the job starts.
pub struct Plan<S> {
    pub goal: Goal<S>,
    /// The bytes that the job reads, followed by those that it may read ahead.
    pub input_range: Range<u64>,
    pub max_chunk_bytes: u64,
    /// The peak heap memory of the decoder, or of the parsed header.
    pub heap_bytes: usize,
    pub scratch_bytes: usize,
    pub uses_worker: bool,
    /// Whether the job continues with [`PlanContext::previous_decoder`].
    pub resumes_decoder: bool,
}

/// What a job produces.
pub enum Goal<S> {
    Header,
    Levels { group: LevelGroup, settings: S },
}

impl<S> Plan<S> {
    /// The levels that the job loads, unless it reads the header.
    pub fn group(&self) -> Option<LevelGroup> {
        match self.goal {
            Goal::Header => None,
            Goal::Levels { group, .. } => Some(group),
        }
    }
}

/// The result of [`Loader::parse_header`].
pub enum HeaderStatus {
    /// `requested_level` resolves the requests that depended on the resource's size.
    Parsed { requested_level: Option<MipLevel> },
    /// The header ends at or after `required_bytes`. The next plan covers that many.
    Incomplete { required_bytes: u64 },
}
