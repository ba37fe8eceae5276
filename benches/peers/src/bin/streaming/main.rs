//! The streaming cache: latency against libjpeg-turbo, the standard walk, and idle overhead.

mod idle;
mod latency;
mod walk;

fn main() -> anyhow::Result<()> {
    peers::run_suite(
        peers::load_textures,
        &[("latency", latency::report), ("walk", walk::report), ("idle", idle::report)],
    )
}
