//! An image as its file stores it: the output of each format's decoder.

use mipwave_container::{FileKind, Limits};
use mipwave_types::{Channels, Extent};

use crate::Error;
use crate::color::ColorSpace;
use crate::orientation::Orientation;

/// Tightly packed rows with straight alpha.
pub(crate) enum Samples {
    U8(Vec<u8>),
    U16(Vec<u16>),
}

pub(crate) struct Raster {
    pub extent: Extent,
    pub channels: Channels,
    pub samples: Samples,
    pub orientation: Orientation,
    pub color_space: ColorSpace,
}

impl Raster {
    /// Rotates and flips the samples so that they are upright.
    pub fn apply_orientation(&mut self) -> Result<(), Error> {
        let orientation = std::mem::take(&mut self.orientation);
        self.extent = match &mut self.samples {
            Samples::U8(samples) => orientation.apply(self.extent, samples)?,
            Samples::U16(samples) => orientation.apply(self.extent, samples)?,
        };
        Ok(())
    }
}

/// The limits for one kind of mipwave file. Decoders check them before they allocate.
#[derive(Clone, Copy)]
pub(crate) struct ExtentLimit {
    pub kind: FileKind,
    pub limits: Limits,
}

impl ExtentLimit {
    pub fn check(self, extent: Extent) -> Result<(), Error> {
        Ok(self.limits.check(self.kind, extent)?)
    }
}

pub(crate) fn to_channels(count: u8) -> Result<Channels, Error> {
    Channels::from_count(count).ok_or(Error::InvalidChannelCount(count))
}
