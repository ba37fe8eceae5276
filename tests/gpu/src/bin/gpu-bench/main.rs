//! Times the height shaders beside plain height textures, and prints Markdown tables.
//!
//! It runs on the machine's GPU, or on a software Vulkan device if there is none.

mod pass;
mod subject;

use mipwave_gpu_tests::gpu;

use crate::pass::{Pass, PassKind};
use crate::subject::Subject;

/// Each pass is timed this many times, in turn with those that it is compared with.
const ROUND_COUNT: usize = 5;

fn main() {
    let info = &gpu().info;
    println!("## Height shaders on {} ({} {})\n", info.name, info.driver, info.driver_info);
    let subjects = Subject::create_all();
    let mut rows: Vec<String> =
        subjects.iter().map(|subject| format!("| {} |", subject.name)).collect();
    let mut compile_seconds = vec![0.0_f64; subjects.len()];
    for kind in PassKind::ALL {
        let passes: Vec<Pass> = subjects.iter().map(|subject| Pass::new(kind, subject)).collect();
        let seconds = measure_interleaved(&passes);
        for (index, pass) in passes.iter().enumerate() {
            let ratio = seconds[index] / seconds[0];
            rows[index] += &format!(" {ratio:.2} ({:.3} ms) |", seconds[index] * 1e3);
            let first_run_overhead = pass.first_run_seconds - seconds[index];
            compile_seconds[index] = compile_seconds[index].max(first_run_overhead);
        }
    }

    println!(
        "Pass time over that of R32F, and the longest time to compile one of the pipelines.\n"
    );
    println!("| Texture | {} | Compile |", PassKind::ALL.map(PassKind::title).join(" | "));
    println!("|---|{}", "--:|".repeat(PassKind::ALL.len() + 1));
    for (row, seconds) in rows.iter().zip(compile_seconds) {
        println!("{row} {:.0} ms |", seconds * 1e3);
    }
}

/// The shortest time of each pass.
fn measure_interleaved(passes: &[Pass]) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; passes.len()];
    for _ in 0..ROUND_COUNT {
        for (best, pass) in best.iter_mut().zip(passes) {
            *best = best.min(pass.measure());
        }
    }
    best
}
