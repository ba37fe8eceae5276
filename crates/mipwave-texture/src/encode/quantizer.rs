//! Rate-distortion optimized quantization of one block.

use std::array::from_fn;

use mipwave_coefficients::{
    BLOCK_LEN, BLOCK_WIDTH, Block, BlockRate, Class, Packing, SectionWriter, count_tuple_bits,
};

use super::hadamard::Lines;
use super::reconstruction::{FloatBlock, ReconstructionLevels};
use super::settings::Effort;
use crate::execution::ExecutionOptions;

/// Lower bounds on the bits of a block, and on the bits that each nonzero index adds.
const MIN_BLOCK_BITS: f32 = 20.0;
const MIN_INDEX_BITS: f32 = 1.5;

#[derive(Clone, Copy)]
pub struct RdoQuantizer<'a> {
    pub execution: ExecutionOptions,
    pub levels: &'a ReconstructionLevels,
    /// `1 / lambda`: the bits that equal one squared step of error. Infinite for lossless coding.
    pub distortion_weight: f32,
    pub max_magnitude: i16,
    pub effort: Effort,
}

pub struct QuantizedBlock {
    pub indices: Block,
    pub class: Class,
    /// The block's bits plus its distortion in bits.
    pub cost: f32,
}

/// The two candidate indices of each residual. A *gain* is a reduction in distortion, in bits.
struct Candidates {
    /// Rounded toward zero.
    lower: Block,
    /// Rounded away from zero.
    upper: Block,
    /// The distortion of all the lower indices, in bits.
    lower_distortion: f32,
    /// The gain of each upper index over its lower one.
    upper_gains: FloatBlock,
}

impl RdoQuantizer<'_> {
    /// Whether any coding of the block could gain more than it costs. Most blocks fail this test.
    #[inline(always)]
    pub fn has_significant_coefficients(&self, lines: &Lines) -> bool {
        let first_level = self.levels.get(1);
        let get_net_gain = |residual: f32| {
            let magnitude = residual.abs();
            let gain = if magnitude < first_level {
                first_level * (2.0 * magnitude - first_level)
            } else {
                magnitude * magnitude
            };
            let net_gain = gain - MIN_INDEX_BITS / self.distortion_weight;
            if net_gain > 0.0 { net_gain } else { 0.0 }
        };
        let net_gains: [f32; BLOCK_WIDTH] =
            from_fn(|lane| get_net_gain(lines[0][lane]) + get_net_gain(lines[1][lane]));
        sum_lanes(net_gains) > MIN_BLOCK_BITS / self.distortion_weight
    }

    /// The distortion, in bits, of coding `values` as zeros.
    #[inline(always)]
    pub fn compute_distortion(&self, values: &[f32]) -> f32 {
        let energy = compute_dot_product(values, values);
        if energy == 0.0 { 0.0 } else { energy * self.distortion_weight }
    }

    /// The cheapest coding of `block` at `position` of `section`, if it costs less than `max_cost`.
    #[inline(never)]
    pub fn quantize(
        &self,
        block: &FloatBlock,
        position: usize,
        section: &SectionWriter,
        max_cost: f32,
    ) -> Option<QuantizedBlock> {
        self.execution.vectorize(
            #[inline(always)]
            || self.search_indices(block, position, section, max_cost),
        )
    }

    #[inline(always)]
    fn search_indices(
        &self,
        block: &FloatBlock,
        position: usize,
        section: &SectionWriter,
        mut max_cost: f32,
    ) -> Option<QuantizedBlock> {
        let rate_model = section.rate_model();
        if self.distortion_weight.is_infinite() {
            let indices = from_fn(|index| block[index] as i16);
            let BlockRate { class, bits } = rate_model.select_class(&indices);
            return (bits < max_cost).then_some(QuantizedBlock { indices, class, cost: bits });
        }
        let candidates = self.compute_candidates(block);
        // The smaller a block's mean magnitude, the more bits each increment costs.
        let magnitude_sum = sum_lanes::<BLOCK_LEN>(from_fn(|index| block[index].abs()));
        let increment_bits = (1.1 * BLOCK_LEN as f32 / magnitude_sum).min(5.0);
        let scales: &[f32] =
            if self.effort == Effort::Best { &[1.0, 0.5, 1.6, 2.5] } else { &[1.0] };

        let mut best = None;
        let overhead_bits = self.estimate_overhead_bits(section, position);
        for scale in scales {
            let mut indices = candidates.select_indices(increment_bits * scale);
            let mut rate = rate_model.select_class(&indices);
            if self.effort > Effort::Fast && candidates.refine_indices(&mut indices, rate.class) {
                rate = rate_model.select_class(&indices);
            }
            let cost = candidates.compute_distortion(&indices) + rate.bits + overhead_bits;
            if cost < max_cost {
                best = Some(QuantizedBlock { indices, class: rate.class, cost });
                max_cost = cost;
            }
        }
        best
    }

    /// The bits of having any block at `position`. Only the best effort ignores its decoding time.
    #[inline(always)]
    pub fn estimate_overhead_bits(&self, section: &SectionWriter, position: usize) -> f32 {
        match self.effort {
            Effort::Fast | Effort::Normal => section.estimate_overhead_bits(position),
            Effort::Best => section.estimate_gap_bits(position) + 1.0,
        }
    }

    #[inline(always)]
    fn compute_candidates(&self, block: &FloatBlock) -> Candidates {
        let magnitudes: FloatBlock = from_fn(|index| block[index].abs());
        let (lower_indices, lower_levels, upper_levels) =
            self.levels.bracket(&magnitudes, self.max_magnitude);
        let apply_sign =
            |index: usize, magnitude: i16| if block[index] < 0.0 { -magnitude } else { magnitude };
        // The reduction in squared error from reconstructing as `to` instead of `from`.
        let get_reduction =
            |index: usize, from: f32, to: f32| (to - from) * (2.0 * magnitudes[index] - to - from);
        let lower_errors: FloatBlock = from_fn(|index| magnitudes[index] - lower_levels[index]);
        Candidates {
            lower: from_fn(|index| apply_sign(index, lower_indices[index])),
            upper: from_fn(|index| apply_sign(index, lower_indices[index] + 1)),
            lower_distortion: self.compute_distortion(&lower_errors),
            upper_gains: from_fn(|index| {
                get_reduction(index, lower_levels[index], upper_levels[index])
                    * self.distortion_weight
            }),
        }
    }
}

impl Candidates {
    /// Selects each upper index whose gain exceeds `increment_bits`.
    #[inline(always)]
    fn select_indices(&self, increment_bits: f32) -> Block {
        from_fn(|index| {
            if self.upper_gains[index] > increment_bits {
                self.upper[index]
            } else {
                self.lower[index]
            }
        })
    }

    #[inline(always)]
    fn compute_distortion(&self, indices: &Block) -> f32 {
        let gains: FloatBlock = from_fn(|index| {
            if indices[index] == self.upper[index] { self.upper_gains[index] } else { 0.0 }
        });
        self.lower_distortion - sum_lanes(gains)
    }

    /// Decides each marginal index again with the codeword lengths of `class`. Returns whether any
    /// changed.
    #[inline(always)]
    fn refine_indices(&self, indices: &mut Block, class: Class) -> bool {
        match class.packing() {
            Packing::Quads => self.refine_tuples::<4>(indices, class),
            Packing::Pairs => self.refine_tuples::<2>(indices, class),
            Packing::Singles => self.refine_tuples::<1>(indices, class),
        }
    }

    fn refine_tuples<const N: usize>(&self, indices: &mut Block, class: Class) -> bool {
        let is_marginal = |index: usize| {
            let gain = self.upper_gains[index];
            (gain > -0.5) & (gain < 2.0 * N as f32 + 1.0)
        };
        let mut marginal_mask =
            (0..BLOCK_LEN).fold(0u32, |mask, index| mask | u32::from(is_marginal(index)) << index);
        let original = *indices;
        while marginal_mask != 0 {
            let index = marginal_mask.trailing_zeros() as usize;
            marginal_mask &= marginal_mask - 1;
            let tuple = &mut indices.as_chunks_mut::<N>().0[index / N];
            let count_bits_with = |value: i16| {
                count_tuple_bits::<N>(
                    class,
                    &from_fn(|field| if field == index % N { value } else { tuple[field] }),
                )
            };
            let extra_bits = f32::from(count_bits_with(self.upper[index]))
                - f32::from(count_bits_with(self.lower[index]));
            tuple[index % N] = if self.upper_gains[index] > extra_bits {
                self.upper[index]
            } else {
                self.lower[index]
            };
        }
        *indices != original
    }
}

/// Over the first [`BLOCK_LEN`] elements.
#[inline(always)]
pub fn compute_dot_product(first: &[f32], second: &[f32]) -> f32 {
    let mut products = [0.0; BLOCK_LEN];
    for (product, (a, b)) in
        products.iter_mut().zip(first[..BLOCK_LEN].iter().zip(&second[..BLOCK_LEN]))
    {
        *product = a * b;
    }
    sum_lanes(products)
}

/// Adds in a fixed order that vectorizes, so that every instruction set gives the same result.
#[inline(always)]
pub fn sum_lanes<const N: usize>(values: [f32; N]) -> f32 {
    let mut lanes = [0.0; 8];
    for chunk in values.as_chunks::<8>().0 {
        (0..8).for_each(|lane| lanes[lane] += chunk[lane]);
    }
    // Without this barrier, LLVM narrows the additions above to the width of those below.
    let lanes = std::hint::black_box(&lanes);
    let halves: [f32; 4] = from_fn(|lane| lanes[lane] + lanes[lane + 4]);
    (halves[0] + halves[2]) + (halves[1] + halves[3])
}
