//! The container's metadata field in a file with wavelet storage.

use mipwave_container::Reader;

use crate::{Error, Quantizer};

/// The first byte of the metadata. Block storage has 0 to 3 there.
pub(crate) const WAVELET_FORMAT: u8 = 4;

/// Where a map lies in world space: x grows with the column, z with the row, and y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The x and z of sample (0, 0), in meters.
    pub origin: [f64; 2],
    /// The meters from one column to the next, and from one row to the next.
    pub spacing: [f64; 2],
}

impl Placement {
    /// Whether `origin` is finite and `spacing` is from 10⁻⁶ to 10⁹.
    pub fn is_valid(&self) -> bool {
        self.origin.iter().all(|origin| origin.is_finite())
            && self.spacing.iter().all(|spacing| (1e-6..=1e9).contains(spacing))
    }

    /// Converts a world-space x and z to a position in samples of mip 0.
    #[inline]
    pub fn to_samples(&self, position: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (position[axis] - self.origin[axis]) / self.spacing[axis])
    }

    /// Converts a position in samples of mip 0 to a world-space x and z.
    #[inline]
    pub fn to_world(&self, position: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + position[axis] * self.spacing[axis])
    }
}

impl Default for Placement {
    /// Samples one meter apart, from the origin.
    fn default() -> Self {
        Self { origin: [0.0; 2], spacing: [1.0; 2] }
    }
}

/// The parameters that all tiles of a file share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metadata {
    /// The bits a sample of the GPU blocks that a loader makes: 8, 4 or 2.
    pub block_bits: u8,
    /// The mapping from codes to heights.
    pub quantizer: Quantizer,
    /// No decoded sample differs from its source by more than this. It is 0 in a lossless file.
    pub max_error: f32,
    /// The height that decodes exactly.
    pub sea_level: Option<f32>,
    /// The map's position and sample spacing.
    pub placement: Placement,
}

impl Metadata {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let mut reader = Reader::new(bytes);
        if reader.read_u8() != Some(WAVELET_FORMAT) {
            return Err(Error::NotWavelet);
        }
        let metadata = Self::read_fields(&mut reader).filter(|_| reader.remaining().is_empty());
        let metadata = metadata.ok_or(Error::InvalidMetadata { field: "length" })?;
        let checks = [
            ("block rate", matches!(metadata.block_bits, 8 | 4 | 2)),
            ("quantizer", metadata.quantizer.is_valid()),
            ("error bound", metadata.max_error.is_finite() && metadata.max_error >= 0.0),
            ("sea level", metadata.sea_level.is_none_or(f32::is_finite)),
            ("placement", metadata.placement.is_valid()),
        ];
        match checks.into_iter().find(|(_, is_valid)| !is_valid) {
            Some((field, _)) => Err(Error::InvalidMetadata { field }),
            None => Ok(metadata),
        }
    }

    fn read_fields(reader: &mut Reader<'_>) -> Option<Self> {
        let [block_bits, tolerance, dead_zone] = reader.read_array()?;
        let mut read_f32 = || reader.read_array().map(f32::from_le_bytes);
        let quantizer = Quantizer { scale: read_f32()?, offset: read_f32()?, tolerance, dead_zone };
        let max_error = read_f32()?;
        let sea_level = Some(read_f32()?).filter(|level| !level.is_nan());
        let mut read_f64 = || reader.read_array().map(f64::from_le_bytes);
        let origin = [read_f64()?, read_f64()?];
        let placement = Placement { origin, spacing: [read_f64()?, read_f64()?] };
        Some(Self { block_bits, quantizer, max_error, sea_level, placement })
    }

    #[cfg(feature = "encoder")]
    pub(crate) fn to_bytes(self) -> Vec<u8> {
        let Quantizer { scale, offset, tolerance, dead_zone } = self.quantizer;
        let Placement { origin, spacing } = self.placement;
        let sea_level = self.sea_level.unwrap_or(crate::holes::HOLE);
        let mut bytes = vec![WAVELET_FORMAT, self.block_bits, tolerance, dead_zone];
        bytes.extend([scale, offset, self.max_error, sea_level].map(f32::to_le_bytes).concat());
        bytes.extend(origin.into_iter().chain(spacing).flat_map(f64::to_le_bytes));
        bytes
    }
}
