//! What a texture's texels represent, which selects its mip filter and distortion metric.

use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

use crate::error::Error;

/// What the color channels hold. It displays and parses as its lowercase name.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Kind {
    /// sRGB color: filtered in linear light, and coded with a perceptual metric.
    #[default]
    Color,
    /// Roughness, occlusion and the like: filtered as stored, and coded for least squared error.
    Data,
    /// Unit vectors: renormalized in each mip.
    Normal,
}

/// What the alpha channel of a color texture holds. In the other kinds it is always data.
/// It displays and parses as its lowercase name.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Alpha {
    /// Smaller mips weight color by it, and alphas of 0 and 255 decode exactly.
    #[default]
    Transparency,
    /// An independent channel, such as a height.
    Data,
}

/// The threshold of a cutout's alpha test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cutoff(pub(crate) u8);

impl Cutoff {
    /// The cutoff of the alpha test `alpha >= fraction`.
    ///
    /// # Errors
    /// Unless `fraction` is above 0 and at most 1.
    pub fn new(fraction: f32) -> Result<Self, Error> {
        if fraction > 0.0 && fraction <= 1.0 {
            let passes = |&alpha: &u8| f32::from(alpha) / 255.0 >= fraction;
            Ok(Self((1..=u8::MAX).find(passes).unwrap_or(u8::MAX)))
        } else {
            let allowed = "above 0 and at most 1";
            Err(Error::InvalidSetting { setting: "the alpha cutoff", allowed, value: fraction })
        }
    }

    /// The lowest 8-bit alpha that passes the test.
    pub fn to_u8(self) -> u8 {
        self.0
    }
}

/// How a texture is sampled. The file records it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Description {
    /// What the color channels hold.
    pub kind: Kind,
    /// What alpha holds.
    pub alpha: Alpha,
    /// For a cutout: every mip keeps the fraction of texels that pass this alpha test.
    pub cutoff: Option<Cutoff>,
    /// Whether the texture tiles, so that opposite edges are adjacent.
    pub wrap: bool,
    /// Whether a shader reads R, G and B as they are, so that the GPU format must hold all three.
    ///
    /// Without it, gray data may be stored in R alone, and a normal map in R and G. The encoder
    /// sets it for a normal map whose blue cannot be rebuilt from R and G.
    pub samples_rgb: bool,
}

impl Description {
    /// Whether alpha, if the texture has any, weights its color.
    pub fn alpha_is_transparency(&self) -> bool {
        self.kind == Kind::Color && self.alpha == Alpha::Transparency
    }

    /// Whether alpha, if the texture has any, determines where the surface is visible.
    pub fn alpha_is_coverage(&self) -> bool {
        self.alpha_is_transparency() || self.cutoff.is_some()
    }
}
