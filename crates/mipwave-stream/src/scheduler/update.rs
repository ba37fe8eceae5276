//! One update: it reclaims memory, and then serves the pending resources in order of urgency.

use super::demand::MAX_SCORE;
use super::eviction::{Evictor, KeyedEventSink, RankingCache};
use super::job::JobState;
use super::lifecycle::{memory_deficit, start_job};
use super::loader::{Loader, PlanContext};
use super::memory::MemoryKind;
use super::queue::WaitReason;
use super::retry::RetryTimer;
use super::runtime::Runtime;
use super::step::{StepResult, complete_task, step_job};
use super::table::ResourceTable;
use crate::Error;
use crate::id::ResourceKey;

/// The resume states to keep for future requests. More would save little, and allocators such as
/// glibc's return all freed memory to the system in one call, which takes milliseconds.
const MAX_RESUME_STATE_BYTES: usize = 8 << 20;

/// The state that carries over from one update to the next.
#[derive(Default)]
pub struct UpdateState {
    pub retry_timer: RetryTimer,
    ranking_cache: RankingCache,
    /// The resources that found no memory for their header or mip tail in the current pass.
    unallocated_keys: Vec<ResourceKey>,
}

pub struct Update<'a, L: Loader> {
    pub table: &'a mut ResourceTable<L>,
    pub runtime: &'a mut Runtime<L::Decoder>,
    pub state: &'a mut UpdateState,
    pub emit: &'a mut KeyedEventSink<'a, L>,
}

impl<L: Loader> Update<'_, L> {
    /// Runs the update, and returns whether further ones will do nothing until requests change.
    pub fn run(mut self) -> bool {
        let frame = self.runtime.frame;
        self.collect_completed_tasks();
        self.table.expire_requests(frame);
        self.state.ranking_cache.discard_if_expired(frame);
        if self.runtime.memory.deficit(0) > 0 && self.evictor().enforce_memory_limit() {
            self.state.retry_timer.record_progress();
        }
        // This precedes the jobs, so that the time budget can absorb a slow deallocation.
        while let Some(key) = self.find_surplus_resume_state()
            && self.runtime.frame_budget.has_time_for_step()
        {
            self.evictor().reset_job_state(key);
            self.record_progress();
        }
        if self.free_garbage() {
            self.serve_pending();
        }
        self.runtime.is_idle()
            && self.find_surplus_resume_state().is_none()
            && (self.table.pending.len() == 0 || self.state.retry_timer.is_stalled())
    }

    fn collect_completed_tasks(&mut self) {
        while let Some(task) = self.runtime.poll_completed() {
            let key = task.key;
            if complete_task(self.table.get_mut(key), task, self.runtime) {
                self.table.pending.unblock(key);
            }
            self.state.retry_timer.record_progress();
        }
    }

    /// The oldest resume state that no job is about to use, if their total exceeds its limit.
    fn find_surplus_resume_state(&self) -> Option<ResourceKey> {
        if self.runtime.memory.reserved_bytes(MemoryKind::ResumeState) <= MAX_RESUME_STATE_BYTES {
            return None;
        }
        self.table.resumable_keys().next().filter(|&key| !self.table.pending.contains(key))
    }

    /// Frees garbage within the time budget, and returns whether none is left.
    fn free_garbage(&mut self) -> bool {
        while self.runtime.has_garbage() && self.runtime.frame_budget.has_time_for_step() {
            self.runtime.free_garbage_incrementally();
            self.record_progress();
        }
        !self.runtime.has_garbage()
    }

    /// Takes steps until a budget is exhausted or every pending resource is blocked.
    fn serve_pending(&mut self) {
        let frame = self.runtime.frame;
        if self.state.retry_timer.try_begin_pass(frame) {
            for reason in [WaitReason::Source, WaitReason::ShrinkJob, WaitReason::Memory] {
                self.table.pending.unblock_all(reason);
            }
            self.state.unallocated_keys.clear();
        }
        while let Some(key) = self.select_next_resource() {
            if !self.has_time_for_step() {
                return;
            }
            // An urgency decays unless its request is renewed, so the queue's may be too high.
            let was_outdated = self.table.reindex_demand(key, frame);
            if !was_outdated && !self.serve_resource(key) {
                return;
            }
        }
        self.end_pass();
    }

    fn select_next_resource(&mut self) -> Option<ResourceKey> {
        if self.runtime.can_submit_read() {
            self.table.pending.unblock_if_most_urgent(WaitReason::ReaderCapacity);
        }
        if self.runtime.can_submit_decode() {
            self.table.pending.unblock_if_most_urgent(WaitReason::WorkerCapacity);
        }
        self.table.pending.first_ready()
    }

    /// Advances `key` until its job ends or blocks. Returns `false` if a budget ran out first.
    fn serve_resource(&mut self, key: ResourceKey) -> bool {
        loop {
            let entry = &mut self.table[key];
            let result = match entry.state {
                JobState::Idle | JobState::Resumable(_) => self.admit_job(key),
                JobState::Local(..) | JobState::Offloaded(_) => {
                    step_job(key, entry, self.runtime, &mut |event| (self.emit)(key, event))
                }
            };
            match result {
                StepResult::Progressed => {
                    self.record_progress();
                    // Skip the deadline check for the mip tail: a step costs about as much as
                    // reading the clock.
                    if self.table[key].is_loading_mip_tail() || self.has_time_for_step() {
                        continue;
                    }
                    return false;
                }
                StepResult::Offloaded => {
                    self.record_progress();
                    self.table.pending.block(key, WaitReason::Task);
                }
                StepResult::JobEnded => {
                    self.record_progress();
                    self.table.reindex(key, self.runtime.frame);
                }
                StepResult::Blocked(reason) => self.table.pending.block(key, reason),
                StepResult::UploadBudgetExhausted => return false,
            }
            return true;
        }
    }

    /// Starts the next job of `key`, or frees some of the memory that it needs.
    fn admit_job(&mut self, key: ResourceKey) -> StepResult {
        if self.table[key].source.is_blocking && !self.runtime.can_submit_read() {
            return StepResult::Blocked(WaitReason::ReaderCapacity);
        }
        let has_mip_tail = self.table[key].levels.resident.is_some();
        // Otherwise a victim could grow back before the job that evicted it starts.
        if has_mip_tail && self.table.pending.blocked_count(WaitReason::ShrinkJob) > 0 {
            return StepResult::Blocked(WaitReason::ShrinkJob);
        }
        let result = self.try_start_job(key, true);
        if result != StepResult::Blocked(WaitReason::Memory) {
            result
        } else if has_mip_tail {
            self.try_start_job(key, false)
        } else {
            self.state.unallocated_keys.push(key);
            result
        }
    }

    fn try_start_job(&mut self, key: ResourceKey, skip_small_levels: bool) -> StepResult {
        let frame = self.runtime.frame;
        let entry = &mut self.table[key];
        let context = entry.plan_context(frame, self.runtime.has_workers());
        let plan = entry.loader.plan_job(&PlanContext { skip_small_levels, ..context });

        let deficit = memory_deficit(entry, &plan, self.runtime);
        if deficit > 0 {
            let optional_group = plan.group().filter(|_| entry.levels.resident.is_some());
            let score = optional_group.map_or(MAX_SCORE, |group| entry.score_group(group, frame));
            return self.evictor().evict_for(key, deficit, score);
        }
        if !plan.resumes_decoder
            && let JobState::Resumable(resume_state) = &mut entry.state
            && let Some(decoder) = resume_state.take_decoder()
        {
            // The plan has no memory for this decoder, so it is freed before the job starts.
            self.runtime.discard_decoder(Some(decoder));
        } else {
            start_job(entry, plan, self.runtime);
            self.table.reindex(key, frame);
        }
        StepResult::Progressed
    }

    /// Detects a stall, and then reports the resources that have no memory for their mip tail.
    fn end_pass(&mut self) {
        let UpdateState { retry_timer, ranking_cache, unallocated_keys } = self.state;
        let blocked_count = self.table.pending.blocked_count(WaitReason::Memory);
        let is_stalled = blocked_count > 0
            && blocked_count == self.table.pending.len()
            && self.runtime.is_idle()
            && !retry_timer.has_progressed()
            && !ranking_cache.is_older_than(retry_timer.progress_frame());
        // Scratch is freed last, or a full cache would reallocate it for every job.
        if is_stalled && self.runtime.free_scratch(self.table.required_scratch_bytes()) {
            return retry_timer.record_progress();
        }
        retry_timer.end_pass(self.runtime.frame, is_stalled);
        if !is_stalled {
            return;
        }
        for key in unallocated_keys.drain(..) {
            if let Some(entry) = self.table.get_mut(key)
                && !entry.failures.has_reported_no_room
            {
                entry.failures.has_reported_no_room = true;
                let error = Error::NoRoom { budget: self.runtime.memory.limit() };
                L::report_error(error, &mut |event| (self.emit)(key, event));
            }
        }
    }

    /// Frees the garbage of earlier steps, and returns whether there is time for another.
    fn has_time_for_step(&mut self) -> bool {
        self.free_garbage() && self.runtime.frame_budget.has_time_for_step()
    }

    fn record_progress(&mut self) {
        self.runtime.frame_budget.record_progress();
        self.state.retry_timer.record_progress();
    }

    fn evictor(&mut self) -> Evictor<'_, L> {
        Evictor {
            table: self.table,
            runtime: self.runtime,
            ranking_cache: &mut self.state.ranking_cache,
            emit: self.emit,
        }
    }
}
