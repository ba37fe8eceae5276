//! Each kernel at each SIMD level. `cargo xtask bench simd` turns the results into a table.

mod blocks;
mod heights;
mod levels;
mod texture;

use std::time::Duration;

use criterion::Criterion;

/// One function for each module of kernels.
const MODULES: &[fn(&mut Criterion)] = &[
    // Keep sorted.
    blocks::bench,
    heights::bench,
    texture::bench,
];

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .sample_size(20)
        .nresamples(10_000)
        .configure_from_args();
    MODULES.iter().for_each(|module| module(&mut criterion));
}
