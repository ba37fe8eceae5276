//! Frees memory: first resume states, and then levels and jobs in the order of their [`Ranking`].
//!
//! A job evicts only candidates of less than half its importance, and only if they cover its whole
//! deficit. With constant requests every eviction is thus an improvement, and residency converges.

use super::lifecycle::{memory_deficit, reset_job_state, start_job};
use super::loader::Loader;
use super::memory::MemoryKind;
use super::queue::WaitReason;
use super::ranking::{Candidate, Ranking, rank_candidates};
use super::runtime::Runtime;
use super::step::StepResult;
use super::table::ResourceTable;
use crate::id::ResourceKey;

/// The margin by which a job's score must exceed that of a candidate to evict it.
const HYSTERESIS: f32 = 1.0;
/// The number of updates for which a job waits for its victim's shrink job.
const SHRINK_TIMEOUT_FRAMES: u64 = 30;
/// A ranking is reused for one more update for each this many candidates, which bounds its
/// amortized cost. A victim's score is therefore checked again before it is evicted.
const RANKED_CANDIDATES_PER_UPDATE: usize = 4096;

/// A callback that receives the events of all resources.
pub type KeyedEventSink<'a, L> = dyn FnMut(ResourceKey, <L as Loader>::Event<'_>) + 'a;

/// The latest [`Ranking`], and the frame in which it was computed.
#[derive(Default)]
pub struct RankingCache(Option<(Ranking, u64)>);

impl RankingCache {
    pub fn discard_if_expired(&mut self, frame: u64) {
        self.0.take_if(|(ranking, ranked_frame)| {
            frame - *ranked_frame > (ranking.initial_len() / RANKED_CANDIDATES_PER_UPDATE) as u64
        });
    }

    pub fn is_older_than(&self, frame: u64) -> bool {
        self.0.as_ref().is_some_and(|&(_, ranked_frame)| ranked_frame < frame)
    }
}

pub struct Evictor<'a, L: Loader> {
    pub table: &'a mut ResourceTable<L>,
    pub runtime: &'a mut Runtime<L::Decoder>,
    pub ranking_cache: &'a mut RankingCache,
    pub emit: &'a mut KeyedEventSink<'a, L>,
}

impl<L: Loader> Evictor<'_, L> {
    /// Frees one item toward the `deficit` of a job for `key` that has `score`, unless the whole
    /// `deficit` cannot be freed.
    pub fn evict_for(&mut self, key: ResourceKey, deficit: usize, score: f32) -> StepResult {
        let score_limit = score - HYSTERESIS;
        let own_bytes = self.table[key].state.resume_state().map_or(0, |own| own.memory.bytes());
        let resume_bytes = self.runtime.memory.reserved_bytes(MemoryKind::ResumeState) - own_bytes;
        if resume_bytes < deficit
            && self.ranking().bytes_below(score_limit) < deficit - resume_bytes
        {
            return StepResult::Blocked(WaitReason::Memory);
        }
        let resumable_key = self.table.resumable_keys().find(|&other| other != key);
        if let Some(resumable_key) = resumable_key {
            self.reset_job_state(resumable_key);
            return StepResult::Progressed;
        }
        let Some(victim) = self.ranking().first() else {
            return StepResult::Blocked(WaitReason::Memory);
        };
        let result = match self.revalidate(victim, score_limit) {
            Some(victim) => self.evict_gracefully(victim),
            None => StepResult::Progressed,
        };
        if result == StepResult::Progressed {
            self.ranking().remove_first();
        }
        result
    }

    /// Frees memory until the total is within the limit, regardless of the frame budget.
    /// Returns whether it freed any.
    pub fn enforce_memory_limit(&mut self) -> bool {
        let initial_bytes = self.runtime.memory.total_bytes();
        while self.runtime.memory.deficit(0) > 0 {
            let resumable_key = self.table.resumable_keys().next();
            if self.runtime.has_garbage() {
                self.runtime.free_garbage_incrementally();
            } else if let Some(key) = resumable_key {
                self.reset_job_state(key);
            } else if !self.runtime.free_scratch(self.table.required_scratch_bytes()) {
                let Some(victim) = self.pop_victim() else { break };
                // The ranking may be stale: skip a victim whose importance has doubled since.
                if let Some(victim) = self.revalidate(victim, victim.score + HYSTERESIS) {
                    self.evict_immediately(victim);
                }
            }
        }
        self.runtime.memory.total_bytes() < initial_bytes
    }

    /// Cancels the job of `key`, or discards its resume state.
    pub fn reset_job_state(&mut self, key: ResourceKey) {
        let was_running = self.table[key].state.job().is_some();
        reset_job_state(&mut self.table[key], self.runtime, &mut |event| (self.emit)(key, event));
        self.table.reindex(key, self.runtime.frame);
        if was_running {
            self.table.pending.unblock(key);
        }
    }

    fn ranking(&mut self) -> &mut Ranking {
        let frame = self.runtime.frame;
        let (ranking, _) = self.ranking_cache.0.get_or_insert_with(|| {
            (rank_candidates(self.table.eviction_candidates(frame).collect()), frame)
        });
        ranking
    }

    /// Removes the first candidate from the ranking, which is recomputed if it is exhausted.
    fn pop_victim(&mut self) -> Option<Candidate> {
        self.ranking_cache.0.take_if(|(ranking, _)| ranking.first().is_none());
        let victim = self.ranking().first();
        self.ranking().remove_first();
        victim
    }

    /// The current form of a ranked `victim`, if it still exists with a score below `score_limit`.
    fn revalidate(&self, victim: Candidate, score_limit: f32) -> Option<Candidate> {
        let entry = self.table.get(victim.key)?;
        entry
            .eviction_candidates(victim.key, self.runtime.frame)
            .take_while(|candidate| candidate.finest_level <= victim.finest_level)
            .last()
            .filter(|candidate| candidate.score < score_limit)
    }

    /// Evicts `victim` within the upload budget, and without dropping more levels than necessary.
    fn evict_gracefully(&mut self, victim: Candidate) -> StepResult {
        let frame = self.runtime.frame;
        let entry = &self.table[victim.key];
        if entry.is_growing_on_another_thread() {
            return StepResult::Progressed;
        }
        if entry.is_shrinking() && frame < entry.wait_start_frame + SHRINK_TIMEOUT_FRAMES {
            return StepResult::Blocked(WaitReason::ShrinkJob);
        }
        if self.is_resident(victim) {
            let upload_bytes = entry.loader.shrink_upload_bytes();
            if self.runtime.frame_budget.upload_allowance(upload_bytes).is_none() {
                return StepResult::UploadBudgetExhausted;
            }
            let is_requested = entry.demand.requested_level(frame).is_some();
            if is_requested && !entry.is_shrinking() && self.try_start_shrink_job(victim.key) {
                return StepResult::Blocked(WaitReason::ShrinkJob);
            }
        }
        self.evict_immediately(victim);
        StepResult::Progressed
    }

    /// Cancels the job of `victim`'s resource, and shrinks the resource if `victim` is resident.
    fn evict_immediately(&mut self, victim: Candidate) {
        let key = victim.key;
        self.runtime.stats.evictions += 1;
        self.reset_job_state(key);
        if self.is_resident(victim) {
            let entry = &mut self.table[key];
            self.runtime.frame_budget.record_upload(entry.loader.shrink_upload_bytes());
            entry.loader.shrink(&mut |event| (self.emit)(key, event));
            entry.sync_with_loader();
            self.table.reindex(key, self.runtime.frame);
        }
    }

    /// Starts the loader's shrink job for `key`, if it has one and there is memory for it.
    fn try_start_shrink_job(&mut self, key: ResourceKey) -> bool {
        let frame = self.runtime.frame;
        self.reset_job_state(key);
        let entry = &mut self.table[key];
        let context = entry.plan_context(frame, self.runtime.has_workers());
        let plan = entry.loader.plan_shrink_job(&context);
        let Some(plan) = plan.filter(|plan| memory_deficit(entry, plan, self.runtime) == 0) else {
            return false;
        };
        start_job(entry, plan, self.runtime);
        entry.wait_start_frame = frame;
        self.runtime.stats.evictions += 1;
        self.table.reindex(key, frame);
        self.table.pending.unblock(key);
        true
    }

    /// Whether `victim` is a resident group, and not a job.
    fn is_resident(&self, victim: Candidate) -> bool {
        self.table[victim.key].levels.resident.is_some_and(|level| victim.finest_level >= level)
    }
}
