//! The encoder's options, and the selection of a format for an error bound.

use strum::{Display, EnumString, VariantNames};

use crate::{Error, Format, MipFilter, SimdLevel};

/// How long the dense encoder searches. Every effort gives the same size.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Effort {
    /// Takes the finest step that fits one of the 32 most common profiles.
    Fast,
    /// Compares every profile at the most likely steps.
    #[default]
    Normal,
    /// Compares more steps, and several profiles at each.
    Best,
}

/// Which height the dense formats decode exactly, in every mip.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SeaLevel {
    /// The level of the map's largest flat area, if it has one.
    #[default]
    Detect,
    /// None. The file has version 1.
    Off,
    /// This height, whether or not the map has samples at it yet.
    At(f32),
}

/// How to encode.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The block format.
    pub format: Format,
    /// `None` selects the [format's default](Format::default_mip_filter).
    pub mip_filter: Option<MipFilter>,
    /// How long to search.
    pub effort: Effort,
    /// The lowest and highest expected heights. `None` estimates them from the map.
    ///
    /// Maps of one size, format and range have the same shader constants. Heights outside the range
    /// are never clamped, but have about twice the error.
    pub height_range: Option<[f32; 2]>,
    /// The height that decodes exactly. The classic format ignores it.
    pub sea_level: SeaLevel,
    /// The instruction set. It does not change the result.
    pub simd: SimdLevel,
}

impl Default for Options {
    fn default() -> Self {
        Format::default().into()
    }
}

impl From<Format> for Options {
    fn from(format: Format) -> Self {
        Self {
            format,
            mip_filter: None,
            effort: Effort::default(),
            height_range: None,
            sea_level: SeaLevel::default(),
            simd: SimdLevel::new(),
        }
    }
}

impl Options {
    /// These options, with the smallest format and the lowest effort that meet `max_error`.
    ///
    /// `measure` encodes with the options that it is given, and returns the maximum error.
    ///
    /// # Errors
    /// If no format meets `max_error`, or `measure` fails.
    pub fn select_format(
        &self,
        max_error: f64,
        measure: impl Fn(&Self) -> Result<f64, Error>,
    ) -> Result<Self, Error> {
        let mut lowest_error = f64::INFINITY;
        for format in [Format::Dense2, Format::Dense4, Format::Dense8, Format::Classic] {
            for effort in [self.effort, Effort::Best] {
                let options = Self { format, effort, ..*self };
                let error = match measure(&Self { mip_filter: Some(MipFilter::None), ..options }) {
                    Err(Error::HoleInClassic { .. }) => break,
                    result => result?,
                };
                if error <= max_error {
                    // The default filter must not depend on the selected format.
                    let mip_filter = self.mip_filter.or(Some(MipFilter::Point));
                    return Ok(Self { mip_filter, ..options });
                }
                lowest_error = lowest_error.min(error);
                if effort == Effort::Best || format == Format::Classic {
                    break;
                }
            }
        }
        Err(Error::BoundNotMet { bound: max_error, best: lowest_error })
    }
}
