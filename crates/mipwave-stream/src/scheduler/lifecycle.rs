//! The transitions that start and end a job: they reserve and release its memory.

use std::mem;

use super::entry::Entry;
use super::job::{Job, JobPayload, JobState};
use super::loader::{EventSink, Goal, Loader, Plan};
use super::memory::MemoryKind;
use super::read_buffer::ReadBuffer;
use super::runtime::Runtime;

/// The number of bytes that must be freed before `entry` can start a job for `plan`.
pub fn memory_deficit<L: Loader>(
    entry: &Entry<L>,
    plan: &Plan<L::DecoderSettings>,
    runtime: &Runtime<L::Decoder>,
) -> usize {
    let required_bytes = work_bytes(entry, plan)
        .saturating_add(plan.group().map_or(0, |group| group.bytes))
        .saturating_add(runtime.scratch_growth(plan.scratch_bytes));
    // The job's reservation replaces that of the resume state.
    let resume_bytes = entry.state.resume_state().map_or(0, |state| state.memory.bytes());
    runtime.memory.deficit(required_bytes).saturating_sub(resume_bytes)
}

/// Moves `entry` from `Idle` or `Resumable` to `Local`. The [`memory_deficit`] must be zero.
pub fn start_job<L: Loader>(
    entry: &mut Entry<L>,
    plan: Plan<L::DecoderSettings>,
    runtime: &mut Runtime<L::Decoder>,
) {
    let job = Job {
        id: runtime.allocate_job_id(),
        group: plan.group(),
        uses_worker: plan.uses_worker,
        scratch_bytes: plan.scratch_bytes,
        work_bytes: work_bytes(entry, &plan),
        level_memory: runtime
            .memory
            .reserve(MemoryKind::Levels, plan.group().map_or(0, |group| group.bytes)),
    };
    let work_memory = runtime.memory.reserve(MemoryKind::Overhead, job.work_bytes);
    runtime.grow_scratch(plan.scratch_bytes);

    let (mut buffer, previous_decoder) = match mem::take(&mut entry.state) {
        JobState::Resumable(state) => (state.buffer, state.decoder),
        _ => (ReadBuffer::default(), None),
    };
    buffer.set_range(plan.input_range.clone(), buffer_capacity(entry, &plan));
    let decoder = match plan.goal {
        Goal::Header => None,
        Goal::Levels { settings, .. } => {
            Some(L::create_decoder(settings, previous_decoder.filter(|_| plan.resumes_decoder)))
        }
    };
    entry.state =
        JobState::Local(Box::new(job), Box::new(JobPayload::new(buffer, decoder, work_memory)));
    runtime.record_peak_memory();
}

/// Commits a job's result, and moves `entry` to `Resumable`, or to `Idle` if that would not help.
pub fn finish_job<L: Loader>(
    entry: &mut Entry<L>,
    job: &Job,
    mut work: JobPayload<L::Decoder>,
    runtime: &mut Runtime<L::Decoder>,
    emit: &mut EventSink<L>,
) {
    let is_mip_tail = entry.levels.resident.is_none();
    if let Some(decoder) = &mut work.decoder {
        entry.loader.commit(decoder, emit);
        entry.wait_start_frame = runtime.frame;
    }
    entry.sync_with_loader();

    let can_grow = entry.levels.resident.is_none_or(|level| level > entry.finest_valid_level());
    // Decoding a mip tail again is cheaper than keeping the decoders of thousands.
    if can_grow && (!is_mip_tail || entry.is_pending(runtime.frame)) {
        entry.state =
            JobState::Resumable(Box::new(work.into_resume_state(job.id, &runtime.memory)));
    } else {
        runtime.discard_decoder(work.decoder);
    }
}

/// Moves `entry` from any state to `Idle`: it cancels the job, or discards the resume state.
///
/// An offloaded job's [`JobPayload`] stays reserved until its task completes.
pub fn reset_job_state<L: Loader>(
    entry: &mut Entry<L>,
    runtime: &mut Runtime<L::Decoder>,
    emit: &mut EventSink<L>,
) {
    entry.loader.roll_back(emit);
    match mem::take(&mut entry.state) {
        JobState::Idle | JobState::Offloaded(_) => {}
        JobState::Resumable(state) => runtime.discard_decoder(state.decoder),
        JobState::Local(_, work) => runtime.discard_decoder(work.decoder),
    }
}

/// The read buffer holds the largest chunk, and as much read-ahead as the source benefits from.
fn buffer_capacity<L: Loader>(entry: &Entry<L>, plan: &Plan<L::DecoderSettings>) -> usize {
    let input_bytes = plan.input_range.end - plan.input_range.start;
    let capacity = plan.max_chunk_bytes.max(input_bytes.min(entry.source.read_ahead_bytes));
    usize::try_from(capacity).unwrap_or(usize::MAX)
}

/// The peak memory of a job for `plan`, without its levels and its scratch.
fn work_bytes<L: Loader>(entry: &Entry<L>, plan: &Plan<L::DecoderSettings>) -> usize {
    let old_capacity = entry.state.resume_state().map_or(0, |state| state.buffer.capacity());
    let new_capacity = buffer_capacity(entry, plan);
    // While a buffer grows, both allocations exist.
    let reallocated_bytes = if new_capacity > old_capacity { new_capacity } else { 0 };
    (size_of::<Job>() + size_of::<JobPayload<L::Decoder>>() + old_capacity)
        .saturating_add(reallocated_bytes)
        .saturating_add(plan.heap_bytes)
}
