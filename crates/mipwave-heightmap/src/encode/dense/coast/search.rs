//! The search over the trials of a coast block.

use super::trial::{Objective, estimate_sea_depths, run_trial};
use crate::dense::header::BlockBits;
use crate::dense::{FixedPointScale, Step};
use crate::encode::context::{LevelContext, Rounding};
use crate::encode::dense::fit::BlockFit;
use crate::encode::dense::pack::pack_constant_block;
use crate::encode::dense::ranking::ProfileMask;
use crate::encode::options::Effort;
use crate::encode::pow2::ceil_log2;
use crate::format::{Block, MAX_BLOCK_SAMPLES};
use crate::sea::Sea;

/// The number of coarser steps that are tried while no trial meets the constraints.
const MAX_STEP_INCREASE: i32 = 15;
/// The number of rounds that are run while no trial meets the constraints.
const MAX_FEASIBILITY_ROUNDS: usize = 6;
/// The number of scales that are tried while no trial meets the constraints.
const MAX_SCALE_COUNT: usize = 8;

pub(in crate::encode::dense) fn encode_coast_block(fit: &BlockFit<'_>) -> Block {
    let mut without_sea = *fit.context;
    without_sea.decoder.sea = Sea::default();
    let baseline = BlockFit { context: &without_sea, ..*fit }.encode();
    let baseline_error = LandError::measure(fit, &without_sea.decoder.decode_block(baseline));
    let mut search = CoastSearch { fit, baseline_error, best: None };

    let baseline = BlockBits::new(&baseline);
    let baseline_exponent = baseline.block_exponent();
    let baseline_scale = fit.scale_for(baseline_exponent);
    let larger_exponents =
        fit.block_exponents().map(Some).filter(|&exponent| exponent > baseline_exponent);
    for exponent in [baseline_exponent].into_iter().chain(larger_exponents).take(MAX_SCALE_COUNT) {
        let scale = fit.scale_for(exponent);
        let octave_change = baseline_scale.sum_unit_log2() - scale.sum_unit_log2();
        let equivalent_step = i32::from(baseline.step().0) + 3 * octave_change;
        search.run_trials(
            exponent,
            equivalent_step.max(find_min_step(scale, fit.context.decoder.sea)),
        );
        if search.best.is_some() {
            break;
        }
    }
    if !search.is_done() && !fit.valid_indices().any(|k| fit.is_sea(k)) {
        let context = LevelContext { effort: Effort::Best, ..without_sea };
        if let Some(block) = (BlockFit { context: &context, ..*fit }).encode_without_dead_zone() {
            search.add_candidate(block);
        }
    }
    search.best.map_or_else(|| pack_fallback_block(fit), |(block, _)| block)
}

/// The finest step whose dead zone is wider than one unit of `scale`.
fn find_min_step(scale: FixedPointScale, sea: Sea) -> i32 {
    let band_log2 = ceil_log2(sea.band().into()) + Step(0).mean_shift() as i32;
    3 * (i32::from(scale.shift) + 1 - band_log2).max(0)
}

struct CoastSearch<'a> {
    fit: &'a BlockFit<'a>,
    /// The error of the block as it would be encoded without a sea.
    baseline_error: LandError,
    /// The best block that meets the constraints.
    best: Option<(Block, LandError)>,
}

impl CoastSearch<'_> {
    fn is_done(&self) -> bool {
        self.best.is_some_and(|(_, error)| error.is_within(self.baseline_error))
    }

    /// An iterated local search. Each round tries the steps around the best block so far, starting
    /// from that block's sea depths, with a profile that the step has not had yet.
    fn run_trials(&mut self, exponent: Option<u8>, first_step: i32) {
        let round_count = match self.fit.context.effort {
            Effort::Fast => 1,
            Effort::Normal => 6,
            Effort::Best => 16,
        };
        let mut best_step = first_step;
        let mut best_depths = estimate_sea_depths(self.fit);
        let mut tried: Vec<(Step, usize)> = Vec::new();
        for round in 0..round_count.max(MAX_FEASIBILITY_ROUNDS) {
            let center_step = best_step;
            let initial_depths = best_depths;
            let objective = match self.best {
                None if round > 0 => Objective::Feasibility,
                Some(_) if round >= round_count => return,
                _ => Objective::Accuracy(&initial_depths),
            };
            for step_change in [0, -1].into_iter().chain(1..=MAX_STEP_INCREASE) {
                let max_increase = if round == 0 { 2 } else { 1 };
                if step_change > max_increase && self.best.is_some() {
                    break;
                }
                let code = center_step + step_change;
                if !(0..=Step::COARSEST.0.into()).contains(&code) {
                    continue;
                }
                let step = Step(code as u8);
                let mut excluded = ProfileMask::NONE;
                for &(_, profile) in tried.iter().filter(|(tried_step, _)| *tried_step == step) {
                    excluded.exclude_profile(profile);
                }
                let Some(trial) = run_trial(self.fit, exponent, step, &excluded, objective) else {
                    continue;
                };
                tried.push((step, trial.profile));
                if trial.block.is_some_and(|block| self.add_candidate(block)) {
                    best_step = code;
                    best_depths = trial.sea_depths;
                }
                if self.is_done() {
                    return;
                }
            }
        }
    }

    /// Keeps `block` and returns `true` if it decodes within the constraints and is the best so far.
    fn add_candidate(&mut self, block: Block) -> bool {
        let fit = self.fit;
        let decoded = fit.context.decoder.decode_block(block);
        let direction = f32::from(fit.context.rounding as i8);
        let meets_constraints = fit.valid_indices().all(|k| {
            let error = decoded[k] - fit.heights[k];
            if fit.is_sea(k) { error == 0.0 } else { error * direction >= 0.0 }
        });
        let error = LandError::measure(fit, &decoded);
        let is_better = |(_, best_error): (Block, LandError)| {
            error.is_within(self.baseline_error) || error.cost() < best_error.cost()
        };
        let is_best = meets_constraints && self.best.is_none_or(is_better);
        if is_best {
            self.best = Some((block, error));
        }
        is_best
    }
}

/// The constant block for when no trial meets the constraints. A mip's bound overrides its sea.
#[cold]
fn pack_fallback_block(fit: &BlockFit<'_>) -> Block {
    let heights = fit.valid_indices().map(|k| fit.heights[k]);
    let sea_level = fit.context.decoder.sea.level();
    let height = match fit.context.rounding {
        Rounding::Nearest => sea_level,
        Rounding::Up => heights.fold(sea_level, f32::max),
        Rounding::Down => heights.fold(sea_level, f32::min),
    };
    pack_constant_block(fit.tables, height, fit.hole_mask)
}

/// The sum and the maximum of the squared errors of a block's land samples.
#[derive(Clone, Copy, Default)]
struct LandError {
    sum: f64,
    max: f64,
}

impl LandError {
    fn measure(fit: &BlockFit<'_>, decoded: &[f32; MAX_BLOCK_SAMPLES]) -> Self {
        let mut total = Self::default();
        for k in fit.valid_indices().filter(|&k| !fit.is_sea(k)) {
            let error = f64::from(decoded[k]) - f64::from(fit.heights[k]);
            total.sum += error * error;
            total.max = total.max.max(error * error);
        }
        total
    }

    fn is_within(self, limit: Self) -> bool {
        self.sum <= limit.sum && self.max <= limit.max
    }

    /// The sum, with extra weight on the worst sample.
    fn cost(self) -> f64 {
        self.sum + 3.0 * self.max
    }
}
