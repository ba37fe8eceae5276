//! The requests for one resource, smoothed over frames, and the score that they give each level.
//!
//! A score is a base-2 logarithm of importance. It orders both loading and eviction:
//!
//! | Levels | Score |
//! |---|---|
//! | The header and the mip tail | [`MAX_SCORE`] |
//! | The requested level and coarser ones | log2(priority), plus 2 for each level above the request |
//! | Levels that are not requested | Below `-MAX_SCORE`, and lowest if large and long unused |

use crate::MipLevel;

/// The number of updates for which a request stays active after its last renewal.
const REQUEST_TTL_FRAMES: u64 = 8;
/// The number of updates for which a request overrides coarser ones, which filters out jitter.
const DOWNGRADE_DELAY_FRAMES: u64 = 60;
/// The largest magnitude of log2(priority).
const MAX_LOG2_PRIORITY: f32 = 32.0;
/// Higher than the score of any requested level.
pub const MAX_SCORE: f32 = 128.0;
/// The number of the first update. [`Demand::NONE`] has expired by then.
pub const FIRST_FRAME: u64 = DOWNGRADE_DELAY_FRAMES + 1;

#[derive(Clone, Copy, Debug)]
pub struct Demand {
    level: MipLevel,
    priority: f32,
    /// The last frame with a request for `level` or a finer one.
    level_frame: u64,
    /// The last frame with any request.
    request_frame: u64,
}

impl Demand {
    pub const NONE: Self =
        Self { level: MipLevel(u8::MAX), priority: 0.0, level_frame: 0, request_frame: 0 };

    /// Records a request. Within one `frame`, the finest `level` and the highest `priority` apply.
    #[inline]
    pub fn add_request(&mut self, level: MipLevel, priority: f32, frame: u64) {
        if level <= self.level
            || frame > self.level_frame + DOWNGRADE_DELAY_FRAMES
            || self.requested_level(frame).is_none()
        {
            self.level = level;
            self.level_frame = frame;
        }
        let min_priority = if self.request_frame == frame { self.priority } else { 0.0 };
        self.priority = priority.max(min_priority);
        self.request_frame = frame;
    }

    /// Makes the current request at least as fine as `level`, without renewing it.
    pub fn refine_request(&mut self, level: MipLevel) {
        self.level = self.level.min(level);
    }

    /// The requested level, unless the request has expired by `frame`.
    #[inline]
    pub fn requested_level(&self, frame: u64) -> Option<MipLevel> {
        (self.frames_since_request(frame) <= REQUEST_TTL_FRAMES).then_some(self.level)
    }

    #[inline]
    pub fn frames_since_request(&self, frame: u64) -> u64 {
        frame - self.request_frame
    }

    /// The score of `level` if it is requested, directly or through a finer level.
    pub fn score_requested_level(&self, level: MipLevel, frame: u64) -> Option<f32> {
        let levels_above_request = level.0.checked_sub(self.requested_level(frame)?.0)?;
        let log2_priority = self.priority.log2().clamp(-MAX_LOG2_PRIORITY, MAX_LOG2_PRIORITY);
        Some(log2_priority + 2.0 * f32::from(levels_above_request))
    }

    /// The score of `level`, which has `sample_count` samples.
    pub fn score_level(&self, level: MipLevel, sample_count: u64, frame: u64) -> f32 {
        self.score_requested_level(level, frame).unwrap_or_else(|| {
            let unused_frames = 1 + self.frames_since_request(frame);
            -MAX_SCORE - (sample_count as f32 * unused_frames as f32).log2()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(level: u8, priority: f32) -> Demand {
        let mut demand = Demand::NONE;
        demand.add_request(MipLevel(level), priority, FIRST_FRAME);
        demand
    }

    #[test]
    fn request_expires_after_8_frames() {
        let demand = request(2, 1.0);
        assert_eq!(demand.requested_level(FIRST_FRAME + 8), Some(MipLevel(2)));
        assert_eq!(demand.requested_level(FIRST_FRAME + 9), None);
    }

    #[test]
    fn coarser_request_applies_after_60_frames() {
        let mut demand = request(2, 1.0);
        for frame in FIRST_FRAME..=FIRST_FRAME + 60 {
            demand.add_request(MipLevel(3), 1.0, frame);
            assert_eq!(demand.requested_level(frame), Some(MipLevel(2)));
        }
        demand.add_request(MipLevel(3), 1.0, FIRST_FRAME + 61);
        assert_eq!(demand.requested_level(FIRST_FRAME + 61), Some(MipLevel(3)));
    }

    #[test]
    fn each_coarser_level_is_4_times_as_important() {
        let demand = request(1, 8.0);
        let scores = [1, 2, 3].map(|level| demand.score_level(MipLevel(level), 1, FIRST_FRAME));
        assert_eq!(scores, [3.0, 5.0, 7.0]);
    }

    #[test]
    fn large_and_long_unused_levels_score_lowest() {
        let demand = request(1, f32::NAN);
        let scores = [(0, 1024, 100), (0, 1024, 0), (0, 256, 0), (1, 256, 0)].map(
            |(level, sample_count, age)| {
                demand.score_level(MipLevel(level), sample_count, FIRST_FRAME + age)
            },
        );
        assert!(scores.is_sorted_by(|lower, higher| lower < higher), "{scores:?}");
    }
}
