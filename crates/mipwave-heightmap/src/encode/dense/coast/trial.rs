//! One attempt to fit a coast block, at a given step.

use super::descent::{Descent, Limits};
use crate::dense::Step;
use crate::encode::context::Rounding;
use crate::encode::dense::fit::BlockFit;
use crate::encode::dense::pack::Prefix;
use crate::encode::dense::ranking::ProfileMask;
use crate::encode::dense::search::{Quantization, Search};
use crate::encode::dense::transform::Spectrum;
use crate::encode::pow2::exp2;
use crate::format::{Block, MAX_BLOCK_SAMPLES};

/// The margin inside each constraint, in steps of the mean. A quadratic penalty is small just past
/// its limit, so the limit must be stricter than the constraint.
const MARGIN: f32 = 0.25;
/// The smallest initial distance of a sea sample from either end of the dead zone, as a fraction.
const MIN_DEPTH: f32 = 0.2;
/// The same limit for a trial that starts from the result of another.
const MIN_REFIT_DEPTH: f32 = 0.05;
/// Land below sea level by less than this fraction of the dead zone may decode as sea, which costs
/// less error than coding it below the dead zone.
const MAX_SNAP_DEPTH: f32 = 0.1;

/// Each sample's position in the dead zone, from 0 at its top to 1 at its bottom.
pub(super) type SeaDepths = [f32; MAX_BLOCK_SAMPLES];

/// What a trial optimizes.
#[derive(Clone, Copy)]
pub(super) enum Objective<'a> {
    /// The least error on land, starting with the sea samples at these depths.
    Accuracy(&'a SeaDepths),
    /// Only the constraints, starting with every sample far from violating its own.
    Feasibility,
}

pub(super) struct Trial {
    /// `None` if the result violates a constraint or cannot be stored.
    pub block: Option<Block>,
    pub profile: usize,
    pub sea_depths: SeaDepths,
}

/// Puts each sea sample near the end of the dead zone that the nearest land is on, which keeps the
/// coded surface smooth.
pub(super) fn estimate_sea_depths(fit: &BlockFit<'_>) -> SeaDepths {
    let land = fit.valid_indices().filter(|&k| !fit.is_sea(k));
    let is_below_sea_level = |k: usize| fit.heights[k] < fit.context.decoder.sea.level();
    if !land.clone().any(is_below_sea_level) {
        return [MIN_DEPTH; _];
    } else if land.clone().all(is_below_sea_level) {
        return [1.0 - MIN_DEPTH; _];
    }
    let width = fit.tables.width;
    let mut depths = [0.0; _];
    for (k, depth) in depths[..fit.tables.sample_count()].iter_mut().enumerate() {
        // Inverse-distance weights of the land above and below sea level.
        let mut weights = [0.0; 2];
        for other in land.clone() {
            let squared_distance = (k % width).abs_diff(other % width).pow(2)
                + (k / width).abs_diff(other / width).pow(2);
            weights[usize::from(is_below_sea_level(other))] +=
                1.0 / (1 + squared_distance.pow(2)) as f32;
        }
        *depth = MIN_DEPTH + (1.0 - 2.0 * MIN_DEPTH) * weights[1] / (weights[0] + weights[1]);
    }
    depths
}

/// Quantizes the block at `step`, and then enforces the constraints.
/// Returns `None` if the coded heights lie outside the scale.
pub(super) fn run_trial(
    fit: &BlockFit<'_>,
    exponent: Option<u8>,
    step: Step,
    excluded: &ProfileMask,
    objective: Objective<'_>,
) -> Option<Trial> {
    let BlockFit { context, tables, .. } = *fit;
    let simd = context.decoder.simd;
    let scale = fit.scale_for(exponent);
    let sea_level = f64::from(context.decoder.sea.level());
    let band = context.decoder.sea.band() as f32;
    let mean_step = exp2(scale.sum_unit_log2() + step.mean_shift() as i32);
    // The decoder rounds to whole units.
    let margin = MARGIN + (0.5 * f64::from(scale.unit()) / mean_step) as f32;

    let mut lower = Limits { values: [f32::NEG_INFINITY; _], constraint_mask: 0 };
    let mut upper = Limits { values: [f32::INFINITY; _], constraint_mask: 0 };
    let direction = f32::from(context.rounding as i8);
    let mut coded_heights = [0.0; MAX_BLOCK_SAMPLES];
    for k in 0..tables.sample_count() {
        let elevation = ((f64::from(fit.heights[k]) - sea_level) / mean_step) as f32;
        let is_sea = fit.is_sea(k);
        let is_below_sea_level = f64::from(fit.heights[k]) < sea_level;
        let may_snap = is_below_sea_level
            && context.rounding == Rounding::Nearest
            && -elevation < MAX_SNAP_DEPTH * band;
        let sea_limits = [margin - band, (-margin).max(margin - band)];
        let coded_elevation = if is_below_sea_level { elevation - band } else { elevation };
        let bound = coded_elevation + margin * direction;
        let (target, limits) = match objective {
            Objective::Accuracy(depths) if is_sea => (-band * depths[k], sea_limits),
            Objective::Accuracy(depths) if may_snap => (-band * depths[k], [coded_elevation, 0.0]),
            Objective::Accuracy(_) => (coded_elevation, [bound; 2]),
            Objective::Feasibility if is_sea => (-0.5 * band, sea_limits),
            Objective::Feasibility => match context.rounding {
                Rounding::Nearest => (elevation - 0.5 * band, [bound; 2]),
                Rounding::Up => ((bound + 0.5 * band).max(-0.5 * band), [bound, f32::INFINITY]),
                Rounding::Down => {
                    ((bound - 0.5 * band).min(-0.5 * band), [f32::NEG_INFINITY, bound])
                }
            },
        };
        coded_heights[k] = (sea_level + f64::from(target) * mean_step) as f32;
        if fit.valid_mask >> k & 1 == 1 {
            [lower.values[k], upper.values[k]] = limits;
            lower.constraint_mask |= u64::from(is_sea || context.rounding == Rounding::Up) << k;
            upper.constraint_mask |= u64::from(is_sea || context.rounding == Rounding::Down) << k;
        }
    }

    let mut spectrum = Spectrum::default();
    spectrum.transform(simd, tables, &coded_heights, scale).then_some(())?;
    let prefix = Prefix::new(tables, exponent, fit.hole_mask);
    let mut quantization = Quantization::default();
    let search = Search { tables, spectrum: &spectrum, prefix_len: prefix.len(), excluded };
    search.run_at_step(simd, step, &mut quantization);

    let mean = spectrum.quantize_mean(step);
    let center = f64::from(scale.center) * f64::from(scale.unit());
    let mean_elevation = mean as f64 + (center - sea_level) / mean_step;
    let descent = Descent { tables, lower: &lower, upper: &upper, tolerance: MARGIN };
    let solution = descent.run(simd, &mut quantization, mean_elevation as f32);
    let mean = mean + solution.mean_change;
    let can_pack = solution.meets_constraints && quantization.can_hold_mean(mean);
    Some(Trial {
        block: can_pack.then(|| prefix.pack_block(tables, &quantization, mean)).flatten(),
        profile: quantization.profile,
        sea_depths: solution
            .heights
            .map(|height| (-height / band).clamp(MIN_REFIT_DEPTH, 1.0 - MIN_REFIT_DEPTH)),
    })
}
