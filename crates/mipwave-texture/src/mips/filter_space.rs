//! The space in which each kind of texture is averaged.

use super::area_filter::FloatTexel;
use super::normal_layout::{NormalLayout, UNIT_LENGTH, rebuild_z, to_signed};
use super::srgb::{SRGB_TABLES, SrgbTables};
use crate::description::{Description, Kind};
use crate::texel::Rgba;

/// The weight of a texel whose alpha is 0. It is too small to tint visible texels, but lets a
/// fully transparent region keep its color.
const TRANSPARENT_WEIGHT: f32 = 1e-8;

/// In every space, alpha is the last channel and lies in 0..=1.
#[derive(Clone, Copy)]
pub enum FilterSpace {
    /// Linear light.
    Linear(&'static SrgbTables),
    /// Linear light times alpha.
    Premultiplied(&'static SrgbTables),
    /// The 8-bit values as stored.
    Stored,
    /// Vectors, whose average is renormalized.
    NormalXyz,
    /// Like `NormalXyz`, with Z rebuilt from X and Y.
    NormalXy,
}

impl FilterSpace {
    pub fn new(description: &Description, normal_layout: Option<NormalLayout>) -> Self {
        match (description.kind, normal_layout) {
            (Kind::Color, _) if description.alpha_is_transparency() => {
                Self::Premultiplied(&SRGB_TABLES)
            }
            (Kind::Color, _) => Self::Linear(&SRGB_TABLES),
            (_, Some(layout)) if layout.stores_z() => Self::NormalXyz,
            (_, Some(NormalLayout::ConstantBlue)) => Self::NormalXy,
            _ => Self::Stored,
        }
    }

    #[inline(always)]
    pub fn to_float(self, [r, g, b, a]: Rgba) -> FloatTexel {
        let alpha = f32::from(a) * (1.0 / 255.0);
        match self {
            Self::Linear(srgb) => [srgb.to_linear(r), srgb.to_linear(g), srgb.to_linear(b), alpha],
            Self::Premultiplied(srgb) => {
                [srgb.to_linear(r), srgb.to_linear(g), srgb.to_linear(b), 1.0]
                    .map(|value| value * (alpha + TRANSPARENT_WEIGHT))
            }
            Self::Stored => [r.into(), g.into(), b.into(), alpha],
            Self::NormalXyz => [to_signed(r), to_signed(g), to_signed(b), alpha],
            Self::NormalXy => [to_signed(r), to_signed(g), rebuild_z(r, g), alpha],
        }
    }

    #[inline(always)]
    pub fn to_rgba(self, [x, y, z, alpha]: FloatTexel) -> Rgba {
        let [r, g, b] = match self {
            Self::Linear(srgb) => [srgb.to_srgb(x), srgb.to_srgb(y), srgb.to_srgb(z)],
            Self::Premultiplied(srgb) => {
                [srgb.to_srgb(x / alpha), srgb.to_srgb(y / alpha), srgb.to_srgb(z / alpha)]
            }
            Self::Stored => [round_to_u8(x), round_to_u8(y), round_to_u8(z)],
            Self::NormalXyz | Self::NormalXy => encode_normal([x, y, z]),
        };
        [r, g, b, round_to_u8(alpha * 255.0)]
    }
}

/// Normalizes a vector and maps it to 8 bits. One too short to have a direction becomes +Z, or -Z
/// if its Z is negative.
#[inline]
fn encode_normal([x, y, z]: [f32; 3]) -> [u8; 3] {
    let length = (x * x + y * y + z * z).sqrt();
    if length < 1.0 {
        [128, 128, if z < 0.0 { 0 } else { 255 }]
    } else {
        [x, y, z].map(|component| round_to_u8(component * (UNIT_LENGTH / length) + UNIT_LENGTH))
    }
}

#[inline]
pub fn round_to_u8(value: f32) -> u8 {
    (value + 0.5) as u8
}
