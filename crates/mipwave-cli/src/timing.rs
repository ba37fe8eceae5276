//! The timing loop of `mipwave bench`, and its report.

use std::fmt;
use std::time::{Duration, Instant};

use mipwave::{Extent, FileKind};
use serde::Serialize;

const MIN_RUN_COUNT: u32 = 5;
const MIN_DURATION: Duration = Duration::from_millis(500);

#[derive(Serialize)]
pub struct Report {
    #[serde(skip)]
    kind: FileKind,
    width: u32,
    height: u32,
    bytes: usize,
    format: &'static str,
    runs: u32,
    best_ms: f64,
    decode_mpx_per_s: f64,
}

impl Report {
    /// Measures the shortest run of `decode`, which decodes a file of length `bytes` to `format`.
    pub fn measure<E>(
        kind: FileKind,
        extent: Extent,
        bytes: usize,
        format: &'static str,
        mut decode: impl FnMut() -> Result<(), E>,
    ) -> Result<Self, E> {
        let start = Instant::now();
        let mut best = Duration::MAX;
        let mut runs = 0;
        while runs < MIN_RUN_COUNT || start.elapsed() < MIN_DURATION {
            let run_start = Instant::now();
            decode()?;
            best = best.min(run_start.elapsed());
            runs += 1;
        }
        let Extent { width, height } = extent;
        let best_ms = best.as_secs_f64() * 1e3;
        let decode_mpx_per_s = extent.area() as f64 / best.as_secs_f64() / 1e6;
        Ok(Self { kind, width, height, bytes, format, runs, best_ms, decode_mpx_per_s })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { format, runs, best_ms, decode_mpx_per_s: rate, .. } = self;
        let extent = Extent::new(self.width, self.height);
        let (mips, unit) = match self.kind {
            FileKind::Texture => (" and its mips", "Mtexel/s"),
            FileKind::Heightmap => ("", "Msample/s"),
        };
        write!(f, "{extent}{mips} to {format}: {rate:.0} {unit}, {best_ms:.3} ms at best of {runs}")
    }
}
