//! Zeroing of the coefficients with the smallest weights, as [`Threshold`] requests.

use mipwave_coefficients::BLOCK_LEN;

use super::reconstruction::FloatBlock;
use super::settings::Threshold;

/// Orders coefficients by weight, and equal ones by a hash of their position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// The bits of a nonnegative float, which have the same order as its value.
    weight_bits: u32,
    tiebreaker: u32,
}

impl Rank {
    #[inline(always)]
    pub fn new(weight: f32, id: u32) -> Self {
        Self { weight_bits: weight.abs().to_bits(), tiebreaker: id.wrapping_mul(0x9e37_79b9) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ThresholdMode {
    Off,
    /// Zero nothing, and collect the ranks of the nonzero coefficients.
    CollectRanks,
    ZeroBelow(Rank),
}

impl ThresholdMode {
    /// Zeroes the coefficients of `block` that `rank_block` puts below the threshold, if there is one.
    #[inline(always)]
    pub fn apply(
        self,
        block: &mut FloatBlock,
        rank_block: impl Fn(&FloatBlock) -> [Rank; BLOCK_LEN],
    ) {
        if let Self::ZeroBelow(threshold) = self {
            let ranks = rank_block(block);
            for (coefficient, _) in
                block.iter_mut().zip(ranks).filter(|(_, rank)| *rank < threshold)
            {
                *coefficient = 0.0;
            }
        }
    }
}

/// The mode that applies `threshold`, and how many of the collected `ranks` it zeroes.
pub fn resolve_threshold(threshold: Threshold, mut ranks: Vec<Rank>) -> (ThresholdMode, u64) {
    let zeroed_count = match threshold {
        Threshold::Count(count) => count.min(ranks.len() as u64),
        Threshold::Percent(percent) => {
            (ranks.len() as f64 * f64::from(percent) / 100.0).round() as u64
        }
        Threshold::Weight(weight) => {
            let min_rank = Rank::new(weight, 0);
            let zeroed_count = ranks.iter().filter(|&&rank| rank < min_rank).count();
            return (ThresholdMode::ZeroBelow(min_rank), zeroed_count as u64);
        }
    };
    let mode = match zeroed_count as usize {
        0 => ThresholdMode::Off,
        count if count == ranks.len() => ThresholdMode::ZeroBelow(Rank::new(f32::INFINITY, 0)),
        count => ThresholdMode::ZeroBelow(*ranks.select_nth_unstable(count).1),
    };
    (mode, zeroed_count)
}
