//! Splits a block into a scalar channel and a vector of the other three, each with its own indices.
//!
//! Alpha is the scalar unless it is constant, so these modes always meet the alpha constraints.

use fearless_simd::prelude::*;

use super::covariance::Covariance;
use super::cutoff::Cutoff;
use super::encoded_subset::{EncodedSubset, Interpolator};
use super::endpoints::{Quantizer, select_indices};
use super::subset::Subset;
use crate::lanes::{I16Lanes, Planes, outlined, swap_where};

/// Texels whose scalar channel has been swapped with alpha.
pub struct RotatedBlock<S: Simd> {
    /// 0 if alpha is the scalar, and 1 to 3 for R, G and B.
    pub rotation: I16Lanes<S>,
    planes: Planes<S>,
}

impl<S: Simd> RotatedBlock<S> {
    #[inline(never)]
    pub fn new(simd: S, rgba: &Subset<S, 4>, cutoff: Option<Cutoff>) -> Self {
        outlined!(simd, {
            let mut may_rotate = rgba.min[3].simd_eq(rgba.max[3]);
            if cutoff.is_some() {
                // Quantization could move any other constant across the cutoff.
                may_rotate &= rgba.max[3].simd_eq(0) | rgba.is_opaque();
            }
            let mut block = Self { rotation: may_rotate.to_vector(), planes: *rgba.planes };
            if may_rotate.any_true() {
                block.rotation &= Covariance::new(&rgba.color()).select_rotation();
                let [vector @ .., scalar] = &mut block.planes;
                for c in 0..3 {
                    let is_scalar = block.rotation.simd_eq(c as i16 + 1);
                    for i in 0..16 {
                        swap_where(is_scalar, &mut vector[c][i], &mut scalar[i]);
                    }
                }
            }
            block
        })
    }

    /// The vector and the scalar.
    #[inline(always)]
    pub fn split(&self) -> (Subset<'_, S, 3>, Subset<'_, S, 1>) {
        let [vector @ .., scalar] = &self.planes;
        (Subset::new(vector, None), Subset::new(std::array::from_ref(scalar), None))
    }
}

#[inline(always)]
pub fn encode_vector<S: Simd>(
    vector: &Subset<S, 3>,
    quantizer: impl Quantizer<S>,
    max_index: I16Lanes<S>,
) -> EncodedSubset<S, 3> {
    EncodedSubset::new(vector, vector.fit(max_index).quantize(quantizer), quantizer, max_index)
}

/// Keeps 0 and 255 exact, and each texel on its side of `cutoff`. `max_index` is at most 7.
///
/// In rotated blocks this constrains a color channel, which is valid but not required.
#[inline(always)]
pub fn encode_scalar<S: Simd>(
    scalar: &Subset<S, 1>,
    quantizer: impl Quantizer<S>,
    max_index: I16Lanes<S>,
    cutoff: Option<Cutoff>,
) -> EncodedSubset<S, 1> {
    let mut line = scalar.fit(max_index);
    line.extend_to_extremes(scalar);
    let mut codes = line.quantize(quantizer);
    if let Some(cutoff) = cutoff {
        codes = cutoff.constrain_endpoints(scalar, codes, quantizer);
    }
    let interpolator = Interpolator::new(&codes, quantizer, max_index);
    let mut indices = select_indices(scalar.planes, &interpolator.endpoints, max_index);
    if let Some(cutoff) = cutoff {
        let mut palette = [max_index; 8];
        for index in 0..8 {
            palette[index] = interpolator.interpolate_q6(0, max_index.min(index as i16));
        }
        cutoff.constrain_indices(&scalar.planes[0], &palette, &mut indices);
    }
    EncodedSubset::with_indices(scalar, codes, &interpolator, indices, max_index)
}
