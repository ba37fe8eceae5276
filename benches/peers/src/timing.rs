//! Minimum-of-N timing in the calling thread's CPU time, which excludes preemption.

use cpu_time::ThreadTime;

/// Returns each function's minimum time over `round_count` rounds, in seconds.
///
/// The functions are interleaved, so changes in background load affect them equally.
pub fn measure_seconds<const N: usize>(
    round_count: usize,
    mut functions: [&mut dyn FnMut(); N],
) -> [f64; N] {
    let mut minimums = [f64::INFINITY; N];
    for _ in 0..round_count {
        for (function, minimum) in functions.iter_mut().zip(&mut minimums) {
            let start = ThreadTime::now();
            function();
            *minimum = minimum.min(start.elapsed().as_secs_f64());
        }
    }
    minimums
}
