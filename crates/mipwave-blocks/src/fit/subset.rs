//! Fits a line segment to the colors of each block's subset. Its two ends are the endpoints.

use fearless_simd::prelude::*;

use super::endpoints::{Endpoints, INDEX_FRACTION_BITS, INDEX_ONE, Quantizer, select_indices};
use crate::lanes::{F32Lanes, I16Lanes, Mask, Plane, round_to_i16, splat, to_f32, unsigned_to_f32};

/// The texels that share a pair of endpoints, with the statistics of each of their `C` channels.
pub struct Subset<'a, S: Simd, const C: usize> {
    pub planes: &'a [Plane<S>; C],
    /// All ones for a texel in the subset, else zero. `None` stands for all 16 texels.
    pub texel_mask: Option<&'a Plane<S>>,
    pub min: [I16Lanes<S>; C],
    pub max: [I16Lanes<S>; C],
    pub sum: [I16Lanes<S>; C],
}

/// The minimum, maximum and sum of each channel over a whole block.
pub struct ChannelStats<S: Simd> {
    pub min: [I16Lanes<S>; 4],
    pub max: [I16Lanes<S>; 4],
    pub sum: [I16Lanes<S>; 4],
}

/// A pair of endpoints before quantization.
pub struct LineFit<S: Simd, const C: usize> {
    pub endpoints: [[F32Lanes<S>; C]; 2],
}

/// `value` where `texel` is in the subset, else zero.
#[inline(always)]
pub fn mask_texel<S: Simd>(
    texel_mask: Option<&Plane<S>>,
    texel: usize,
    value: I16Lanes<S>,
) -> I16Lanes<S> {
    match texel_mask {
        Some(texel_mask) => value & texel_mask[texel],
        None => value,
    }
}

impl<'a, S: Simd, const C: usize> Subset<'a, S, C> {
    #[inline(always)]
    pub fn new(planes: &'a [Plane<S>; C], texel_mask: Option<&'a Plane<S>>) -> Self {
        let zero = splat(planes[0][0].simd, 0);
        let (mut min, mut max, mut sum) = ([zero + 255; C], [zero; C], [zero; C]);
        for i in 0..16 {
            let excluded_bits = mask_texel(texel_mask, i, zero + 255) ^ 255;
            for c in 0..C {
                let value = mask_texel(texel_mask, i, planes[c][i]);
                min[c] = min[c].min(value | excluded_bits);
                max[c] = max[c].max(value);
                sum[c] += value;
            }
        }
        Self { planes, texel_mask, min, max, sum }
    }

    /// All texels of the first `C` channels.
    #[inline(always)]
    pub fn from_stats(planes: &'a [Plane<S>; C], stats: &ChannelStats<S>) -> Self {
        let truncate = |all: [I16Lanes<S>; 4]| std::array::from_fn(|c| all[c]);
        let ChannelStats { min, max, sum } = *stats;
        Self {
            planes,
            texel_mask: None,
            min: truncate(min),
            max: truncate(max),
            sum: truncate(sum),
        }
    }

    /// A copy of a whole block's subset, for which the compiler knows that there is no `texel_mask`.
    #[inline(always)]
    pub fn without_mask(&self) -> Self {
        Self { texel_mask: None, ..*self }
    }

    /// The widest range of any channel.
    #[inline(always)]
    pub fn range(&self) -> I16Lanes<S> {
        let mut range = self.max[0] - self.min[0];
        for c in 1..C {
            range = range.max(self.max[c] - self.min[c]);
        }
        range
    }

    /// The squared diagonal of the bounding box, which estimates the line's squared length.
    #[inline(always)]
    pub fn diagonal_squared(&self) -> I16Lanes<S> {
        let mut sum = splat(self.sum[0].simd, 0);
        for c in 0..C {
            let range = (self.max[c] - self.min[c]).min(181);
            sum = sum.saturating_add(range * range);
        }
        sum
    }

    /// Fits endpoints for indices in `0..=max_index`.
    ///
    /// Each texel gets the nearest index in the channel with the widest range. A least-squares fit
    /// of every channel to those indices gives endpoints that account for index quantization.
    #[inline(always)]
    pub fn fit(&self, max_index: I16Lanes<S>) -> LineFit<S, C> {
        let range = self.range();
        let mut is_widest = [Mask::splat(max_index.simd, true); C];
        let mut min = self.min[0];
        for c in 1..C {
            is_widest[c] = (self.max[c] - self.min[c]).simd_eq(range);
            min = is_widest[c].select(self.min[c], min);
        }
        let scale = round_to_i16(to_f32(max_index * INDEX_ONE) / to_f32(range.max(1)));
        let bias = -min * scale + INDEX_ONE / 2;

        self.fit_least_squares(
            max_index,
            #[inline(always)]
            |i| {
                let mut widest = self.planes[0][i];
                for c in 1..C {
                    widest = is_widest[c].select(self.planes[c][i], widest);
                }
                (widest * scale + bias) >> INDEX_FRACTION_BITS
            },
        )
    }

    /// Like `fit`, with a second least-squares iteration on the nearest indices in all channels.
    #[inline(always)]
    pub fn fit_refined(&self, max_index: I16Lanes<S>) -> LineFit<S, C> {
        let initial = self.fit(max_index);
        let mut endpoints = [[max_index; C]; 2];
        for c in 0..C {
            (endpoints[0][c], endpoints[1][c]) =
                (round_to_i16(initial.endpoints[0][c]), round_to_i16(initial.endpoints[1][c]));
        }
        let indices = select_indices(self.planes, &endpoints, max_index);
        self.fit_least_squares(max_index, |i| indices[i])
    }

    /// The endpoints with the least squared error, given the index of each texel.
    #[inline(always)]
    fn fit_least_squares(
        &self,
        max_index: I16Lanes<S>,
        index_of: impl Fn(usize) -> I16Lanes<S>,
    ) -> LineFit<S, C> {
        let zero = splat(max_index.simd, 0);
        let (mut count, mut index_sum, mut square_sum, mut products) =
            (zero, zero, zero, [zero; C]);
        for i in 0..16 {
            let index = mask_texel(self.texel_mask, i, index_of(i));
            count -= mask_texel(self.texel_mask, i, zero - 1);
            index_sum += index;
            square_sum += index * index;
            for c in 0..C {
                products[c] += index * self.planes[c][i];
            }
        }

        let inverse_variance = to_f32((count * square_sum - index_sum * index_sum).max(1)).recip();
        let (count, index_sum) = (to_f32(count.max(1)), to_f32(index_sum));
        let inverse_count = count.recip();
        let mut endpoints = [[count; C]; 2];
        for c in 0..C {
            let sum = to_f32(self.sum[c]);
            let slope = (unsigned_to_f32(products[c]) * count - sum * index_sum) * inverse_variance;
            let start = (sum - slope * index_sum) * inverse_count;
            endpoints[0][c] = start.max(0.0).min(255.0);
            endpoints[1][c] = (start + slope * to_f32(max_index)).max(0.0).min(255.0);
        }
        LineFit { endpoints }
    }
}

impl<S: Simd, const C: usize> LineFit<S, C> {
    /// The nearest codes.
    #[inline(always)]
    pub fn quantize(&self, quantizer: impl Quantizer<S>) -> Endpoints<S, C> {
        let mut codes = [[splat(self.endpoints[0][0].simd, 0); C]; 2];
        for c in 0..C {
            codes[0][c] = quantizer.quantize(self.endpoints[0][c]);
            codes[1][c] = quantizer.quantize(self.endpoints[1][c]);
        }
        codes
    }

    /// Extends the last channel's endpoints to 0 and to 255 where a texel has that value.
    #[inline(always)]
    pub fn extend_to_extremes(&mut self, subset: &Subset<S, C>) {
        let c = C - 1;
        let floor = to_f32(subset.max[c].simd_eq(255).to_vector() & 255);
        let ceiling = to_f32(subset.min[c].simd_gt(0).to_vector() & 255);
        let (start, end) = (self.endpoints[0][c], self.endpoints[1][c]);
        let (min, max) = (start.min(end).min(ceiling), start.max(end).max(floor));
        let is_ascending = start.simd_le(end);
        (self.endpoints[0][c], self.endpoints[1][c]) =
            (is_ascending.select(min, max), is_ascending.select(max, min));
    }
}

impl<'a, S: Simd> Subset<'a, S, 4> {
    /// Whether every alpha is 255.
    #[inline(always)]
    pub fn is_opaque(&self) -> Mask<S> {
        self.min[3].simd_eq(255)
    }

    /// The same texels without their alpha.
    #[inline(always)]
    pub fn color(&self) -> Subset<'a, S, 3> {
        let [planes @ .., _] = self.planes;
        let ([min @ .., _], [max @ .., _], [sum @ .., _]) = (self.min, self.max, self.sum);
        Subset { planes, texel_mask: self.texel_mask, min, max, sum }
    }
}
