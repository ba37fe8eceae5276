//! Times one kernel at every SIMD level of this CPU.

use criterion::{Criterion, Throughput};
use fearless_simd::Level;
use mipwave_test_support::simd_levels::supported;

/// Times `kernel` at each level. One call of it handles `item_count` texels, samples or symbols.
pub fn bench<R>(
    criterion: &mut Criterion,
    name: &str,
    item_count: usize,
    mut kernel: impl FnMut(Level) -> R,
) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(item_count as u64));
    for (name, level) in supported() {
        group.bench_function(name, |bencher| bencher.iter(|| kernel(level)));
    }
}
