//! What all jobs share: the budgets, the threads, scratch memory and deferred deallocation.

use super::demand::FIRST_FRAME;
use super::frame_budget::{Clock, FrameBudgetTracker};
use super::job::{FREE_BYTES_PER_STEP, JobId, JobPayload};
use super::loader::ChunkDecoder;
use super::memory::{MemoryBudget, MemoryKind, Reservation};
use super::pool::TaskPool;
use super::task::{Task, TaskKind};
use crate::Stats;

/// Enough threads for blocking reads that one slow source does not delay the others.
const READER_THREAD_COUNT: usize = 4;
const MAX_READ_TASKS: usize = 256;
const MAX_DECODE_TASKS_PER_WORKER: usize = 8;

pub struct Runtime<D: ChunkDecoder> {
    /// The number of the current update, or between updates of the next one.
    pub frame: u64,
    pub frame_budget: FrameBudgetTracker,
    pub memory: MemoryBudget,
    pub stats: Stats,
    readers: TaskPool<D>,
    workers: TaskPool<D>,
    worker_count: usize,
    /// The scratch of the update's thread.
    scratch: D::Scratch,
    /// The limit of each thread's scratch. `scratch_memory` covers it for all threads.
    max_scratch_bytes: usize,
    scratch_memory: Reservation,
    /// Canceled decoders that are too large to free in one step.
    garbage: Vec<(D, Reservation)>,
    last_job_id: JobId,
}

impl<D: ChunkDecoder> Runtime<D> {
    pub fn new(memory_limit: usize, worker_count: usize, clock: Clock) -> Self {
        let memory = MemoryBudget::new(memory_limit);
        let max_decode_tasks = worker_count.saturating_mul(MAX_DECODE_TASKS_PER_WORKER);
        Self {
            frame: FIRST_FRAME,
            frame_budget: FrameBudgetTracker::new(clock),
            stats: Stats::default(),
            readers: TaskPool::new("mipwave-read", READER_THREAD_COUNT, MAX_READ_TASKS),
            workers: TaskPool::new("mipwave-decode", worker_count, max_decode_tasks),
            worker_count,
            scratch: D::Scratch::default(),
            max_scratch_bytes: 0,
            scratch_memory: memory.reserve(MemoryKind::Overhead, 0),
            garbage: Vec::new(),
            last_job_id: 0,
            memory,
        }
    }

    pub fn allocate_job_id(&mut self) -> JobId {
        self.last_job_id += 1;
        self.last_job_id
    }

    pub fn record_peak_memory(&mut self) {
        self.stats.peak_memory_bytes = self.stats.peak_memory_bytes.max(self.memory.total_bytes());
    }

    pub fn has_workers(&self) -> bool {
        self.worker_count > 0
    }

    pub fn can_submit_read(&self) -> bool {
        !self.readers.is_full()
    }

    pub fn can_submit_decode(&self) -> bool {
        !self.workers.is_full()
    }

    pub fn submit(&mut self, task: Task<D>) {
        match task.kind {
            TaskKind::Read(_) => self.readers.submit(task),
            TaskKind::Decode { .. } => self.workers.submit(task),
        }
    }

    pub fn poll_completed(&mut self) -> Option<Task<D>> {
        let mut task = self.readers.poll_completed().or_else(|| self.workers.poll_completed())?;
        task.work.flush_counters(&mut self.stats);
        Some(task)
    }

    /// Whether no task is outstanding and no garbage remains. Either can still release memory.
    pub fn is_idle(&self) -> bool {
        self.readers.is_idle() && self.workers.is_idle() && !self.has_garbage()
    }

    /// Decodes one chunk of `work` on the calling thread.
    pub fn decode_chunk(&mut self, work: &mut JobPayload<D>) {
        work.decode_chunk(&mut self.scratch, self.max_scratch_bytes);
        work.flush_counters(&mut self.stats);
    }

    pub fn max_scratch_bytes(&self) -> usize {
        self.max_scratch_bytes
    }

    /// The memory that [`grow_scratch`](Self::grow_scratch) would reserve for `scratch_bytes`.
    pub fn scratch_growth(&self, scratch_bytes: usize) -> usize {
        let thread_count = self.worker_count.saturating_add(1);
        scratch_bytes.saturating_sub(self.max_scratch_bytes).saturating_mul(thread_count)
    }

    /// Lets the scratch of every thread grow to `scratch_bytes`.
    pub fn grow_scratch(&mut self, scratch_bytes: usize) {
        let growth = self.scratch_growth(scratch_bytes);
        self.scratch_memory.resize(self.scratch_memory.bytes() + growth);
        self.max_scratch_bytes = self.max_scratch_bytes.max(scratch_bytes);
    }

    /// Frees all scratch if its limit exceeds `required_bytes` and no worker is using it.
    /// Returns whether it did.
    pub fn free_scratch(&mut self, required_bytes: usize) -> bool {
        if self.max_scratch_bytes <= required_bytes || !self.workers.is_idle() {
            return false;
        }
        self.scratch = D::Scratch::default();
        self.workers.free_scratch();
        self.max_scratch_bytes = 0;
        self.scratch_memory.resize(0);
        self.grow_scratch(required_bytes);
        true
    }

    /// Frees a small `decoder` now, and adds a large one to the garbage.
    pub fn discard_decoder(&mut self, decoder: Option<D>) {
        if let Some(mut decoder) = decoder
            && decoder.heap_bytes() > FREE_BYTES_PER_STEP
        {
            decoder.cancel();
            let memory = self.memory.reserve(MemoryKind::Overhead, decoder.heap_bytes());
            self.garbage.push((decoder, memory));
        }
    }

    pub fn has_garbage(&self) -> bool {
        !self.garbage.is_empty()
    }

    /// Frees up to [`FREE_BYTES_PER_STEP`] of the garbage.
    pub fn free_garbage_incrementally(&mut self) {
        self.garbage.pop_if(|(decoder, memory)| {
            let has_more = decoder.free_incrementally(FREE_BYTES_PER_STEP);
            memory.resize(decoder.heap_bytes());
            !has_more
        });
    }
}
