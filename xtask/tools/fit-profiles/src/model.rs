//! A model of the dense encoder: a block's squared error under any step and bit allocation.

use anyhow::Result;
use mipwave_heightmap::{Effort, Format, MipFilter, Options, encode};
use mipwave_test_support::reference_heightmap::DenseFormat;
use mipwave_types::Heights;

/// The sum of a profile's field widths.
pub const PROFILE_BITS: usize = 91;
/// The number of base widths. With 2 extra bits, the widest field still fits a nibble.
const WIDTH_COUNT: usize = 14;
/// The number of consecutive steps that the model compares for each block.
const STEP_COUNT: usize = 16;
const COARSEST_STEP: usize = 62;

/// The base width of each coefficient's field.
pub type Profile = Vec<usize>;

/// A squared error for each of a block's steps.
pub type StepErrors = [f32; STEP_COUNT];

pub struct BlockModel {
    /// The error of each coefficient at each base width. The DC entry holds the mean's error.
    errors: Vec<[StepErrors; WIDTH_COUNT]>,
}

impl BlockModel {
    /// Models a block of `heights`. `unit` is the height difference between the decoder's sums.
    fn new(heights: &[f64], format: &DenseFormat, unit: f64) -> Self {
        let project = |k: usize| {
            let function = (0..heights.len()).map(|index| {
                f64::from(format.basis_value(k, index % format.width, index / format.width))
            });
            let norm: f64 = function.clone().map(|value| value * value).sum();
            (function.zip(heights).map(|(value, height)| value * height).sum::<f64>() / norm, norm)
        };
        let coefficients: Vec<_> = (0..heights.len()).map(project).collect();
        let step_size = |step: usize| {
            unit * ((2 * (3 + step % 3)) << (step / 3)) as f64 / f64::from(1 << format.gain_shift)
        };
        let is_unclipped = |step: usize, widths: &Profile| {
            let capacity = |k: usize| {
                f64::from(1 << (widths[k] + format.extra_bits(k, step / 3))) * step_size(step)
            };
            (1..heights.len()).all(|k| 2.0 * coefficients[k].0.abs() <= capacity(k))
        };
        // Center the modeled steps on the finest one at which the built-in table clips nothing.
        let steps: Vec<_> = (0..COARSEST_STEP).collect();
        let finest_fit = steps.partition_point(|&step| {
            !format.profiles.iter().any(|widths| is_unclipped(step, widths))
        });
        let first_step =
            finest_fit.saturating_sub(STEP_COUNT / 2).min(COARSEST_STEP + 1 - STEP_COUNT);
        let compute_error = |k: usize, width: usize, step: usize| {
            if k == 0 {
                let mean_step = unit * f64::from(16 << (step / 3));
                return mean_step * mean_step / 12.0 * heights.len() as f64;
            }
            let (value, norm) = coefficients[k];
            let max_level = f64::from((1 << (width + format.extra_bits(k, step / 3))) - 1) / 2.0;
            let level = ((value / step_size(step)).floor() + 0.5).clamp(-max_level, max_level);
            (value - level * step_size(step)).powi(2) * norm
        };
        let tabulate = |k| {
            std::array::from_fn(|width| {
                std::array::from_fn(|index| compute_error(k, width, first_step + index) as f32)
            })
        };
        Self { errors: (0..heights.len()).map(tabulate).collect() }
    }

    /// The block's error at each step with the field `widths`.
    pub fn compute_errors(&self, widths: &[usize]) -> StepErrors {
        let mut totals = [0.0; STEP_COUNT];
        for (by_width, &width) in self.errors.iter().zip(widths) {
            totals.iter_mut().zip(&by_width[width]).for_each(|(total, error)| *total += error);
        }
        totals
    }

    /// Updates `totals`, a result of `compute_errors`, for a new width of field `k`.
    pub fn change_width(&self, totals: StepErrors, k: usize, old: usize, new: usize) -> StepErrors {
        std::array::from_fn(|step| {
            totals[step] - self.errors[k][old][step] + self.errors[k][new][step]
        })
    }

    /// The index of the best of `profiles`, and its error at its best step.
    pub fn select_profile(&self, profiles: &[Profile]) -> (usize, f64) {
        let errors = profiles.iter().map(|widths| find_min_error(self.compute_errors(widths)));
        errors
            .enumerate()
            .min_by(|first, second| first.1.total_cmp(&second.1))
            .expect("a table has a profile")
    }
}

pub fn find_min_error(errors: StepErrors) -> f64 {
    errors.into_iter().fold(f32::INFINITY, f32::min).into()
}

/// Models evenly spaced blocks of `heights`, up to `max_samples` samples in all. It skips constant
/// blocks and blocks with holes.
pub fn sample_blocks(
    heights: &Heights,
    format: Format,
    specification: &DenseFormat,
    max_samples: usize,
) -> Result<Vec<BlockModel>> {
    let options =
        Options { effort: Effort::Fast, mip_filter: Some(MipFilter::None), ..format.into() };
    let [exponent, shift, ..] =
        encode(heights.as_view(), &options)?.layout().shader_constants()[3].to_le_bytes();
    let unit = 2f64.powi(i32::from(exponent) - 127 - i32::from(shift));
    let block = format.block_extent();
    let column_count = heights.extent.width / block.width;
    let block_count = column_count * (heights.extent.height / block.height);
    let read_block = |index: u32| -> Vec<f64> {
        let left = index % column_count * block.width;
        let top = index / column_count * block.height;
        let offsets = (0..block.height).flat_map(|y| (0..block.width).map(move |x| (x, y)));
        offsets.map(|(x, y)| heights.get(left + x, top + y).into()).collect()
    };
    // An odd stride does not select the same columns in every row of a power-of-two map.
    let stride = (block_count as usize).div_ceil((max_samples / block.area() as usize).max(1)) | 1;
    Ok((0..block_count)
        .step_by(stride)
        .map(read_block)
        .filter(|block| {
            block.iter().all(|height| !height.is_nan())
                && block.iter().any(|&height| height != block[0])
        })
        .map(|block| BlockModel::new(&block, specification, unit))
        .collect())
}

/// The RMS error of a sample of `blocks`, each with its best of `profiles`.
pub fn compute_rms_error(blocks: &[BlockModel], profiles: &[Profile]) -> f64 {
    let total: f64 = blocks.iter().map(|block| block.select_profile(profiles).1).sum();
    (total / (blocks.len() * profiles[0].len()) as f64).sqrt()
}
