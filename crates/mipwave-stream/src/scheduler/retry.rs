//! Decides when blocked resources are tried again, and detects a stall for lack of memory.
//!
//! A *pass* tries every pending resource once, and may span several updates. Progress starts a new
//! pass in the next update. A pass that ends with every resource blocked on memory is a *stall*.

/// The number of updates between the passes of a stall. Requests can expire in the meantime.
const STALL_RETRY_INTERVAL_FRAMES: u64 = 4;

#[derive(Debug, Default)]
pub struct RetryTimer {
    /// Whether a job advanced or memory became available since the current pass began.
    has_progressed: bool,
    /// The frame of the last pass that followed progress.
    progress_frame: u64,
    /// The frame of the next pass, or `None` while the current one is incomplete.
    next_pass_frame: Option<u64>,
    is_stalled: bool,
}

impl RetryTimer {
    pub fn has_progressed(&self) -> bool {
        self.has_progressed
    }

    pub fn progress_frame(&self) -> u64 {
        self.progress_frame
    }

    pub fn is_stalled(&self) -> bool {
        self.is_stalled
    }

    pub fn record_progress(&mut self) {
        self.has_progressed = true;
        self.is_stalled = false;
    }

    /// Adds a newly pending resource to the current pass.
    pub fn record_new_request(&mut self) {
        self.is_stalled = false;
    }

    /// Begins a pass if one is due in `frame`, and returns whether it did.
    pub fn try_begin_pass(&mut self, frame: u64) -> bool {
        if self.has_progressed {
            self.progress_frame = frame;
        } else if self.next_pass_frame.is_none_or(|next_pass_frame| frame < next_pass_frame) {
            return false;
        }
        self.has_progressed = false;
        self.next_pass_frame = None;
        true
    }

    /// Records that no resource is ready in `frame`.
    pub fn end_pass(&mut self, frame: u64, is_stalled: bool) {
        let interval = if is_stalled { STALL_RETRY_INTERVAL_FRAMES } else { 1 };
        self.next_pass_frame.get_or_insert(frame + interval);
        self.is_stalled = is_stalled;
    }
}
