//! Runs a build's jobs in parallel, in dependency order and within a memory budget.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::error::BuildError;
use super::job::{BuildOutput, Freshness, Job};
use super::memory_budget::MemoryBudget;
use super::output_directory::OutputDirectory;
use crate::FileError;
use crate::files::to_slash;

/// The progress of a running build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The number of outputs that are written, up to date or failed.
    pub done: usize,
    /// The number of outputs in the build.
    pub total: usize,
}

pub type ProgressCallback<'a> = &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync);

pub enum JobOutcome {
    UpToDate { output_len: u64 },
    Written(Box<BuildOutput>),
    Failed(FileError),
    Cancelled,
}

pub struct Scheduler<'a> {
    pub directory: &'a OutputDirectory,
    pub pool: &'a ThreadPool,
    pub memory_bytes: u64,
    pub on_progress: ProgressCallback<'a>,
}

impl Scheduler<'_> {
    /// Returns the outcome of each job by its output path.
    pub fn run_jobs(&self, mut pending: Vec<&Job>) -> HashMap<PathBuf, JobOutcome> {
        let tracker = ProgressTracker::new(self.on_progress, pending.len());
        let mut outcomes = HashMap::new();
        while !pending.is_empty() {
            let mut runnable = Vec::new();
            for job in take_unblocked_jobs(&mut pending) {
                match self.check_dependencies(job, &outcomes) {
                    Ok(()) => runnable.push(job),
                    Err(_) if tracker.is_cancelled() => {
                        outcomes.insert(job.output.clone(), JobOutcome::Cancelled);
                    }
                    Err(error) => {
                        outcomes.insert(
                            job.output.clone(),
                            tracker.finish_job(JobOutcome::Failed(error)),
                        );
                    }
                }
            }
            let outputs = runnable.iter().map(|job| job.output.clone());
            outcomes.extend(outputs.zip(self.run_in_parallel(&runnable, &tracker)));
        }
        outcomes
    }

    fn check_dependencies(
        &self,
        job: &Job,
        outcomes: &HashMap<PathBuf, JobOutcome>,
    ) -> Result<(), FileError> {
        for dependency in job.dependencies() {
            let outcome = outcomes.get(&dependency.output);
            if !matches!(outcome, Some(JobOutcome::UpToDate { .. } | JobOutcome::Written(_))) {
                let cause =
                    BuildError::DependencyFailed { path: to_slash(&dependency.source) }.into();
                return Err(FileError {
                    path: self.directory.source_directory.join(&job.source),
                    cause,
                });
            }
        }
        Ok(())
    }

    fn run_in_parallel(&self, jobs: &[&Job], tracker: &ProgressTracker) -> Vec<JobOutcome> {
        let mut outcomes: Vec<_> = jobs.iter().map(|_| JobOutcome::Cancelled).collect();
        let started = jobs.par_iter().zip(&mut outcomes).filter(|_| tracker.should_start_job());
        let stale = started.filter_map(|(job, outcome)| {
            *outcome = tracker.finish_job(match job.check_freshness(self.directory) {
                Ok(Freshness::Stale { input_hash, memory_bytes }) => {
                    return Some((job, input_hash, memory_bytes, outcome));
                }
                Ok(Freshness::UpToDate { output_len }) => JobOutcome::UpToDate { output_len },
                Err(error) => JobOutcome::Failed(error),
            });
            None
        });
        let mut stale: Vec<_> = self.pool.install(|| stale.collect());
        // Largest first, so that the small jobs balance the load at the end.
        stale.sort_by_key(|&(_, _, memory_bytes, _)| Reverse(memory_bytes));

        let budget = MemoryBudget::new(self.memory_bytes);
        // A worker that waits for its strips runs a stolen job on the same stack. Queuing at most
        // 4 jobs a thread bounds that recursion.
        let min_reservation = self.memory_bytes / (4 * self.pool.current_num_threads() as u64);
        // Only the calling thread waits for memory: a worker could wait for a job on its own stack.
        self.pool.in_place_scope_fifo(|scope| {
            for (job, input_hash, memory_bytes, outcome) in stale {
                let reservation = budget.reserve(memory_bytes.max(min_reservation));
                scope.spawn_fifo(move |_| {
                    if tracker.should_start_job() {
                        let result = job.run(self.directory, input_hash).map(Box::new);
                        *outcome = tracker.finish_job(
                            result.map_or_else(JobOutcome::Failed, JobOutcome::Written),
                        );
                    }
                    drop(reservation);
                });
            }
        });
        outcomes
    }
}

/// Removes the jobs that depend on no pending job. If there are none, models refer to each other
/// in a cycle: all are removed, and fail their dependency check.
fn take_unblocked_jobs<'a>(pending: &mut Vec<&'a Job>) -> Vec<&'a Job> {
    let pending_outputs: HashSet<&Path> = pending.iter().map(|job| job.output.as_path()).collect();
    let is_unblocked = |job: &mut &Job| {
        job.dependencies()
            .iter()
            .all(|dependency| !pending_outputs.contains(dependency.output.as_path()))
    };
    let unblocked: Vec<_> = pending.extract_if(.., is_unblocked).collect();
    if unblocked.is_empty() { std::mem::take(pending) } else { unblocked }
}

/// Counts finished jobs, calls the progress callback, and latches its request to cancel.
struct ProgressTracker<'a> {
    on_progress: ProgressCallback<'a>,
    job_count: usize,
    finished_count: AtomicUsize,
    cancelled: AtomicBool,
}

impl<'a> ProgressTracker<'a> {
    fn new(on_progress: ProgressCallback<'a>, job_count: usize) -> Self {
        Self { on_progress, job_count, finished_count: 0.into(), cancelled: false.into() }
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    fn should_start_job(&self) -> bool {
        self.report_progress(self.finished_count.load(Relaxed));
        !self.is_cancelled()
    }

    fn finish_job(&self, outcome: JobOutcome) -> JobOutcome {
        self.report_progress(self.finished_count.fetch_add(1, Relaxed) + 1);
        outcome
    }

    fn report_progress(&self, done: usize) {
        let control = (self.on_progress)(Progress { done, total: self.job_count });
        self.cancelled.fetch_or(control.is_break(), Relaxed);
    }
}
