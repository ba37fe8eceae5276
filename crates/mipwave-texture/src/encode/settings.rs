//! The encoder's settings, and their validation.

use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

use crate::description::Description;
use crate::error::Error;

/// How to encode a texture. The default suits a color texture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    /// What the texels represent.
    pub description: Description,
    /// The target quality or size.
    pub goal: Goal,
    /// The trade-off between encoding time and size.
    pub effort: Effort,
    /// Limits each level to this many fitted reconstruction levels, including 0. At least 3.
    pub palette: Option<u8>,
    /// Zeroes small coefficients, in addition to those that quantization zeroes.
    pub threshold: Option<Threshold>,
}

/// The target of rate control.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// A quantizer step that shrinks for dark or faint textures and on smooth gradients, with a
    /// perceptual metric for color. Constant areas are exact in data, normal and emissive maps.
    Quality(Quality),
    /// The smallest file whose decoded mip 0 has at least this PSNR, in decibels.
    Psnr(f32),
    /// The best file that takes at most this many bits for each texel of mip 0, mips included.
    BitsPerTexel(f32),
    /// Mip 0 is exact.
    Lossless,
    /// No channel of any texel of mip 0 is off by more than this. 0 is the same as `Lossless`.
    MaxError(u8),
    /// For a signed distance field: `MaxError(1)`, and in each channel the texels on either side of
    /// the outline at 50% are exact, so the outline does not move. Constant areas are exact too.
    DistanceField,
}

impl Default for Goal {
    fn default() -> Self {
        Self::Quality(Quality::DEFAULT)
    }
}

/// A quality from 1, for the smallest file, to 100, which is visually lossless.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quality(u8);

impl Quality {
    /// High enough that the loss is hard to see side by side.
    pub const DEFAULT: Self = Self(75);

    /// Wraps `quality`.
    ///
    /// # Errors
    /// Unless `quality` is in 1..=100.
    pub fn new(quality: u8) -> Result<Self, Error> {
        check_setting((1..=100).contains(&quality), "quality", "from 1 to 100", quality.into())?;
        Ok(Self(quality))
    }

    /// The quality, in 1..=100.
    pub fn get(self) -> u8 {
        self.0
    }
}

/// Trades encoding time for size. It displays and parses as its lowercase name.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Effort {
    /// A fixed predictor, and one rounding threshold for each block. Blocks are neither predicted
    /// nor transformed.
    Fast,
    /// Selects a predictor for each level and a mode for each block by estimates, and refines
    /// quantization with the real codeword lengths.
    #[default]
    Normal,
    /// Quantizes each block in several modes and with several rounding thresholds, and makes every
    /// choice for size alone, at some cost in decoding time.
    Best,
}

/// Which coefficients to zero.
///
/// A coefficient's weight is its magnitude in 8-bit units times [`mipwave_haar::level_weight`], so
/// that zeroing coefficients of equal weight causes equal error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Threshold {
    /// This many of the nonzero coefficients, from the smallest weight up. It takes an extra pass.
    Count(u64),
    /// Like `Count`, as a percentage of the nonzero coefficients.
    Percent(f32),
    /// Every coefficient whose weight is less than this.
    Weight(f32),
}

impl Settings {
    /// Checks the settings. Encoding does this first.
    ///
    /// # Errors
    /// If a value is out of range, or two settings conflict.
    pub fn validate(&self) -> Result<(), Error> {
        let is_positive = |value: f32| value.is_finite() && value > 0.0;
        match self.goal {
            Goal::Psnr(psnr) => check_setting(is_positive(psnr), "the PSNR", "above 0", psnr)?,
            Goal::BitsPerTexel(bits) => {
                check_setting(is_positive(bits), "bits a texel", "above 0", bits)?
            }
            Goal::Lossless if self.palette.is_some() => {
                return Err(Error::ConflictingSettings("lossless coding", "a limited palette"));
            }
            Goal::Lossless if self.threshold.is_some() => {
                return Err(Error::ConflictingSettings("lossless coding", "dropping coefficients"));
            }
            Goal::MaxError(_) | Goal::DistanceField if self.palette.is_some() => {
                return Err(Error::ConflictingSettings("a maximum error", "a limited palette"));
            }
            Goal::MaxError(_) | Goal::DistanceField if self.threshold.is_some() => {
                return Err(Error::ConflictingSettings("a maximum error", "dropping coefficients"));
            }
            Goal::Lossless | Goal::MaxError(_) | Goal::DistanceField | Goal::Quality(_) => {}
        }
        if let Some(size) = self.palette {
            check_setting(size >= 3, "the palette's size", "from 3 to 255", size.into())?;
        }
        match self.threshold {
            Some(Threshold::Percent(percent)) => check_setting(
                (0.0..=100.0).contains(&percent),
                "the percentage to drop",
                "from 0 to 100%",
                percent,
            ),
            Some(Threshold::Weight(weight)) => check_setting(
                weight == 0.0 || is_positive(weight),
                "the weight",
                "0 or more",
                weight,
            ),
            Some(Threshold::Count(_)) | None => Ok(()),
        }
    }
}

fn check_setting(
    is_valid: bool,
    setting: &'static str,
    allowed: &'static str,
    value: f32,
) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::InvalidSetting { setting, allowed, value }) }
}
