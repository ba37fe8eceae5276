//! Encoding a texture.

use std::mem::MaybeUninit;

use mipwave::texture::{
    self, Alpha, Channels, Cutoff, Description, Image, Quality, Settings, Threshold,
};
use mipwave::{Extent, FileKind, Limits};

use crate::arguments::{bad_argument, check_capacity, parse_enum, required, slice};
use crate::status::{Result, guard};
use crate::{Buffer, Kind, Size, Status};

/// How much a texture may lose.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// What `quality` says.
    Quality = 0,
    /// The smallest file whose mip 0 has a PSNR of `target` decibels.
    Psnr = 1,
    /// The best file within `target` bits for each texel of mip 0, mips included.
    BitsPerTexel = 2,
    /// Mip 0 is exact.
    Lossless = 3,
    /// No channel of any texel of mip 0 is off by more than `target`, a whole number up to 255.
    MaxError = 4,
    /// For a signed distance field: an error of at most 1, and none beside the outline at 50%.
    DistanceField = 5,
}

/// How long an encoder searches.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// For encoding while a game runs.
    Fast = 0,
    /// The default.
    Normal = 1,
    /// The smallest files. A texture gives up some decoding speed for that.
    Best = 2,
}

/// Which of the details that would otherwise be kept are zeroed. The lightest go first.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DropRule {
    /// None of them.
    Nothing = 0,
    /// `drop_amount` of them.
    Count = 1,
    /// `drop_amount` per cent of them.
    Percent = 2,
    /// Those whose weight is under `drop_amount`: their size in 8-bit codes, scaled by their level.
    UnderWeight = 3,
}

/// How to encode a texture. Start from mipwave_texture_settings().
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct TextureSettings {
    /// A MipwaveKind.
    pub kind: u32,
    /// A MipwaveGoal.
    pub goal: u32,
    /// From 1, the smallest, to 100, for MIPWAVE_GOAL_QUALITY.
    pub quality: u32,
    /// For MIPWAVE_GOAL_PSNR, MIPWAVE_GOAL_BITS_PER_TEXEL and MIPWAVE_GOAL_MAX_ERROR.
    pub target: f32,
    /// A MipwaveEffort.
    pub effort: u32,
    /// The most learned values that a mip is coded with, from 3 to 255. 0 for no limit.
    pub palette: u32,
    /// A MipwaveDropRule. The goals from MIPWAVE_GOAL_LOSSLESS on take neither this nor a palette.
    pub drop_rule: u32,
    /// A count, a percentage or a weight, as `drop_rule` says.
    pub drop_amount: f64,
    /// For a cutout, the alpha test's threshold, up to 1: each mip keeps its coverage. 0 for none.
    pub alpha_cutoff: f32,
    /// Whether a color texture's alpha is one more channel, and not transparency.
    pub alpha_is_data: bool,
    /// Whether the texture tiles, so that opposite edges are neighbors.
    pub wrap: bool,
}

/// The default settings, which suit a color texture.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_texture_settings() -> TextureSettings {
    TextureSettings {
        kind: Kind::Color as u32,
        goal: Goal::Quality as u32,
        quality: Quality::DEFAULT.get().into(),
        target: 0.0,
        effort: Effort::Normal as u32,
        palette: 0,
        drop_rule: DropRule::Nothing as u32,
        drop_amount: 0.0,
        alpha_cutoff: 0.0,
        alpha_is_data: false,
        wrap: false,
    }
}

/// Builds the mips of an image, and encodes them as a .mwt file.
///
/// `texels` holds tightly packed rows with `channels` bytes a texel: 1 for gray, 2 for gray and
/// alpha, 3 for RGB or 4 for RGBA.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_texture_encode(
    texels: *const u8,
    texels_size: usize,
    size: Size,
    channels: u32,
    settings: Option<&TextureSettings>,
    file: Option<&mut MaybeUninit<Buffer>>,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let texels = unsafe { slice("texels", texels, texels_size) }?;
        let (settings, file) = (required("settings", settings)?.parse()?, required("file", file)?);
        let layout = u8::try_from(channels).ok().and_then(Channels::from_count);
        let layout = layout.ok_or_else(|| {
            bad_argument(format_args!("channels must be from 1 to 4, not {channels}"))
        })?;
        let extent = Extent::new(size.width, size.height);
        Limits::FORMAT.check(FileKind::Texture, extent)?;
        let len = check_capacity("texels", texels.len(), extent.area() * u64::from(channels))?;
        let image = Image::new(extent, layout, &texels[..len]).map_err(texture::Error::from)?;
        file.write(texture::encode(&image, &settings)?.bytes.into());
        Ok(())
    })
}

impl TextureSettings {
    fn parse(&self) -> Result<Settings> {
        use texture::{Effort::*, Kind};
        let description = Description {
            kind: parse_enum("MipwaveKind", self.kind, &[Kind::Color, Kind::Data, Kind::Normal])?,
            alpha: if self.alpha_is_data { Alpha::Data } else { Alpha::Transparency },
            cutoff: (self.alpha_cutoff != 0.0)
                .then(|| Cutoff::new(self.alpha_cutoff))
                .transpose()?,
            wrap: self.wrap,
            samples_rgb: false,
        };
        let effort = parse_enum("MipwaveEffort", self.effort, &[Fast, Normal, Best])?;
        let palette = u8::try_from(self.palette).map_err(|_| {
            bad_argument(format_args!(
                "the palette's size must be from 3 to 255, not {}",
                self.palette
            ))
        })?;
        let (goal, threshold) = (self.goal()?, self.threshold()?);
        Ok(Settings {
            description,
            goal,
            effort,
            palette: (palette > 0).then_some(palette),
            threshold,
        })
    }

    fn threshold(&self) -> Result<Option<Threshold>> {
        use DropRule::*;
        let (rules, amount) = ([Nothing, Count, Percent, UnderWeight], self.drop_amount);
        Ok(match parse_enum("MipwaveDropRule", self.drop_rule, &rules)? {
            Nothing => None,
            Count if amount as u64 as f64 == amount => Some(Threshold::Count(amount as u64)),
            Count => return Err(bad_argument(format_args!("{amount} is not a count of details"))),
            Percent => Some(Threshold::Percent(amount as f32)),
            UnderWeight => Some(Threshold::Weight(amount as f32)),
        })
    }

    fn goal(&self) -> Result<texture::Goal> {
        let goals = [
            Goal::Quality,
            Goal::Psnr,
            Goal::BitsPerTexel,
            Goal::Lossless,
            Goal::MaxError,
            Goal::DistanceField,
        ];
        Ok(match parse_enum("MipwaveGoal", self.goal, &goals)? {
            Goal::Quality => {
                let too_high = |_| {
                    bad_argument(format_args!(
                        "quality must be from 1 to 100, not {}",
                        self.quality
                    ))
                };
                texture::Goal::Quality(Quality::new(self.quality.try_into().map_err(too_high)?)?)
            }
            Goal::Psnr => texture::Goal::Psnr(self.target),
            Goal::BitsPerTexel => texture::Goal::BitsPerTexel(self.target),
            Goal::Lossless => texture::Goal::Lossless,
            Goal::MaxError if f32::from(self.target as u8) == self.target => {
                texture::Goal::MaxError(self.target as u8)
            }
            Goal::MaxError => {
                return Err(bad_argument(format_args!(
                    "the maximum error must be a whole number from 0 to 255, not {}",
                    self.target
                )));
            }
            Goal::DistanceField => texture::Goal::DistanceField,
        })
    }
}
