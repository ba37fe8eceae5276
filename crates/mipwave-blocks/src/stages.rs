//! Encodes every block in a fast mode, and in ever slower modes while its error remains large.
//!
//! Such blocks are queued until they fill the SIMD lanes, so other blocks do not pay for them.

use fearless_simd::prelude::*;

use crate::candidate::Candidate;
use crate::fit::cutoff::Cutoff;
use crate::fit::subset::Subset;
use crate::group::{ALL_LANES, BlockGroup, BlockQueue};
use crate::lanes::{LANES, Planes, U16Lanes, outlined};

/// For the second and the third stage, the threshold for texels without an error of their own.
const MIN_THRESHOLDS: [f32; 2] = [240.0, 480.0];

/// Encodes a group in some of a format's modes.
pub type Stage<S> = fn(S, &Subset<S, 4>, Option<Cutoff>) -> Candidate<S>;

/// A format's stages, fastest first.
pub struct Stages<S: Simd> {
    pub first: Stage<S>,
    /// The first of these must always meet the alpha constraints.
    pub retries: [Stage<S>; 2],
    /// The thresholds of `retries` over the texels' own squared error. At default quality, the
    /// blocks then cost about 1 dB of PSNR.
    pub threshold_factors: [f32; 2],
}

/// Encodes groups of 16-byte blocks, all into the same output buffer.
pub struct StagedEncoder<'a, S: Simd> {
    context: Context<'a, S>,
    first_stage: Stage<S>,
    retries: [RetryQueue<S>; 2],
}

/// The state that the stages share.
struct Context<'a, S: Simd> {
    simd: S,
    cutoff: Option<Cutoff>,
    planes: &'a mut Planes<S>,
}

/// The blocks that wait for `stage`.
struct RetryQueue<S: Simd> {
    stage: Stage<S>,
    /// The squared error above which a block is queued.
    threshold: u16,
    blocks: BlockQueue,
    /// The error of each block's encoding in the output.
    errors: [u16; LANES],
}

impl<'a, S: Simd> StagedEncoder<'a, S> {
    pub fn new(
        simd: S,
        stages: Stages<S>,
        rms_error: f32,
        cutoff: Option<Cutoff>,
        planes: &'a mut Planes<S>,
    ) -> Self {
        let get_threshold = |i: usize| {
            let threshold = stages.threshold_factors[i] * rms_error * rms_error;
            // A block that violates an alpha constraint must exceed it.
            (threshold.max(MIN_THRESHOLDS[i]) as u16).min(u16::MAX - 1)
        };
        let to_queue = |i: usize| RetryQueue {
            stage: stages.retries[i],
            threshold: get_threshold(i),
            blocks: BlockQueue::default(),
            errors: [0; LANES],
        };
        Self {
            context: Context { simd, cutoff, planes },
            first_stage: stages.first,
            retries: std::array::from_fn(to_queue),
        }
    }

    /// Writes a group's blocks. Some are final only after [`Self::flush`].
    pub fn encode(&mut self, group: &BlockGroup, output: &mut [u8]) {
        self.context.run_stage(self.first_stage, group, None, &mut self.retries, output);
    }

    /// Finishes the blocks that are still queued.
    pub fn flush(&mut self, output: &mut [u8]) {
        let mut queues = self.retries.as_mut_slice();
        while let Some(queue) = queues.split_off_first_mut() {
            self.context.run_queue(queue, queues, output);
        }
    }
}

impl<S: Simd> Context<'_, S> {
    /// Writes the blocks that improve on `previous_errors`, and queues those that need more stages.
    #[inline(never)]
    fn run_stage(
        &mut self,
        stage: Stage<S>,
        group: &BlockGroup,
        previous_errors: Option<[u16; LANES]>,
        later_queues: &mut [RetryQueue<S>],
        output: &mut [u8],
    ) {
        outlined!(self.simd, {
            let stats = group.load::<S, 4>(self.simd, self.planes);
            let rgba = Subset::from_stats(self.planes, &stats);
            let Candidate { bits, mut error } = stage(self.simd, &rgba, self.cutoff);
            let mut improved = ALL_LANES;
            if let Some(previous_errors) = previous_errors {
                let previous_errors = U16Lanes::simd_from(self.simd, previous_errors);
                improved = error.simd_lt(previous_errors).to_bitmask();
                error = error.min(previous_errors);
            }
            group.store::<S, 8>(&bits, improved, output);

            let Some((queue, later_queues)) = later_queues.split_first_mut() else { return };
            let errors: [u16; LANES] = *error;
            for lane in group.lanes(error.simd_gt(queue.threshold).to_bitmask()) {
                let rows = std::array::from_fn(|y| group.rows[y][lane]);
                queue.errors[queue.blocks.push(rows, group.offset(lane, 16))] = errors[lane];
                if queue.blocks.is_full() {
                    self.run_queue(queue, later_queues, output);
                }
            }
        })
    }

    fn run_queue(
        &mut self,
        queue: &mut RetryQueue<S>,
        later_queues: &mut [RetryQueue<S>],
        output: &mut [u8],
    ) {
        if let Some(group) = queue.blocks.take() {
            self.run_stage(queue.stage, &group, Some(queue.errors), later_queues, output);
        }
    }
}
