//! The scheduler's record of one resource, and the properties that follow from it alone.

use super::demand::{Demand, MAX_SCORE};
use super::job::JobState;
use super::loader::{EventSink, LevelGroup, Levels, Loader, PlanContext};
use super::memory::{MemoryBudget, MemoryKind, Reservation};
use super::ranking::Candidate;
use crate::id::ResourceKey;
use crate::{Error, MipLevel, Source};

/// The number of updates of waiting that doubles a resource's urgency, so that none starves.
const AGING_INTERVAL_FRAMES: f64 = 8.0;
/// The resolution of [`Entry::urgency`], in steps per unit of score.
const URGENCY_SCALE: f64 = 256.0;

/// The layout keeps `demand` and `levels`, which are all that most requests access, in a cache line.
#[repr(C)]
pub struct Entry<L: Loader> {
    pub demand: Demand,
    /// A copy of [`Loader::levels`].
    pub levels: Levels,
    pub loader: L,
    pub source: Source,
    pub state: JobState<L::Decoder>,
    pub failures: Failures,
    /// The last frame in which the resource became pending or committed a job. It drives the aging
    /// of its urgency, and the timeout of a shrink job.
    pub wait_start_frame: u64,
    level_memory: Reservation,
    overhead_memory: Reservation,
}

/// A resource's errors since it was added or retried.
#[derive(Debug, Default)]
pub struct Failures {
    /// The coarsest level that failed to load. Neither it nor a finer one is loaded again.
    pub failed_level: Option<MipLevel>,
    /// Lack of memory is temporary, so it is reported independently of `failed_level`.
    pub has_reported_no_room: bool,
}

impl<L: Loader> Entry<L> {
    pub fn new(loader: L, source: Source, budget: &MemoryBudget) -> Self {
        let mut entry = Self {
            demand: Demand::NONE,
            levels: Levels::UNKNOWN,
            loader,
            source,
            state: JobState::Idle,
            failures: Failures::default(),
            wait_start_frame: 0,
            level_memory: budget.reserve(MemoryKind::Levels, 0),
            overhead_memory: budget.reserve(MemoryKind::Overhead, 0),
        };
        entry.sync_with_loader();
        entry
    }

    /// Updates `levels` and the reservations after a call that may have changed the loader's.
    pub fn sync_with_loader(&mut self) {
        self.levels = self.loader.levels();
        self.level_memory.resize(self.loader.resident_bytes());
        self.overhead_memory.resize(size_of::<Self>() + self.loader.heap_bytes());
    }

    /// Stops loading `level` and all finer ones, and reports `error` if it is the first.
    pub fn record_failure(&mut self, level: MipLevel, error: Error, emit: &mut EventSink<L>) {
        if self.failures.failed_level.is_none() {
            L::report_error(error, emit);
        }
        self.failures.failed_level = self.failures.failed_level.max(Some(level));
    }

    /// The finest level that the device supports and that has not failed.
    pub fn finest_valid_level(&self) -> MipLevel {
        match self.failures.failed_level {
            Some(MipLevel(failed)) => self.levels.finest.max(MipLevel(failed.saturating_add(1))),
            None => self.levels.finest,
        }
    }

    /// The level that should be resident in `frame`.
    fn target_level(&self, frame: u64) -> MipLevel {
        let requested_level = self.demand.requested_level(frame).unwrap_or(self.levels.coarsest);
        requested_level.max(self.finest_valid_level())
    }

    /// Whether the resource needs a job to start or to continue in `frame`.
    pub fn is_pending(&self, frame: u64) -> bool {
        match self.levels.resident {
            Some(resident) => self.target_level(frame) < resident || self.is_shrinking(),
            None => self.failures.failed_level.is_none_or(|level| level < self.levels.coarsest),
        }
    }

    /// Whether the current job loads the mip tail.
    pub fn is_loading_mip_tail(&self) -> bool {
        self.levels.resident.is_none() && self.job_group().is_some()
    }

    /// Whether the current job replaces the resident levels with fewer.
    pub fn is_shrinking(&self) -> bool {
        let group_and_resident = self.job_group().zip(self.levels.resident);
        group_and_resident.is_some_and(|(group, resident)| group.finest_level > resident)
    }

    /// Whether a job that loads finer levels is on another thread, which delays freeing its memory.
    pub fn is_growing_on_another_thread(&self) -> bool {
        matches!(self.state, JobState::Offloaded(_)) && !self.is_shrinking()
    }

    /// The sort key of a pending resource: the highest is served first.
    ///
    /// All pending resources age at the same rate, so subtracting the start of the wait gives the
    /// same order as adding its duration, and a renewed request's key is constant.
    pub fn urgency(&self, frame: u64) -> i64 {
        let score = match self.levels.resident {
            Some(resident) if !self.is_shrinking() => {
                // A resource that has left the view yields to those in it.
                let penalty = self.demand.frames_since_request(frame) as f32;
                self.demand.score_requested_level(resident, frame).unwrap_or(-MAX_SCORE) - penalty
            }
            // Finish a resource whose header is parsed before starting another.
            _ => MAX_SCORE + f32::from(self.levels.is_known()),
        };
        let aging = self.wait_start_frame as f64 / AGING_INTERVAL_FRAMES;
        ((f64::from(score) - aging) * URGENCY_SCALE) as i64
    }

    pub fn score_group(&self, group: LevelGroup, frame: u64) -> f32 {
        self.demand.score_level(group.coarsest_level, group.sample_count, frame)
    }

    pub fn plan_context(&self, frame: u64, has_workers: bool) -> PlanContext<'_, L::Decoder> {
        PlanContext {
            target_level: self.target_level(frame),
            finest_level: self.finest_valid_level(),
            skip_small_levels: true,
            has_workers,
            previous_decoder: self.state.resume_state().and_then(|state| state.decoder.as_ref()),
        }
    }

    /// Whether it has any [`eviction_candidates`](Self::eviction_candidates).
    pub fn is_evictable(&self) -> bool {
        self.evictable_groups().next().is_some()
    }

    /// What can be evicted, finest first. The mip tail never is.
    pub fn eviction_candidates(
        &self,
        key: ResourceKey,
        frame: u64,
    ) -> impl Iterator<Item = Candidate> {
        self.evictable_groups().map(move |group| Candidate {
            key,
            finest_level: group.finest_level,
            score: self.score_group(group, frame),
            bytes: if self.is_growing_on_another_thread() { 0 } else { group.bytes },
        })
    }

    /// The group that the current job adds, with the job's memory, and then the resident groups.
    fn evictable_groups(&self) -> impl Iterator<Item = LevelGroup> {
        let job_group = self.state.job().and_then(|job| {
            let group = job.group?;
            let bytes = job.level_memory.bytes() + job.work_bytes;
            (group.finest_level < self.levels.resident?).then_some(LevelGroup { bytes, ..group })
        });
        job_group.into_iter().chain(self.loader.evictable_groups())
    }

    fn job_group(&self) -> Option<LevelGroup> {
        self.state.job()?.group
    }
}
