//! The calling thread's CPU time, which does not depend on other processes' load.

use std::time::Duration;

#[cfg(unix)]
pub fn thread_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The wall-clock time, as the resolution of thread time on Windows is about one frame.
#[cfg(not(unix))]
pub fn thread_time() -> Duration {
    use std::time::Instant;
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    START.elapsed()
}

/// Calls `function`, and returns its thread time in milliseconds and its result.
pub fn measure_ms<R>(function: impl FnOnce() -> R) -> (f64, R) {
    let start = thread_time();
    let result = function();
    ((thread_time() - start).as_secs_f64() * 1e3, result)
}
