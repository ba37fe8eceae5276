//! Measures how long visible textures wait for their requested mips.

use std::collections::HashMap;
use std::mem;

use serde::Serialize;

/// A wait is a run of consecutive frames in which a visible texture lacks its requested mip.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WaitStats {
    /// The mean length of a wait.
    pub mean_wait_frames: f64,
    /// The length of the longest wait.
    pub max_wait_frames: u32,
    /// The percentage of visible textures, over all frames, that had their requested mip.
    pub sharp_percent: f64,
    /// The mean number of visible textures in a frame.
    pub mean_visible: f64,
}

#[derive(Default)]
pub struct WaitRecorder {
    /// The length of each current wait, by texture index.
    current_waits: HashMap<usize, u32>,
    frame_count: u32,
    wait_count: u32,
    max_wait_frames: u32,
    total_wait_frames: u32,
    total_visible: u32,
}

impl WaitRecorder {
    /// Records the index of each visible texture, and whether it has its requested mip.
    pub fn record_frame(&mut self, visible: impl IntoIterator<Item = (usize, bool)>) {
        let previous_waits = mem::take(&mut self.current_waits);
        self.frame_count += 1;
        for (index, is_sharp) in visible {
            self.total_visible += 1;
            if !is_sharp {
                let wait_frames = previous_waits.get(&index).unwrap_or(&0) + 1;
                self.current_waits.insert(index, wait_frames);
                self.wait_count += u32::from(wait_frames == 1);
                self.max_wait_frames = self.max_wait_frames.max(wait_frames);
                self.total_wait_frames += 1;
            }
        }
    }

    pub fn to_stats(&self) -> WaitStats {
        let divide = |total: u32, count: u32| f64::from(total) / f64::from(count.max(1));
        WaitStats {
            mean_wait_frames: divide(self.total_wait_frames, self.wait_count),
            max_wait_frames: self.max_wait_frames,
            sharp_percent: 100.0 * (1.0 - divide(self.total_wait_frames, self.total_visible)),
            mean_visible: divide(self.total_visible, self.frame_count),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wait_ends_when_the_texture_is_sharp_or_leaves_the_view() {
        let mut recorder = WaitRecorder::default();
        recorder.record_frame([(0, false), (1, false)]);
        recorder.record_frame([(0, false), (2, true)]);
        recorder.record_frame([(0, false), (1, false)]);
        recorder.record_frame([(0, true), (1, false)]);
        let expected = WaitStats {
            mean_wait_frames: 2.0,
            max_wait_frames: 3,
            sharp_percent: 25.0,
            mean_visible: 2.0,
        };
        assert_eq!(recorder.to_stats(), expected);
    }
}
