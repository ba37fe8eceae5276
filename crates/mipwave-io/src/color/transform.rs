//! The transform from a [`ColorSpace`] to sRGB, in 16 bits whatever the source's depth.

use std::fmt;
use std::sync::Arc;

use mipwave_types::Channels;
use moxcms::{
    CmsError, ColorProfile, DataColorSpace, Layout, RenderingIntent, TransferCharacteristics,
    Transform16BitExecutor, TransformOptions,
};

use super::space::ColorSpace;
use crate::Error;
use crate::sample::{Sample, round_to_u8};

/// A profile that moves no 8-bit value further than this is sRGB. The sRGB profiles in circulation
/// differ by this much, because they round their matrices and tabulate their curves differently.
const EQUIVALENCE_TOLERANCE: u8 = 2;
const BATCH_TEXELS: usize = 4096;

/// What [`DecodedImage::convert_to_srgb`](crate::DecodedImage::convert_to_srgb) did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SrgbConversion {
    /// The image was sRGB already, or had a profile that is equivalent.
    Unchanged,
    /// The colors were converted. Those outside sRGB's gamut were clipped.
    Converted {
        /// The name of the file's color space.
        source: String,
    },
    /// The declaration is invalid or does not fit the image, so the texels are taken as sRGB.
    Ignored {
        /// Why it cannot be used.
        reason: String,
    },
}

impl fmt::Display for SrgbConversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unchanged => f.write_str("already sRGB"),
            Self::Converted { source } => write!(f, "converted from {source} to sRGB"),
            Self::Ignored { reason } => write!(f, "ignored its color profile: {reason}"),
        }
    }
}

/// What converting from a color space involves.
pub(crate) struct Resolution {
    pub report: SrgbConversion,
    /// `None` unless the report is [`SrgbConversion::Converted`].
    pub transform: Option<SrgbTransform>,
}

/// Decides how an image with `channels` gets from `space` to sRGB.
pub(crate) fn resolve(space: &ColorSpace, channels: Channels) -> Result<Resolution, Error> {
    let skip = |report| Ok(Resolution { report, transform: None });
    let ignore = |reason| skip(SrgbConversion::Ignored { reason });
    match *space {
        ColorSpace::Srgb => return skip(SrgbConversion::Unchanged),
        ColorSpace::Cicp { transfer, .. } => check_is_sdr(transfer.try_into().ok())?,
        _ => {}
    }
    let (profile, source) = match space.to_profile() {
        Ok(profile) => profile,
        Err(error) => return ignore(error.to_string()),
    };
    check_is_sdr(profile.cicp.map(|cicp| cicp.transfer_characteristics))?;
    let layout = match profile.color_space {
        DataColorSpace::Rgb => Layout::Rgb,
        DataColorSpace::Gray if !channels.has_color() => Layout::Gray,
        other => {
            return ignore(format!("it is for {other:?} data, and the texels are {channels:?}"));
        }
    };
    let full_range = !matches!(space, ColorSpace::Cicp { full_range: false, .. });
    match SrgbTransform::new(&profile, layout, full_range) {
        Ok(transform) if transform.is_identity()? => skip(SrgbConversion::Unchanged),
        Ok(transform) => Ok(Resolution {
            report: SrgbConversion::Converted { source },
            transform: Some(transform),
        }),
        Err(error) => ignore(error.to_string()),
    }
}

fn check_is_sdr(transfer: Option<TransferCharacteristics>) -> Result<(), Error> {
    match transfer {
        Some(TransferCharacteristics::Smpte2084) => Err(Error::HdrTransfer { transfer: "PQ" }),
        Some(TransferCharacteristics::Hlg) => Err(Error::HdrTransfer { transfer: "HLG" }),
        _ => Ok(()),
    }
}

impl ColorSpace {
    /// Whether this is sRGB, or a profile that changes no 8-bit value by more than 2.
    pub fn is_srgb(&self) -> bool {
        resolve(self, Channels::Gray).is_ok_and(|found| found.report == SrgbConversion::Unchanged)
    }
}

pub(crate) struct SrgbTransform {
    executor: Arc<Transform16BitExecutor>,
    /// The layout of the executor's input: gray or RGB. Its output is RGB.
    layout: Layout,
    full_range: bool,
}

impl SrgbTransform {
    fn new(profile: &ColorProfile, layout: Layout, full_range: bool) -> Result<Self, CmsError> {
        let options = TransformOptions {
            rendering_intent: RenderingIntent::RelativeColorimetric,
            prefer_fixed_point: false,
            ..TransformOptions::default()
        };
        let srgb = ColorProfile::new_srgb();
        let executor = profile.create_transform_16bit(layout, &srgb, Layout::Rgb, options)?;
        Ok(Self { executor, layout, full_range })
    }

    /// Whether a grid of colors passes unchanged, within [`EQUIVALENCE_TOLERANCE`].
    fn is_identity(&self) -> Result<bool, Error> {
        let mut colors: Vec<_> = (0..=u8::MAX).map(|gray| [gray; 3]).collect();
        if self.layout == Layout::Rgb {
            let levels = || (0..=u8::MAX).step_by(51);
            for r in levels() {
                colors.extend(levels().flat_map(|g| levels().map(move |b| [r, g, b])));
            }
        }
        let colors = colors.as_flattened();
        let mut converted = colors.to_vec();
        self.apply(colors, Channels::Rgb, &mut converted)?;
        Ok(colors.iter().zip(converted).all(|(a, b)| a.abs_diff(b) <= EQUIVALENCE_TOLERANCE))
    }

    /// Writes the colors of `source` to `target`, whose alpha is left as it is.
    pub fn apply<T: Sample>(
        &self,
        source: &[T],
        channels: Channels,
        target: &mut [u8],
    ) -> Result<(), Error> {
        let stride = channels.count();
        // Gray is repeated as the input's R, G and B, and is taken from the output's G.
        let (input_indices, output_range) =
            if channels.has_color() { ([0, 1, 2], 0..3) } else { ([0; 3], 1..2) };
        let input_indices = &input_indices[..self.layout.channels()];
        let mut input = Vec::new();
        let mut output = Vec::new();
        let batch_len = BATCH_TEXELS * stride;
        for (source, target) in source.chunks(batch_len).zip(target.chunks_mut(batch_len)) {
            input.clear();
            for texel in source.chunks_exact(stride) {
                input.extend(input_indices.iter().map(|&index| self.to_full_range(texel[index])));
            }
            output.resize(source.len() / stride, [0; 3]);
            self.executor
                .transform(&input, output.as_flattened_mut())
                .map_err(|error| Error::invalid_data("ICC", error))?;
            for (texel, rgb) in target.chunks_exact_mut(stride).zip(&output) {
                for (value, &converted) in texel.iter_mut().zip(&rgb[output_range.clone()]) {
                    *value = round_to_u8(converted);
                }
            }
        }
        Ok(())
    }

    /// Scales `sample` so that black is 0 and white is 65535.
    fn to_full_range<T: Sample>(&self, sample: T) -> u16 {
        let value: u32 = sample.into();
        if self.full_range {
            return (value * (65535 / T::MAX)) as u16;
        }
        // H.273 scales the 8-bit levels 16 and 235 by a power of two.
        let scale = (T::MAX + 1) / 256;
        (value.saturating_sub(16 * scale) * 65535 / (219 * scale)).min(65535) as u16
    }
}
