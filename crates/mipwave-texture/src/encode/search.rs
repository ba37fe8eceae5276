//! Root finding for expensive increasing functions: extrapolation until the root is bracketed,
//! then regula falsi.

use std::ops::RangeInclusive;

use crate::error::Error;

/// A search for the largest parameter whose residual is at most 0.
pub struct RootSearch {
    pub initial: f32,
    pub range: RangeInclusive<f32>,
    /// An estimate of the residual's derivative.
    pub slope: f32,
    /// A residual in `-tolerance..=0` ends the search.
    pub tolerance: f32,
    /// After this many evaluations, any residual of at most 0 ends it.
    pub max_iterations: usize,
}

pub struct Evaluation<T> {
    pub parameter: f32,
    pub residual: f32,
    pub output: T,
}

impl RootSearch {
    /// `evaluate` maps a parameter to its residual and an output. If no parameter is feasible, the
    /// result is the evaluation at the start of the range.
    pub fn run<T>(
        &self,
        mut evaluate: impl FnMut(f32) -> Result<(f32, T), Error>,
    ) -> Result<Evaluation<T>, Error> {
        let min = *self.range.start();
        let max = *self.range.end();
        let mut feasible: Option<Evaluation<T>> = None;
        let mut infeasible: Option<Evaluation<()>> = None;
        let mut parameter = self.initial.clamp(min, max);
        let mut iteration_count = 0;
        loop {
            let (residual, output) = evaluate(parameter)?;
            let evaluation = Evaluation { parameter, residual, output };
            iteration_count += 1;
            match (residual <= 0.0, &feasible) {
                (true, _) => feasible = Some(evaluation),
                (false, None) if parameter <= min => return Ok(evaluation),
                (false, _) => infeasible = Some(Evaluation { parameter, residual, output: () }),
            }
            let has_converged = |best: &mut Evaluation<T>| {
                best.residual >= -self.tolerance
                    || best.parameter >= max
                    || iteration_count >= self.max_iterations
            };
            if let Some(best) = feasible.take_if(has_converged) {
                return Ok(best);
            }

            let target = -self.tolerance / 2.0;
            parameter = if let (Some(low), Some(high)) = (&feasible, &infeasible) {
                let fraction = (target - low.residual) / (high.residual - low.residual);
                // An exact result has an infinite residual, so bisect.
                let fraction = if fraction.is_nan() { 0.5 } else { fraction.clamp(0.15, 0.85) };
                low.parameter + fraction * (high.parameter - low.parameter)
            } else {
                // Double the stride in each iteration, in case `slope` is too high.
                let stride_scale = (1 << (iteration_count - 1).min(8)) as f32;
                (parameter + (target - residual) / self.slope * stride_scale).clamp(min, max)
            };
        }
    }
}
