//! The distortion metrics, and the quantizer steps that follow from them.

use mipwave_types::MipLevel;

use super::matrix::{self, IDENTITY, Matrix, Vector};
use super::settings::Quality;
use crate::description::Kind;

/// The quantizer step of an orthonormal coefficient, in 8-bit units. Every step is a multiple of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BaseQuantizerStep(pub f32);

impl BaseQuantizerStep {
    pub const DEFAULT: Self = Self(11.3);
    /// Lossless coding uses this only for the error budget of its smaller mips.
    pub const LOSSLESS: Self = Self(5.6);

    pub fn scale(self, factor: f32) -> Self {
        Self(self.0 * factor)
    }

    pub fn from_quality(quality: Quality) -> Self {
        let points_below_default = f32::from(Quality::DEFAULT.get()) - f32::from(quality.get());
        let points_per_octave = if points_below_default > 0.0 { 20.0 } else { 9.0 };
        Self(Self::DEFAULT.0 * libm::exp2f(points_below_default / points_per_octave))
    }

    /// Above this limit, corrections to a constrained alpha cost more than a larger step saves.
    pub fn limit_for_alpha(self) -> Self {
        Self(self.0.min(80.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DistortionMetric {
    /// Squared error, with the same weight in every channel and level.
    Mse,
    /// Squared error with less weight at high frequencies, above all in chroma.
    Perceptual,
}

/// From RGB to luma, red-green and blue-yellow.
const RGB_TO_OPPONENT: Matrix = [[0.52, 1.07, 0.14], [0.5, -0.5, 0.0], [-0.25, -0.25, 0.5]];

impl DistortionMetric {
    pub fn for_kind(kind: Kind) -> Self {
        if kind == Kind::Color { Self::Perceptual } else { Self::Mse }
    }

    /// The Lagrange multiplier: the distortion, in squared steps, that equals the cost of one bit.
    pub fn lambda(self) -> f32 {
        match self {
            Self::Mse => 0.12,
            Self::Perceptual => 0.06,
        }
    }

    /// Maps an RGB error at `level` to a space in which distortion is its squared length.
    pub fn error_weights(self, level: MipLevel) -> Matrix {
        let chroma_weight = [0.6, 0.8, 1.0][level.index().min(2)];
        let scales = [1.0, 1.4 * chroma_weight, chroma_weight];
        match self {
            Self::Mse => IDENTITY,
            Self::Perceptual => {
                std::array::from_fn(|row| RGB_TO_OPPONENT[row].map(|weight| weight * scales[row]))
            }
        }
    }

    /// The step in 8-bit units at `level`, for a component with an RGB `basis_vector`, or for gray
    /// or alpha.
    pub fn compute_step(
        self,
        base_step: BaseQuantizerStep,
        level: MipLevel,
        basis_vector: Option<Vector>,
    ) -> f32 {
        let level_scale = match self {
            Self::Mse => 1.0,
            Self::Perceptual => [1.7, 1.0, 0.65, 0.55, 0.5][level.index().min(4)],
        };
        let component_weight = match (basis_vector, self) {
            (Some(vector), _) => matrix::norm(matrix::multiply(self.error_weights(level), vector)),
            // A gray texture's one channel is displayed as three.
            (None, Self::Perceptual) => matrix::norm([1.0; 3]),
            (None, Self::Mse) => 1.0,
        };
        base_step.0 * level_scale * mipwave_haar::level_weight(level.0, 2) / component_weight
    }
}
