//! Partial settings, which are layered: flags over `mipwave.toml` over a model over detection.

use mipwave::texture::{
    Alpha, Cutoff, Description, Effort, Goal, Kind, Quality, Settings, Threshold,
};
use serde::{Deserialize, Serialize};

#[cfg(feature = "clap")]
use crate::named::value_parser;
use crate::resize::SizeRule;
use crate::{DropAmount, Error, PaletteSize, named};

/// The command's flags, which are also the keys of `mipwave.toml`.
///
/// A field that is `None` comes from a lower layer, and finally from detection or the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct Options {
    /// What the texels hold. Without it, the file's name and the texels decide
    #[serde(with = "named")]
    #[cfg_attr(feature = "clap", arg(long, value_parser = value_parser::<Kind>(), ignore_case = true))]
    pub kind: Option<Kind>,
    /// What a color texture's alpha holds
    #[serde(with = "named")]
    #[cfg_attr(feature = "clap", arg(long, value_parser = value_parser::<Alpha>(), ignore_case = true))]
    pub alpha: Option<Alpha>,
    /// Keep a cutout's coverage at this alpha test, above 0 and at most 1, in every mip
    #[serde(alias = "alpha_cutoff")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "X"))]
    pub alpha_cutoff: Option<f64>,
    /// The texture tiles
    #[cfg_attr(feature = "clap", arg(long, value_name = "BOOL", num_args = 0..=1))]
    #[cfg_attr(feature = "clap", arg(require_equals = true, default_missing_value = "true"))]
    pub wrap: Option<bool>,

    /// Shrink the image until neither side exceeds N, keeping its aspect ratio
    #[serde(alias = "max_size")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub max_size: Option<u32>,
    /// Resample each side to the nearest multiple of 4, which GPU block formats require
    #[serde(alias = "round_size")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "BOOL", num_args = 0..=1))]
    #[cfg_attr(feature = "clap", arg(require_equals = true, default_missing_value = "true"))]
    pub round_size: Option<bool>,

    /// From 1, the smallest, to 100. The default is 75
    #[cfg_attr(feature = "clap", arg(long, short, value_name = "1..100", value_parser = parse_quality))]
    pub quality: Option<u8>,
    /// Make the smallest file whose mip 0 has this PSNR
    #[cfg_attr(feature = "clap", arg(long, value_name = "DB"))]
    pub psnr: Option<f64>,
    /// Make the best file within this many bits for each texel of mip 0
    #[cfg_attr(feature = "clap", arg(long, value_name = "BITS"))]
    pub bpp: Option<f64>,
    /// Make the smallest file in which no value of mip 0 is off by more than N, from 0 to 255
    #[serde(alias = "max_error")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub max_error: Option<u8>,
    /// Keep mip 0 exact. It is the default for tiny images, few-color art, LUTs and ID maps
    #[cfg_attr(feature = "clap", arg(long, value_name = "BOOL", num_args = 0..=1))]
    #[cfg_attr(feature = "clap", arg(require_equals = true, default_missing_value = "true"))]
    pub lossless: Option<bool>,

    /// Trade encoding time for size. The default is normal
    #[serde(with = "named")]
    #[cfg_attr(feature = "clap", arg(long, value_parser = value_parser::<Effort>(), ignore_case = true))]
    pub effort: Option<Effort>,
    /// Code each level with at most N learned values, from 3 to 255
    #[cfg_attr(feature = "clap", arg(long, value_name = "N|off"))]
    pub palette: Option<PaletteSize>,
    /// Zero this many, or this percentage, of the lowest-weight coefficients that would be kept
    #[cfg_attr(feature = "clap", arg(long, value_name = "N|P%"))]
    pub drop: Option<DropAmount>,
    /// Zero every coefficient whose weight is under W
    #[serde(alias = "max_weight")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "W"))]
    pub max_weight: Option<f64>,
}

impl Options {
    /// Checks that every value is in range, and that none conflict.
    ///
    /// # Errors
    /// With the first value that is invalid, or the first pair that conflicts.
    pub fn validate(&self) -> Result<(), Error> {
        self.size_rule()?;
        self.settings(Description::default()).map(drop)
    }

    /// These options, with each `None` filled from `lower` unless that would cause a conflict.
    #[must_use]
    pub fn over(self, lower: Self) -> Self {
        let lower = self.remove_conflicts(lower);
        Self {
            kind: self.kind.or(lower.kind),
            alpha: self.alpha.or(lower.alpha),
            alpha_cutoff: self.alpha_cutoff.or(lower.alpha_cutoff),
            wrap: self.wrap.or(lower.wrap),
            max_size: self.max_size.or(lower.max_size),
            round_size: self.round_size.or(lower.round_size),
            quality: self.quality.or(lower.quality),
            psnr: self.psnr.or(lower.psnr),
            bpp: self.bpp.or(lower.bpp),
            max_error: self.max_error.or(lower.max_error),
            lossless: self.lossless.or(lower.lossless),
            effort: self.effort.or(lower.effort),
            palette: self.palette.or(lower.palette),
            drop: self.drop.or(lower.drop),
            max_weight: self.max_weight.or(lower.max_weight),
        }
    }

    fn remove_conflicts(&self, mut lower: Self) -> Self {
        let has_bound = self.lossless == Some(true) || self.max_error.is_some();
        if has_bound || self.quality.is_some() || self.psnr.is_some() || self.bpp.is_some() {
            lower = Self {
                quality: None,
                psnr: None,
                bpp: None,
                max_error: None,
                lossless: None,
                ..lower
            };
        }
        if has_bound || self.drop.is_some() || self.max_weight.is_some() {
            lower = Self { drop: None, max_weight: None, ..lower };
        }
        if has_bound {
            lower.palette = None;
        }
        if self.palette_limit().is_some() || matches!(self.threshold(), Ok(Some(_))) {
            lower = Self { max_error: None, lossless: None, ..lower };
        }
        lower
    }

    /// The codec's settings, with `detected` for the parts of the description that are `None`.
    ///
    /// # Errors
    /// As for [`validate`](Self::validate).
    pub fn settings(&self, detected: Description) -> Result<Settings, Error> {
        let cutoff = self.alpha_cutoff.map(|cutoff| Cutoff::new(cutoff as f32)).transpose()?;
        let description = Description {
            kind: self.kind.unwrap_or(detected.kind),
            alpha: self.alpha.unwrap_or(detected.alpha),
            cutoff: cutoff.or(detected.cutoff),
            wrap: self.wrap.unwrap_or(detected.wrap),
            samples_rgb: detected.samples_rgb,
        };
        let settings = Settings {
            description,
            goal: self.goal()?,
            effort: self.effort.unwrap_or_default(),
            palette: self.palette_limit(),
            threshold: self.threshold()?,
        };
        settings.validate()?;
        Ok(settings)
    }

    /// Whether any option chooses the loss, which turns the detection of exact content and of
    /// distance fields off.
    pub(crate) fn has_rate_setting(&self) -> bool {
        self.quality.is_some()
            || self.psnr.is_some()
            || self.bpp.is_some()
            || self.max_error.is_some()
            || self.lossless.is_some()
            || self.palette_limit().is_some()
            || matches!(self.threshold(), Ok(Some(_)))
    }

    pub(crate) fn size_rule(&self) -> Result<SizeRule, Error> {
        SizeRule::new(self.max_size, self.round_size == Some(true))
    }

    fn goal(&self) -> Result<Goal, Error> {
        let goal = select_exclusive([
            ("quality", self.quality.map(Quality::new).transpose()?.map(Goal::Quality)),
            ("psnr", self.psnr.map(|db| Goal::Psnr(db as f32))),
            ("bpp", self.bpp.map(|bits| Goal::BitsPerTexel(bits as f32))),
            ("max-error", self.max_error.map(Goal::MaxError)),
            ("lossless", (self.lossless == Some(true)).then_some(Goal::Lossless)),
        ])?;
        Ok(goal.unwrap_or_default())
    }

    fn palette_limit(&self) -> Option<u8> {
        match self.palette? {
            PaletteSize::Off => None,
            PaletteSize::Limit(size) => Some(size),
        }
    }

    fn threshold(&self) -> Result<Option<Threshold>, Error> {
        let amount = self.drop.map(|amount| match amount {
            DropAmount::Count(count) => Threshold::Count(count),
            DropAmount::Percent(percent) => Threshold::Percent(percent),
        });
        let weight = self.max_weight.map(|weight| Threshold::Weight(weight as f32));
        let no_op_thresholds =
            [Threshold::Count(0), Threshold::Percent(0.0), Threshold::Weight(0.0)];
        let threshold = select_exclusive([("drop", amount), ("max-weight", weight)])?;
        Ok(threshold.filter(|threshold| !no_op_thresholds.contains(threshold)))
    }
}

/// clap's own error message would state the range of `u8`.
#[cfg(feature = "clap")]
fn parse_quality(text: &str) -> Result<u8, &'static str> {
    text.parse().or(Err("it must be a whole number from 1 to 100"))
}

/// The one value that is given among mutually exclusive `options`.
fn select_exclusive<T, const N: usize>(
    options: [(&'static str, Option<T>); N],
) -> Result<Option<T>, Error> {
    let mut given = options.into_iter().filter_map(|(name, value)| Some((name, value?)));
    match (given.next(), given.next()) {
        (Some((first, _)), Some((second, _))) => Err(Error::ConflictingOptions(first, second)),
        (first, _) => Ok(first.map(|(_, value)| value)),
    }
}
