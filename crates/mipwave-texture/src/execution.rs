//! The choice of instruction set and threads.

use fearless_simd::Level;

/// How encoding or decoding is run. It never changes the result.
#[derive(Clone, Copy, Debug)]
pub struct ExecutionOptions {
    /// The instruction set.
    pub simd: Level,
    /// Whether a level's strips run on rayon's current pool. It needs the feature `threads`.
    pub threads: bool,
}

impl ExecutionOptions {
    /// The best instruction set, on the calling thread alone.
    pub fn single_threaded() -> Self {
        Self { simd: Level::new(), threads: false }
    }

    /// The best instruction set, on every thread of rayon's current pool.
    pub fn multi_threaded() -> Self {
        Self { threads: true, ..Self::single_threaded() }
    }

    /// Runs `work` with its loops auto-vectorized. Mark the closure `#[inline(always)]`.
    #[cfg(feature = "encoder")]
    #[inline(always)]
    pub(crate) fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        mipwave_coefficients::vectorize(self.simd, work)
    }

    /// The result of `run_job` for each of `jobs`, in order. A serial run uses `scratch`; in a
    /// parallel one, each worker creates its own.
    pub(crate) fn map_jobs<Job: Send, Scratch: Default, Output: Send>(
        self,
        jobs: impl Iterator<Item = Job>,
        scratch: &mut Scratch,
        run_job: impl Fn(&mut Scratch, Job) -> Output + Send + Sync,
    ) -> Vec<Output> {
        #[cfg(feature = "threads")]
        if self.threads && jobs.size_hint().0 > 1 && rayon::current_num_threads() > 1 {
            use rayon::prelude::*;
            let jobs: Vec<Job> = jobs.collect();
            return jobs.into_par_iter().map_init(Scratch::default, run_job).collect();
        }
        jobs.map(|job| run_job(scratch, job)).collect()
    }
}
