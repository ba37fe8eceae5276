//! Clustering of blocks into profiles, with the generalized Lloyd algorithm.
//!
//! It minimizes the sum of the logarithms of each map's squared error, so that maps of any vertical
//! scale count equally.

use std::cmp::Reverse;

use mipwave_test_support::reference_heightmap::DenseFormat;

use crate::model::{BlockModel, PROFILE_BITS, Profile, find_min_error};

/// The Lloyd iterations after each growth of the table.
const ITERATION_COUNT: usize = 4;
/// The most bits that one optimization of a profile moves between its fields.
const MAX_MOVE_COUNT: usize = 24;
/// The same limit for a new profile. More moves would specialize it to its one seed block.
const SEED_MOVE_COUNT: usize = 2;
/// The number of fields to take a bit from, and to give it to, that each move compares.
const CANDIDATE_COUNT: usize = 3;

#[derive(Clone, Copy)]
struct WeightedBlock<'a> {
    model: &'a BlockModel,
    /// The index of the block's best profile.
    profile: usize,
    /// The reciprocal of its map's total error.
    weight: f64,
    weighted_error: f64,
}

/// Fits as many profiles as `format` has to the blocks of `maps`. The most used come first.
pub fn fit_profiles(maps: &[Vec<BlockModel>], format: &DenseFormat) -> Vec<Profile> {
    let field_count = format.width * format.height;
    let profile_count = format.profiles.len();
    // Wider fields than the built-in table's could exceed the sums that the decoder keeps exact.
    let max_width = format.profiles.iter().flatten().copied().fold(0, usize::max);
    let uniform_width = |k: usize| {
        if k == 0 { 0 } else { (PROFILE_BITS + field_count - 1 - k) / (field_count - 1) }
    };
    let mut profiles: Vec<Profile> = vec![(0..field_count).map(uniform_width).collect()];
    loop {
        for _ in 0..ITERATION_COUNT {
            let mut blocks = assign_blocks(maps, &profiles);
            blocks.sort_by_key(|block| block.profile);
            for cluster in blocks.chunk_by(|first, second| first.profile == second.profile) {
                optimize_profile(
                    &mut profiles[cluster[0].profile],
                    cluster,
                    max_width,
                    MAX_MOVE_COUNT,
                );
            }
        }
        let blocks = assign_blocks(maps, &profiles);
        if profiles.len() == profile_count {
            return sort_by_usage(profiles, &blocks);
        }
        let seed_count = profiles.len().div_ceil(4).min(profile_count - profiles.len());
        for seed in select_seeds(&blocks, seed_count) {
            let mut profile = profiles[seed.profile].clone();
            optimize_profile(&mut profile, &[seed], max_width, SEED_MOVE_COUNT);
            profiles.push(profile);
        }
    }
}

fn assign_blocks<'a>(maps: &'a [Vec<BlockModel>], profiles: &[Profile]) -> Vec<WeightedBlock<'a>> {
    let mut blocks = Vec::new();
    for models in maps {
        let selections: Vec<_> =
            models.iter().map(|model| model.select_profile(profiles)).collect();
        let weight = 1.0 / selections.iter().map(|(_, error)| error).sum::<f64>();
        for (model, (profile, error)) in models.iter().zip(selections) {
            blocks.push(WeightedBlock { model, profile, weight, weighted_error: weight * error });
        }
    }
    blocks
}

/// Selects `count` blocks by systematic sampling, with probability proportional to their error.
fn select_seeds<'a>(blocks: &[WeightedBlock<'a>], count: usize) -> Vec<WeightedBlock<'a>> {
    let spacing = blocks.iter().map(|block| block.weighted_error).sum::<f64>() / count as f64;
    let mut seeds = Vec::new();
    let mut cumulative_error = 0.0;
    for &block in blocks {
        cumulative_error += block.weighted_error;
        while (seeds.len() as f64 + 0.5) * spacing < cumulative_error {
            seeds.push(block);
        }
    }
    seeds
}

/// Greedily moves single bits between the fields of `widths` while the error of `blocks` falls.
/// Each block's step is selected again for every candidate.
fn optimize_profile(
    widths: &mut Profile,
    blocks: &[WeightedBlock<'_>],
    max_width: usize,
    move_count: usize,
) {
    for _ in 0..move_count {
        let totals: Vec<_> =
            blocks.iter().map(|block| block.model.compute_errors(widths)).collect();
        // `changes` lists fields with their new widths.
        let compute_cost = |changes: &[(usize, usize)]| -> f64 {
            let block_cost = |(block, &totals): (&WeightedBlock<'_>, _)| {
                let apply = |totals, &(k, width): &(usize, usize)| {
                    block.model.change_width(totals, k, widths[k], width)
                };
                block.weight * find_min_error(changes.iter().fold(totals, apply))
            };
            blocks.iter().zip(&totals).map(block_cost).sum()
        };
        let [removals, additions] = [-1, 1].map(|change| {
            let new_width =
                |k: usize| widths[k].checked_add_signed(change).filter(|&width| width <= max_width);
            let changes = (1..widths.len()).filter_map(|k| Some((k, new_width(k)?)));
            let mut ranked: Vec<_> =
                changes.map(|change| (compute_cost(&[change]), change)).collect();
            ranked.sort_by(|first, second| first.0.total_cmp(&second.0));
            ranked.into_iter().take(CANDIDATE_COUNT).map(|(_, change)| change).collect::<Vec<_>>()
        });
        let moves = removals
            .iter()
            .flat_map(|&removal| additions.iter().map(move |&addition| [removal, addition]));
        let best = moves
            .filter(|[removal, addition]| removal.0 != addition.0)
            .map(|changes| (compute_cost(&changes), changes))
            .min_by(|first, second| first.0.total_cmp(&second.0));
        let Some((_, changes)) = best.filter(|&(cost, _)| cost < compute_cost(&[])) else { return };
        for (k, width) in changes {
            widths[k] = width;
        }
    }
}

fn sort_by_usage(profiles: Vec<Profile>, blocks: &[WeightedBlock<'_>]) -> Vec<Profile> {
    let mut counted: Vec<_> = profiles.into_iter().map(|profile| (0, profile)).collect();
    for block in blocks {
        counted[block.profile].0 += 1;
    }
    counted.sort_by_key(|&(count, _)| Reverse(count));
    counted.into_iter().map(|(_, profile)| profile).collect()
}

#[cfg(test)]
mod tests {
    use mipwave_heightmap::{Effort, ErrorStats, Extent, Format, Options, encode};
    use mipwave_types::Heights;

    use super::*;
    use crate::model::{compute_rms_error, sample_blocks};

    /// Ridges along y with noise, which the built-in table was not specialized for.
    fn generate_ridges() -> Heights {
        let noise =
            |seed: u32| (seed.wrapping_mul(0x9e37_79b1).wrapping_pow(3) >> 24) as f32 / 256.0;
        let samples = (0..64 * 64).map(|index| 9.0 * noise(index % 64) + 0.3 * noise(index + 128));
        Heights::new(Extent::new(64, 64), samples.collect()).unwrap()
    }

    #[test]
    fn model_matches_the_encoder_and_fitting_improves_on_the_built_in_table() {
        let heights = generate_ridges();
        for format in [Format::Dense8, Format::Dense4, Format::Dense2] {
            let specification = DenseFormat::new(format as u8);
            let maps = [sample_blocks(&heights, format, &specification, 64 * 64).unwrap()];
            let built_in = compute_rms_error(&maps[0], &specification.profiles);
            let map = encode(heights.as_view(), &Options { effort: Effort::Best, ..format.into() })
                .unwrap();
            let measured = ErrorStats::measure(&map, heights.as_view()).unwrap().rms;
            assert!(
                (built_in / measured - 1.0).abs() < 0.1,
                "{format}: {built_in} against {measured}"
            );

            let profiles = fit_profiles(&maps, &specification);
            assert_eq!(profiles.len(), 112);
            assert!(
                profiles
                    .iter()
                    .all(|widths| widths[0] == 0 && widths.iter().sum::<usize>() == PROFILE_BITS)
            );
            assert!(compute_rms_error(&maps[0], &profiles) < built_in, "{format}");
        }
    }
}
