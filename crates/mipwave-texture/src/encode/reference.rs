//! The reference mips that the encoder approximates, and the constraints on the decoded ones.

use mipwave_types::{Channels, Extent, Image, MipLevel};

use crate::description::Description;
use crate::mips::NormalLayout;
use crate::texel::{ALPHA, Rgba};

/// How the encoder keeps the sign of a normal's Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZSignMode {
    /// Blue is not a Z.
    Ignore,
    /// Report a wrong sign. Tangent-space maps rarely have one, and enforcing costs bytes.
    Verify,
    /// Correct every wrong sign.
    Enforce,
}

pub struct ReferenceChain<'a> {
    pub extent: Extent,
    pub channels: Channels,
    /// The channels that need coding.
    pub planes: Channels,
    /// Whether alphas of 0 and 255 must decode exactly, and others on their side of the cutoff.
    pub constrains_alpha: bool,
    pub z_sign_mode: ZSignMode,
    /// From mip 0.
    pub mips: Vec<&'a [Rgba]>,
}

impl<'a> ReferenceChain<'a> {
    pub fn new(
        base: &Image,
        mips: Vec<&'a [Rgba]>,
        description: &Description,
        normal_layout: Option<NormalLayout>,
    ) -> Self {
        let channels = base.channels();
        let any_texel =
            |predicate: fn(&Rgba) -> bool| mips.iter().any(|mip| mip.iter().any(predicate));
        let has_color = channels.has_color() && any_texel(|&[r, g, b, _]| r != g || g != b);
        let has_alpha = channels.has_alpha() && any_texel(|texel| texel[ALPHA] < u8::MAX);
        let planes = match (has_color, has_alpha) {
            (false, false) => Channels::Gray,
            (false, true) => Channels::GrayAlpha,
            (true, false) => Channels::Rgb,
            (true, true) => Channels::Rgba,
        };
        let z_sign_mode = match normal_layout {
            Some(NormalLayout::TangentSpace) => ZSignMode::Verify,
            Some(NormalLayout::ObjectSpace) => ZSignMode::Enforce,
            _ => ZSignMode::Ignore,
        };
        let constrains_alpha = has_alpha && description.alpha_is_coverage();
        Self { extent: base.extent(), channels, planes, constrains_alpha, z_sign_mode, mips }
    }

    /// Whether `plane` is a constrained alpha. Alpha's component has the same index as its plane.
    pub fn is_constrained_alpha(&self, plane: usize) -> bool {
        self.constrains_alpha && plane == self.color_plane_count()
    }

    /// The number of planes before alpha.
    pub fn color_plane_count(&self) -> usize {
        self.planes.count() - usize::from(self.planes.has_alpha())
    }

    pub fn row(&self, level: MipLevel, y: usize) -> &'a [Rgba] {
        let width = self.extent.mip(level).width as usize;
        &self.mips[level.index()][y * width..][..width]
    }

    /// The 8-bit values of `plane` in row `y`.
    #[inline(always)]
    pub fn line(&self, level: MipLevel, y: usize, plane: usize) -> impl Iterator<Item = i16> + 'a {
        // Shifting whole texels vectorizes, and indexing their bytes does not.
        let shift = 8 * self.planes.rgba_indices()[plane];
        self.row(level, y)
            .iter()
            .map(move |&texel| (u32::from_le_bytes(texel) >> shift & 255) as i16)
    }
}
