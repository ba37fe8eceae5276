//! Advances a job by one short step: a read, a chunk's decoding, an upload or the commit.

use std::mem;

use super::entry::Entry;
use super::job::{FREE_BYTES_PER_STEP, Job, JobPayload, JobState};
use super::lifecycle::{finish_job, reset_job_state};
use super::loader::{ChunkDecoder, EventSink, HeaderStatus, Loader};
use super::queue::WaitReason;
use super::runtime::Runtime;
use super::task::{Task, TaskKind};
use crate::id::ResourceKey;
use crate::{Error, MipLevel, Source};

/// The result of an attempt to advance one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepResult {
    /// The resource can take another step.
    Progressed,
    /// Its job moved to another thread.
    Offloaded,
    /// Its job finished or failed, which changes its urgency.
    JobEnded,
    Blocked(WaitReason),
    UploadBudgetExhausted,
}

/// The state that a `Local` job moves to.
enum Transition {
    StayLocal(StepResult),
    Offload(TaskKind),
    Finish,
    Fail { level: MipLevel, error: Error },
}

/// Takes the next step of `entry`'s job. Without a `Local` job, there is only a task to wait for.
pub fn step_job<L: Loader>(
    key: ResourceKey,
    entry: &mut Entry<L>,
    runtime: &mut Runtime<L::Decoder>,
    emit: &mut EventSink<L>,
) -> StepResult {
    let (job, mut work) = match mem::take(&mut entry.state) {
        JobState::Local(job, work) => (job, work),
        state => {
            entry.state = state;
            return StepResult::Blocked(WaitReason::Task);
        }
    };
    match perform_step(entry, &job, &mut work, runtime, emit) {
        Transition::StayLocal(result) => {
            entry.state = JobState::Local(job, work);
            result
        }
        Transition::Offload(kind) => {
            runtime.submit(Task { key, job_id: job.id, kind, work });
            entry.state = JobState::Offloaded(job);
            StepResult::Offloaded
        }
        Transition::Finish => {
            finish_job(entry, &job, *work, runtime, emit);
            StepResult::JobEnded
        }
        Transition::Fail { level, error } => {
            entry.state = JobState::Local(job, work);
            reset_job_state(entry, runtime, emit);
            entry.record_failure(level, error, emit);
            StepResult::JobEnded
        }
    }
}

/// Returns a completed task's work to its job. Returns whether `entry` still has that job.
pub fn complete_task<L: Loader>(
    entry: Option<&mut Entry<L>>,
    task: Task<L::Decoder>,
    runtime: &mut Runtime<L::Decoder>,
) -> bool {
    if let Some(entry) = entry {
        match mem::take(&mut entry.state) {
            JobState::Offloaded(job) if job.id == task.job_id => {
                entry.state = JobState::Local(job, task.work);
                return true;
            }
            state => entry.state = state,
        }
    }
    runtime.discard_decoder(task.work.decoder);
    false
}

/// Does the first thing that applies, from the output side of the job to the input side.
fn perform_step<L: Loader>(
    entry: &mut Entry<L>,
    job: &Job,
    work: &mut JobPayload<L::Decoder>,
    runtime: &mut Runtime<L::Decoder>,
    emit: &mut EventSink<L>,
) -> Transition {
    let Some(decoder) = &mut work.decoder else { return parse_header(entry, work, runtime) };
    let next_chunk = decoder.next_chunk();
    if let Some(error) = work.decode_error.take() {
        let level = next_chunk.map_or(entry.levels.coarsest, |chunk| chunk.level);
        return Transition::Fail { level, error };
    }
    if work.has_unused_memory {
        work.free_unused_memory(FREE_BYTES_PER_STEP);
        return Transition::StayLocal(StepResult::Progressed);
    }
    if let Some(min_bytes) = decoder.min_upload_bytes() {
        let Some(max_bytes) = runtime.frame_budget.upload_allowance(min_bytes) else {
            return Transition::StayLocal(StepResult::UploadBudgetExhausted);
        };
        runtime.frame_budget.record_upload(entry.loader.upload(decoder, max_bytes, emit));
        return Transition::StayLocal(StepResult::Progressed);
    }
    let Some(chunk) = next_chunk else { return Transition::Finish };
    if work.buffer.get(&chunk.byte_range).is_some() {
        return decode_chunks(job, work, runtime);
    }
    work.buffer.seek(chunk.byte_range.start);
    match work.buffer.take_error() {
        Some(error) => Transition::Fail { level: chunk.level, error },
        None => read_input(&entry.source, work, runtime),
    }
}

fn parse_header<L: Loader>(
    entry: &mut Entry<L>,
    work: &mut JobPayload<L::Decoder>,
    runtime: &mut Runtime<L::Decoder>,
) -> Transition {
    // Without a header no level can load, and a failure of the coarsest level says so.
    let level = entry.levels.coarsest;
    match entry.loader.parse_header(work.buffer.bytes_from(0)) {
        Ok(HeaderStatus::Parsed { requested_level }) => {
            entry.demand.refine_request(requested_level.unwrap_or(level));
            Transition::Finish
        }
        Ok(HeaderStatus::Incomplete { required_bytes }) => match work.buffer.take_error() {
            Some(error) => Transition::Fail { level, error },
            // A header that exceeds this job's reservation needs another job.
            None if required_bytes > work.buffer.end_offset() => Transition::Finish,
            None => read_input(&entry.source, work, runtime),
        },
        Err(error) => Transition::Fail { level, error },
    }
}

fn decode_chunks<D: ChunkDecoder>(
    job: &Job,
    work: &mut JobPayload<D>,
    runtime: &mut Runtime<D>,
) -> Transition {
    if !job.uses_worker {
        runtime.decode_chunk(work);
        Transition::StayLocal(StepResult::Progressed)
    } else if runtime.can_submit_decode() {
        Transition::Offload(TaskKind::Decode { max_scratch_bytes: runtime.max_scratch_bytes() })
    } else {
        Transition::StayLocal(StepResult::Blocked(WaitReason::WorkerCapacity))
    }
}

fn read_input<D: ChunkDecoder>(
    source: &Source,
    work: &mut JobPayload<D>,
    runtime: &mut Runtime<D>,
) -> Transition {
    if source.is_blocking && runtime.can_submit_read() {
        Transition::Offload(TaskKind::Read(source.clone()))
    } else if source.is_blocking {
        Transition::StayLocal(StepResult::Blocked(WaitReason::ReaderCapacity))
    } else if work.buffer.read_from(source) {
        work.flush_counters(&mut runtime.stats);
        Transition::StayLocal(StepResult::Progressed)
    } else {
        Transition::StayLocal(StepResult::Blocked(WaitReason::Source))
    }
}
