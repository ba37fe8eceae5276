//! The ways in which a file declares its color space, and their ICC profiles.

use moxcms::{
    Chromaticity, CicpColorPrimaries, CicpProfile, CmsError, ColorPrimaries, ColorProfile,
    MatrixCoefficients, ProfileText, ToneReprCurve, TransferCharacteristics, XyY,
};

/// The CIE xy of sRGB's white, red, green and blue.
const SRGB_CHROMATICITIES: [[f32; 2]; 4] =
    [[0.3127, 0.3290], [0.64, 0.33], [0.30, 0.60], [0.15, 0.06]];
const CHROMATICITY_TOLERANCE: f32 = 0.002;
/// Encoders write a `gAMA` of 1/2.2 or 0.45 for sRGB, whose curve the chunk cannot express.
const SRGB_GAMMAS: std::ops::RangeInclusive<f32> = 2.15..=2.25;

/// The color space that an image file declares.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ColorSpace {
    /// sRGB, which is also assumed of a file that declares nothing.
    #[default]
    Srgb,
    /// The bytes of an embedded ICC profile.
    Icc(Vec<u8>),
    /// PNG's `cICP` chunk, which holds code points of ITU-T H.273.
    Cicp {
        /// `ColourPrimaries`: 1 is sRGB's, 9 is BT.2020 and 12 is Display P3.
        primaries: u8,
        /// `TransferCharacteristics`: 8 is linear, 13 is sRGB's, 16 is PQ and 18 is HLG.
        transfer: u8,
        /// False if 8-bit black and white are 16 and 235.
        full_range: bool,
    },
    /// PNG's `gAMA` and `cHRM` chunks. sRGB supplies whichever is missing.
    Calibrated {
        /// The decoding exponent, which is the reciprocal of the value in `gAMA`.
        gamma: Option<f32>,
        /// The CIE xy of white, red, green and blue.
        chromaticities: Option<[[f32; 2]; 4]>,
    },
}

impl ColorSpace {
    pub(crate) fn from_icc(profile: Option<Vec<u8>>) -> Self {
        profile.map_or(Self::Srgb, Self::Icc)
    }

    /// Takes the first of `cICP`, `iCCP`, `sRGB` and `gAMA` with `cHRM`, as the PNG spec ranks them.
    pub(crate) fn from_png(info: &png::Info) -> Self {
        if let Some(cicp) = info.coding_independent_code_points {
            return Self::Cicp {
                primaries: cicp.color_primaries,
                transfer: cicp.transfer_function,
                full_range: cicp.is_video_full_range_image,
            };
        }
        if let Some(profile) = &info.icc_profile {
            return Self::Icc(profile.to_vec());
        }
        let gamma = info.gama_chunk.map(|gamma| gamma.into_value().recip());
        let gamma = gamma.filter(|gamma| gamma.is_finite());
        let chromaticities = info.chrm_chunk.map(|chunk| {
            [chunk.white, chunk.red, chunk.green, chunk.blue]
                .map(|(x, y)| [x.into_value(), y.into_value()])
        });
        let approximates_srgb = gamma.is_none_or(|gamma| SRGB_GAMMAS.contains(&gamma))
            && chromaticities.is_none_or(are_srgb_chromaticities);
        if info.srgb.is_some() || approximates_srgb {
            return Self::Srgb;
        }
        Self::Calibrated { gamma, chromaticities }
    }

    /// The equivalent ICC profile, and a name for it.
    pub(super) fn to_profile(&self) -> Result<(ColorProfile, String), CmsError> {
        match *self {
            Self::Srgb => Ok((ColorProfile::new_srgb(), "sRGB".to_owned())),
            Self::Icc(ref bytes) => {
                let profile = ColorProfile::new_from_slice(bytes)?;
                let name = get_description(&profile).unwrap_or("an ICC profile".to_owned());
                Ok((profile, name))
            }
            Self::Cicp { primaries, transfer, full_range } => {
                let cicp = CicpProfile {
                    color_primaries: CicpColorPrimaries::try_from(primaries)?,
                    transfer_characteristics: TransferCharacteristics::try_from(transfer)?,
                    matrix_coefficients: MatrixCoefficients::Identity,
                    full_range,
                };
                // `new_from_cicp` does not report a reserved or unspecified code point.
                ColorPrimaries::try_from(cicp.color_primaries)?;
                ToneReprCurve::try_from(cicp.transfer_characteristics)?;
                let name = format!("cICP primaries {primaries}, transfer {transfer}");
                Ok((ColorProfile::new_from_cicp(cicp), name))
            }
            Self::Calibrated { gamma, chromaticities } => {
                let name = match (gamma, chromaticities) {
                    (Some(gamma), None) => format!("gamma {gamma:.2}"),
                    (Some(gamma), Some(_)) => format!("gamma {gamma:.2} with cHRM primaries"),
                    (None, _) => "cHRM primaries".to_owned(),
                };
                let chromaticities = chromaticities.unwrap_or(SRGB_CHROMATICITIES);
                Ok((build_calibrated_profile(gamma, chromaticities)?, name))
            }
        }
    }
}

fn are_srgb_chromaticities(chromaticities: [[f32; 2]; 4]) -> bool {
    let mut pairs = chromaticities.as_flattened().iter().zip(SRGB_CHROMATICITIES.as_flattened());
    pairs.all(|(value, srgb)| (value - srgb).abs() <= CHROMATICITY_TOLERANCE)
}

fn build_calibrated_profile(
    gamma: Option<f32>,
    chromaticities: [[f32; 2]; 4],
) -> Result<ColorProfile, CmsError> {
    let [white, red, green, blue] = chromaticities.map(|[x, y]| Chromaticity::new(x, y));
    let mut profile = ColorProfile::new_srgb();
    let white_point = XyY { x: white.x.into(), y: white.y.into(), yb: 1.0 };
    profile.update_rgb_colorimetry(white_point, ColorPrimaries { red, green, blue });
    if !profile.colorant_matrix().determinant().is_some_and(f64::is_normal) {
        return Err(CmsError::DivisionByZero);
    }
    if let Some(gamma) = gamma {
        let curves = [&mut profile.red_trc, &mut profile.green_trc, &mut profile.blue_trc];
        for curve in curves {
            *curve = Some(ToneReprCurve::Parametric(vec![gamma]));
        }
    }
    Ok(profile)
}

/// The profile's `desc` tag, cut to a length that suits a message and without control characters.
fn get_description(profile: &ColorProfile) -> Option<String> {
    const MAX_CHARS: usize = 64;
    let text = match profile.description.as_ref()? {
        ProfileText::PlainString(text) => text,
        ProfileText::Localizable(translations) => &translations.first()?.value,
        ProfileText::Description(description) => &description.ascii_string,
    };
    let printable: String = text.chars().filter(|c| !c.is_control()).take(MAX_CHARS).collect();
    Some(printable).filter(|text| !text.is_empty())
}
