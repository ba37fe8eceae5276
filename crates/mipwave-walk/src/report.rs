//! The measurements of a walk, as text, JSON and SVG. A megabyte here is 2^20 bytes.

use std::fmt;

use serde::Serialize;

use crate::WaitStats;
use crate::plot::{self, Chart, EAGER_COLOR, STREAMING_COLOR};

/// The settings of a walk, and its results with and without streaming.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The number of textures in the scene.
    pub textures: usize,
    /// The number of distinct files among them.
    pub files: usize,
    /// The time budget of each update.
    pub budget_ms: f64,
    /// The memory budget.
    pub memory_mb: f64,
    /// The results with the streaming cache.
    #[serde(flatten)]
    pub streamed: StreamingReport,
    /// The results with all mips of a texture decoded when it first becomes visible.
    pub whole: EagerReport,
}

/// The results of a walk with the streaming cache.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StreamingReport {
    /// The time of each frame's requests and update, including the start-up frames.
    #[serde(flatten)]
    pub times: FrameTimes,
    /// The peak memory that counted against the budget.
    pub peak_mb: f64,
    /// The total number of bytes read.
    pub bytes_read: u64,
    /// The sum of the file sizes of all textures.
    pub file_bytes: u64,
    /// The number of updates from the first completed read until every texture can be drawn.
    pub startup_frames: usize,
    /// The number of bytes read until every texture can be drawn.
    pub startup_bytes_read: u64,
    /// The number of images that were shrunk or canceled to free memory.
    pub evictions: u64,
    /// How long visible textures lacked their requested mips.
    #[serde(flatten)]
    pub waits: WaitStats,
    /// The memory after each update.
    #[serde(skip)]
    pub frame_mb: Vec<f64>,
}

/// The results of a walk that decodes all mips of a texture when it first becomes visible, and
/// evicts nothing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EagerReport {
    /// The time of each frame's decoding, without reading.
    #[serde(flatten)]
    pub times: FrameTimes,
    /// The total size of the decoded mips.
    pub peak_mb: f64,
    /// The total size of the decoded files.
    pub bytes_read: u64,
}

/// The calling thread's CPU time per frame.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FrameTimes {
    /// The number of frames.
    pub frames: usize,
    /// The 99.9th percentile.
    pub p999_ms: f64,
    /// The maximum.
    pub max_ms: f64,
    /// The time of each frame, in order.
    #[serde(skip)]
    pub frame_ms: Vec<f64>,
}

impl FrameTimes {
    /// Summarizes `frame_ms`, which must not be empty.
    pub(crate) fn new(frame_ms: Vec<f64>) -> Self {
        let frames = frame_ms.len();
        let mut sorted_ms = frame_ms.clone();
        sorted_ms.sort_by(f64::total_cmp);
        let p999_ms = sorted_ms[(frames * 999).div_ceil(1000) - 1];
        Self { frames, p999_ms, max_ms: sorted_ms[frames - 1], frame_ms }
    }
}

pub fn bytes_to_mb(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

impl Report {
    /// An SVG document with charts of each frame's time and memory.
    pub fn plot(&self) -> impl fmt::Display {
        let charts = [
            Chart {
                title: "Streamed: ms a frame",
                values: &self.streamed.times.frame_ms,
                budget: self.budget_ms,
                color: STREAMING_COLOR,
            },
            Chart {
                title: "Decoded whole: ms a frame",
                values: &self.whole.times.frame_ms,
                budget: self.budget_ms,
                color: EAGER_COLOR,
            },
            Chart {
                title: "Streamed: MB of memory",
                values: &self.streamed.frame_mb,
                budget: self.memory_mb,
                color: STREAMING_COLOR,
            },
        ];
        fmt::from_fn(move |f| plot::write_svg(f, &charts))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { textures, files, budget_ms, memory_mb, streamed, whole } = self;
        let WaitStats { mean_wait_frames, max_wait_frames, sharp_percent, mean_visible } =
            streamed.waits;
        writeln!(
            f,
            "{textures} textures from {files} files, {mean_visible:.0} in view on average, \
             within {budget_ms} ms and {memory_mb} MB\n"
        )?;
        writeln!(f, "{:24}{:>10}{:>15}", "", "streamed", "decoded whole")?;
        for (label, streamed_value, whole_value) in [
            ("99.9% of frames, ms", streamed.times.p999_ms, whole.times.p999_ms),
            ("worst frame, ms", streamed.times.max_ms, whole.times.max_ms),
            ("peak memory, MB", streamed.peak_mb, whole.peak_mb),
            ("read, MB", bytes_to_mb(streamed.bytes_read), bytes_to_mb(whole.bytes_read)),
            ("mean wait, frames", mean_wait_frames, 0.0),
            ("longest wait, frames", max_wait_frames.into(), 0.0),
        ] {
            writeln!(f, "{label:24}{streamed_value:>10.2}{whole_value:>15.2}")?;
        }
        let percent_read = 100.0 * streamed.startup_bytes_read as f64 / streamed.file_bytes as f64;
        write!(
            f,
            "\nEvery texture could be drawn {} frames after the first read, from {percent_read:.2}% \
             of the bytes.\n\
             Textures in view had their requested mip {sharp_percent:.1}% of the time.",
            streamed.startup_frames
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p999_excludes_the_slowest_thousandth_of_the_frames() {
        let times = FrameTimes::new((1..=2000).rev().map(f64::from).collect());
        assert_eq!((times.frames, times.p999_ms, times.max_ms), (2000, 1998.0, 2000.0));
    }
}
