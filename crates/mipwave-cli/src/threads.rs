//! The `--threads` flag.

use anyhow::Result;

use crate::limits;

/// The flag, to flatten into the arguments of a command that uses rayon's pool.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Threads {
    /// Threads to work on. The default is one for each core; the result is the same for any number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// The thread count for rayon, where 0 selects its default.
    pub fn count(self) -> usize {
        let core_count = || std::thread::available_parallelism().map_or(1, usize::from);
        let requested = self.threads.map(usize::from);
        match limits::max_threads() {
            Some(limit) => requested.unwrap_or_else(core_count).min(limit),
            None => requested.unwrap_or(0),
        }
    }

    /// Sizes rayon's global pool, which includes the calling thread. Call it before any work.
    pub fn start(self) -> Result<()> {
        Ok(self.pool_builder().use_current_thread().build_global()?)
    }

    /// Like [`start`](Self::start), but the calling thread stays out of the pool.
    #[cfg(feature = "tune")]
    pub fn start_in_background(self) -> Result<()> {
        Ok(self.pool_builder().build_global()?)
    }

    fn pool_builder(self) -> rayon::ThreadPoolBuilder {
        rayon::ThreadPoolBuilder::new().num_threads(self.count())
    }
}
