//! Selects the predictor that minimizes the estimated bits of a level's residuals.

use mipwave_haar::rows::Predictor::{self, Limited, Linear};

use super::residuals::{LevelResiduals, ResidualRow, SubbandQuantizer};
use super::settings::Effort;
use crate::format::QuantizerSteps;

/// A predictor that does well on most content.
const DEFAULT: Predictor = Limited { gain: 56, scale: 170, slack: 0 };

/// Ordered from those for noise and smooth surfaces to those for sharp edges.
const ALTERNATIVES: [Predictor; 6] = [
    Linear { gain: 48, cross: 10 },
    Linear { gain: 70, cross: 20 },
    Limited { gain: 64, scale: 128, slack: 0 },
    Limited { gain: 41, scale: 255, slack: 0 },
    Limited { gain: 85, scale: 192, slack: 0 },
    Limited { gain: 110, scale: 255, slack: 0 },
];

pub fn select_predictor(residuals: &LevelResiduals, steps: QuantizerSteps) -> Predictor {
    // The slope limiter decodes more slowly, so its cost has a penalty in percent.
    let (sampled_block_count, limiter_penalty) = match residuals.context.settings.effort {
        Effort::Fast => return DEFAULT,
        Effort::Normal => (1_500, 3),
        Effort::Best => (30_000, 0),
    };
    let grid = residuals.grid();
    let quantizers = residuals.create_quantizers(steps);
    let stride = (grid.block_count() / sampled_block_count) | 1;
    let mut row = ResidualRow::default();
    let mut evaluate = |predictor: Predictor| {
        let block_rows = (stride.min(grid.row_count) / 2..grid.row_count).step_by(stride);
        let costs = block_rows.map(|block_row| {
            residuals.compute_row(predictor, block_row, &mut row);
            residuals.context.execution.vectorize(
                #[inline(always)]
                || estimate_row_cost(residuals, &quantizers, &row),
            )
        });
        let penalty = if matches!(predictor, Limited { .. }) { limiter_penalty } else { 0 };
        (costs.sum::<u64>() * (100 + penalty), predictor)
    };

    // On a tie, the earlier candidate is kept.
    let select_cheaper =
        |best: (u64, Predictor), next: (u64, Predictor)| if next.0 < best.0 { next } else { best };
    let best = ALTERNATIVES.map(&mut evaluate).into_iter().fold(evaluate(DEFAULT), select_cheaper);
    let variant = match best.1 {
        Linear { gain, cross } => Linear { gain: gain + 11, cross: cross + 5 },
        Limited { gain, scale, .. } => {
            Limited { gain, scale, slack: (steps[0] / 2).try_into().unwrap_or(u8::MAX) }
        }
    };
    select_cheaper(best, evaluate(variant)).1
}

/// A proxy for the bits of `row`: the sum of `log2(1 + 3 r²)` over its residuals `r`, in steps.
#[inline(always)]
fn estimate_row_cost(
    residuals: &LevelResiduals,
    quantizers: &[SubbandQuantizer],
    row: &ResidualRow,
) -> u64 {
    // A float's bit pattern is a piecewise linear log2.
    let estimate_cost =
        |&residual: &f32| ((1.0 + 3.0 * residual * residual).to_bits() - 1f32.to_bits()) >> 8;
    let grid = residuals.grid();
    let mut cost = 0;
    for quantizer in quantizers {
        for column in 0..grid.column_count {
            let lines = quantizer.load_block(row, grid, column);
            cost += u64::from(lines.as_flattened().iter().map(estimate_cost).sum::<u32>());
        }
    }
    cost
}
