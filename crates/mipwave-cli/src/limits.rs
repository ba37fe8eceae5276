//! Process resource limits, as `ulimit` sets them.

/// Makes a write past the file size limit return an error. By default, SIGXFSZ ends the process.
pub fn ignore_file_size_signal() {
    #[cfg(unix)]
    {
        use std::sync::atomic::AtomicBool;
        // Nothing reads the flag. Registration fails only for a signal that cannot be caught.
        _ = signal_hook::flag::register(
            signal_hook::consts::SIGXFSZ,
            std::sync::Arc::new(AtomicBool::new(false)),
        );
    }
}

/// The most threads that a limited address space can afford; `None` if it is unlimited.
pub fn max_threads() -> Option<usize> {
    #[cfg(target_os = "linux")]
    {
        use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
        /// glibc reserves 64 MiB for each thread's heap, which may take a quarter of the limit.
        const BYTES_PER_THREAD: nix::libc::rlim_t = 256 << 20;

        let (limit, _) = getrlimit(Resource::RLIMIT_AS).ok()?;
        (limit != RLIM_INFINITY).then(|| (limit / BYTES_PER_THREAD).max(1) as usize)
    }
    #[cfg(not(target_os = "linux"))]
    None
}
