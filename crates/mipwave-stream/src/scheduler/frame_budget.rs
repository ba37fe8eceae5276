//! Keeps one update within its time and upload budgets.

use std::time::Duration;

use crate::Budget;

/// How often an update that has made no progress may continue after its deadline. It lets even the
/// smallest budget get past a few blocked resources, without scanning thousands.
const MAX_ATTEMPTS_PAST_DEADLINE: u32 = 32;

/// Returns the time since an arbitrary fixed instant.
pub type Clock = Box<dyn Fn() -> Duration + Send + Sync>;

pub struct FrameBudgetTracker {
    clock: Clock,
    budget: Budget,
    update_start: Duration,
    step_start: Duration,
    /// A decaying maximum of recent step times, which predicts the next step's.
    expected_step_time: Duration,
    uploaded_bytes: usize,
    has_progressed: bool,
    attempts_past_deadline: u32,
}

impl FrameBudgetTracker {
    pub fn new(clock: Clock) -> Self {
        Self {
            clock,
            budget: Budget::default(),
            update_start: Duration::ZERO,
            step_start: Duration::ZERO,
            expected_step_time: Duration::ZERO,
            uploaded_bytes: 0,
            has_progressed: false,
            attempts_past_deadline: 0,
        }
    }

    pub fn begin_update(&mut self, budget: Budget) {
        if self.has_progressed {
            self.expected_step_time -= self.expected_step_time / 8;
        }
        self.budget = budget;
        self.update_start = (self.clock)();
        self.step_start = self.update_start;
        self.uploaded_bytes = 0;
        self.has_progressed = false;
        self.attempts_past_deadline = 0;
    }

    /// Reads the clock, and returns whether another step is expected to end within the budget.
    ///
    /// Unless the time budget is zero, it also returns `true` until the update has made progress.
    pub fn has_time_for_step(&mut self) -> bool {
        let now = (self.clock)();
        let step_time = now.saturating_sub(self.step_start);
        // The cap keeps one outlier, such as a preemption, from idling the following updates.
        self.expected_step_time = self.expected_step_time.max(step_time).min(self.budget.time / 2);
        self.step_start = now;
        if now.saturating_sub(self.update_start) + self.expected_step_time < self.budget.time {
            return true;
        }
        self.attempts_past_deadline += 1;
        !self.has_progressed
            && !self.budget.time.is_zero()
            && self.attempts_past_deadline <= MAX_ATTEMPTS_PAST_DEADLINE
    }

    pub fn record_progress(&mut self) {
        self.has_progressed = true;
    }

    /// The rest of the upload budget, or `None` if an upload of `min_bytes` must wait.
    ///
    /// The first upload of an update may exceed a nonzero budget.
    pub fn upload_allowance(&self, min_bytes: usize) -> Option<usize> {
        let remaining_bytes = self.budget.upload_bytes.saturating_sub(self.uploaded_bytes);
        let is_first_upload = self.uploaded_bytes == 0 && remaining_bytes > 0;
        (min_bytes <= remaining_bytes || is_first_upload).then_some(remaining_bytes)
    }

    pub fn record_upload(&mut self, bytes: usize) {
        self.uploaded_bytes += bytes;
    }

    pub fn uploaded_bytes(&self) -> usize {
        self.uploaded_bytes
    }
}
