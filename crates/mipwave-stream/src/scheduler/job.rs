//! The job states of a resource. A job reads its header, or loads one group of its levels.
//!
//! ```text
//!            start            submit a read or a decode
//!   Idle -----------> Local ---------------------------> Offloaded
//!    ^  <-----------  |  ^  <---------------------------     |
//!    |  finish, fail  |  |         task completed            | cancel
//!    |  or cancel     |  |                                   v
//!    |         finish v  | start                            Idle
//!    +-------------- Resumable
//!        evict
//! ```

use std::mem;

use super::loader::{ChunkDecoder, LevelGroup};
use super::memory::{MemoryBudget, MemoryKind, Reservation};
use super::read_buffer::ReadBuffer;
use crate::{Error, Stats};

/// The most decoder memory to free in one step, as returning pages to the system is slow.
pub const FREE_BYTES_PER_STEP: usize = 1 << 20;

#[derive(Default)]
pub enum JobState<D> {
    /// There is no job. The next one starts from the coarsest level.
    #[default]
    Idle,
    /// There is no job, but the next one can continue where the previous one ended.
    Resumable(Box<ResumeState<D>>),
    /// The update can take the job's next step.
    Local(Box<Job>, Box<JobPayload<D>>),
    /// A reader or worker thread has the job's [`JobPayload`].
    Offloaded(Box<Job>),
}

impl<D> JobState<D> {
    pub fn job(&self) -> Option<&Job> {
        match self {
            Self::Idle | Self::Resumable(_) => None,
            Self::Local(job, _) | Self::Offloaded(job) => Some(job),
        }
    }

    pub fn resume_state(&self) -> Option<&ResumeState<D>> {
        match self {
            Self::Resumable(resume_state) => Some(resume_state),
            _ => None,
        }
    }
}

/// Identifies a job. Later jobs have higher ids.
pub type JobId = u64;

/// The part of a job that stays on the update's thread.
pub struct Job {
    pub id: JobId,
    /// The levels that it loads, or `None` if it reads the header.
    pub group: Option<LevelGroup>,
    pub uses_worker: bool,
    pub scratch_bytes: usize,
    /// The size of the reservation in its [`JobPayload`].
    pub work_bytes: usize,
    /// Covers the levels in `group` until they are committed.
    pub level_memory: Reservation,
}

/// The part of a job that can move to another thread.
pub struct JobPayload<D> {
    pub buffer: ReadBuffer,
    /// `None` if the job reads the header.
    pub decoder: Option<D>,
    /// The error of the decoder's next chunk.
    pub decode_error: Option<Error>,
    /// Whether [`ChunkDecoder::free_incrementally`] has more to free.
    pub has_unused_memory: bool,
    samples_decoded: u64,
    /// Covers all of the above. If the job is canceled while offloaded, this outlives it.
    _memory: Reservation,
}

impl<D: ChunkDecoder> JobPayload<D> {
    pub fn new(buffer: ReadBuffer, decoder: Option<D>, memory: Reservation) -> Self {
        Self {
            buffer,
            decoder,
            decode_error: None,
            has_unused_memory: false,
            samples_decoded: 0,
            _memory: memory,
        }
    }

    /// Decodes the next chunk if it is buffered and its output fits. Returns whether it succeeded.
    pub fn decode_chunk(&mut self, scratch: &mut D::Scratch, max_scratch_bytes: usize) -> bool {
        if let Some(decoder) = &mut self.decoder
            && let Some(chunk) = decoder.next_chunk()
            && let Some(input) = self.buffer.get(&chunk.byte_range)
            && decoder.has_output_space()
        {
            match decoder.decode_chunk(input, scratch, max_scratch_bytes) {
                Ok(sample_count) => self.samples_decoded += sample_count,
                Err(error) => self.decode_error = Some(error),
            }
            self.free_unused_memory(FREE_BYTES_PER_STEP);
            return self.decode_error.is_none();
        }
        false
    }

    pub fn free_unused_memory(&mut self, max_bytes: usize) {
        self.has_unused_memory =
            self.decoder.as_mut().is_some_and(|decoder| decoder.free_incrementally(max_bytes));
    }

    /// Adds the bytes read and the samples decoded since the previous call to `stats`.
    pub fn flush_counters(&mut self, stats: &mut Stats) {
        stats.bytes_read += self.buffer.take_bytes_read();
        stats.texels_decoded += mem::take(&mut self.samples_decoded);
    }

    pub fn into_resume_state(self, job_id: JobId, budget: &MemoryBudget) -> ResumeState<D> {
        let decoder_bytes = self.decoder.as_ref().map_or(0, D::heap_bytes);
        let bytes = size_of::<ResumeState<D>>() + self.buffer.capacity() + decoder_bytes;
        let memory = budget.reserve(MemoryKind::ResumeState, bytes);
        ResumeState { job_id, buffer: self.buffer, decoder: self.decoder, memory }
    }
}

/// The read-ahead bytes and the decoder of a finished job, which spare the next job repeated work.
pub struct ResumeState<D> {
    pub job_id: JobId,
    pub buffer: ReadBuffer,
    pub decoder: Option<D>,
    pub memory: Reservation,
}

impl<D: ChunkDecoder> ResumeState<D> {
    /// Removes the decoder, and releases its part of the reservation.
    pub fn take_decoder(&mut self) -> Option<D> {
        let decoder = self.decoder.take()?;
        self.memory.resize(self.memory.bytes() - decoder.heap_bytes());
        Some(decoder)
    }
}
