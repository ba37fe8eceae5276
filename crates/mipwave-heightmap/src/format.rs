//! The GPU block formats and the mip filters.

use strum::{Display, EnumString, FromRepr, IntoStaticStr, VariantNames};

use crate::Extent;

/// A 128-bit block, as four little-endian words.
pub(crate) type Block = [u8; 16];

/// The sample count of the largest block, 8x8.
pub(crate) const MAX_BLOCK_SAMPLES: usize = 64;

/// The NaN that a hole decodes to. Rust does not guarantee the bits of `f32::NAN`.
pub(crate) const HOLE: f32 = f32::from_bits(0x7fc0_0000);

/// How a 128-bit block encodes heights, in memory and on the GPU.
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
    FromRepr,
    IntoStaticStr,
    VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    /// 4x4 samples as a minimum, a maximum and sixteen 4-bit indices. It has no holes.
    Classic = 0,
    /// 4x4 samples as polynomial coefficients: 8 bits a sample.
    #[default]
    Dense8 = 1,
    /// 8x4 samples: 4 bits a sample.
    Dense4 = 2,
    /// 8x8 samples: 2 bits a sample.
    Dense2 = 3,
}

impl Format {
    /// Every format, in the order of their codes in a file.
    pub const ALL: [Self; 4] = [Self::Classic, Self::Dense8, Self::Dense4, Self::Dense2];

    /// The lowercase name, as reports print it.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The size of one block, in samples.
    pub const fn block_extent(self) -> Extent {
        match self {
            Self::Classic | Self::Dense8 => Extent::new(4, 4),
            Self::Dense4 => Extent::new(8, 4),
            Self::Dense2 => Extent::new(8, 8),
        }
    }

    /// The bit rate: 8, 4 or 2.
    pub const fn bits_per_sample(self) -> u32 {
        128 / self.block_extent().area() as u32
    }

    /// The dense format with a rate of `bits` a sample, if that is 8, 4 or 2.
    pub fn from_dense_bits(bits: u32) -> Option<Self> {
        let mut dense = [Self::Dense8, Self::Dense4, Self::Dense2].into_iter();
        dense.find(|format| format.bits_per_sample() == bits)
    }

    /// The mip filter that applies when the options specify none.
    pub const fn default_mip_filter(self) -> MipFilter {
        match self {
            Self::Classic => MipFilter::Max,
            _ => MipFilter::Point,
        }
    }
}

/// How a mip's sample is computed from 2x2 samples of the next larger mip.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    FromRepr,
    IntoStaticStr,
    VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum MipFilter {
    /// No mips.
    None = 0,
    /// The first sample, so that mips encode the source's own vertices. Best for drawing.
    Point = 1,
    /// Never below the source or the decoded mip 0. Safe for culling.
    Max = 2,
    /// Never above the source or the decoded mip 0. Safe for culling.
    Min = 3,
    /// The average.
    Mean = 4,
}

impl MipFilter {
    /// Every filter, in the order of their codes in a file.
    pub const ALL: [Self; 5] = [Self::None, Self::Point, Self::Max, Self::Min, Self::Mean];

    /// The lowercase name, as reports print it and the command line accepts it.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the mips are conservative bounds of mip 0.
    #[cfg(feature = "encoder")]
    pub(crate) fn is_conservative(self) -> bool {
        matches!(self, Self::Max | Self::Min)
    }
}
