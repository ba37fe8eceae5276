//! The coding parameters of one level.

use mipwave_haar::rows::Predictor;

use super::field_reader::FieldReader;
use crate::error::MetadataError;

/// The largest quantizer step. Doubled for the diagonal subband and times 8, it still fits an i16.
pub const MAX_STEP: i16 = 2047;

const MAX_BIAS: i16 = 8191;

/// The bits of a level's flags. Version 1 of the format has only the first.
const HAS_CORRECTIONS: u8 = 1;
const HAS_MODES: u8 = 2;
const HAS_FILLS: u8 = 4;
const CORRECTS_PLANES: u8 = 8;

/// The quantizer step of each component, in sample units.
pub type QuantizerSteps = [i16; 4];

/// For each index magnitude `m`, its reconstruction level minus `m`, in sixteenths of a step.
///
/// Entry 0 is 0, and the last entry also applies to every larger magnitude.
pub type ReconstructionOffsets = [i8; 16];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LevelParams {
    pub predictor: Predictor,
    pub steps: QuantizerSteps,
    pub offsets: ReconstructionOffsets,
    pub correction: Option<CorrectionParams>,
    /// The steps of the fine block modes, or `None` if every block has the plain mode.
    pub fine_steps: Option<QuantizerSteps>,
    /// The most fills that any one strip has.
    pub max_fill_count: u16,
}

/// Corrections take a level's Haar averages to its reference mip. They apply only to the output,
/// and never to the samples that predict the next level.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CorrectionParams {
    pub steps: QuantizerSteps,
    /// Added to every sample of each plane.
    pub bias: [i16; 4],
    /// Whether each component is one plane, without the color transform.
    pub is_per_plane: bool,
}

impl LevelParams {
    pub(super) fn read(
        reader: &mut FieldReader,
        plane_count: usize,
        has_extended_flags: bool,
    ) -> Result<Self, MetadataError> {
        let bytes = reader.read_bytes("predictor", 3)?;
        let predictor = match [bytes[0], bytes[1], bytes[2]] {
            [gain, 0, cross] => Predictor::Linear { gain, cross },
            [gain, scale, slack] => Predictor::Limited { gain, scale, slack },
        };
        let steps =
            read_per_plane(plane_count, || reader.read_varint("quantizer step", 1..=MAX_STEP))?;

        let mut offsets = ReconstructionOffsets::default();
        let offset_count = reader.read_varint("reconstruction offset count", 0..=15)?;
        let stored = reader.read_bytes("reconstruction offset list", offset_count as usize)?;
        for (magnitude, &offset) in (1..).zip(stored) {
            offsets[magnitude..].fill(offset as i8);
        }

        let max_flags = if has_extended_flags { 2 * CORRECTS_PLANES - 1 } else { HAS_CORRECTIONS };
        let flags = reader.read_u8("level flags", 0..=max_flags.into())?;
        let mut correction = None;
        if flags & HAS_CORRECTIONS != 0 {
            correction = Some(CorrectionParams {
                steps: read_per_plane(plane_count, || {
                    reader.read_varint("correction step", 1..=MAX_STEP)
                })?,
                bias: read_per_plane(plane_count, || {
                    reader.read_signed_varint("bias", -MAX_BIAS..=MAX_BIAS)
                })?,
                is_per_plane: flags & CORRECTS_PLANES != 0,
            });
        }
        let fine_steps = (flags & HAS_MODES != 0)
            .then(|| read_per_plane(plane_count, || reader.read_varint("fine step", 1..=MAX_STEP)))
            .transpose()?;
        let max_fill_count = match flags & HAS_FILLS {
            0 => 0,
            _ => reader.read_varint("fill count", 1..=i16::MAX)?.cast_unsigned(),
        };
        Ok(Self { predictor, steps, offsets, correction, fine_steps, max_fill_count })
    }

    /// Whether the level needs version 2 of the format.
    #[cfg(feature = "encoder")]
    pub(super) fn has_extended_flags(&self) -> bool {
        self.to_flags() > HAS_CORRECTIONS
    }

    #[cfg(feature = "encoder")]
    fn to_flags(self) -> u8 {
        let is_per_plane = self.correction.is_some_and(|correction| correction.is_per_plane);
        u8::from(self.correction.is_some()) * HAS_CORRECTIONS
            + u8::from(self.fine_steps.is_some()) * HAS_MODES
            + u8::from(self.max_fill_count > 0) * HAS_FILLS
            + u8::from(is_per_plane) * CORRECTS_PLANES
    }

    #[cfg(feature = "encoder")]
    pub(super) fn write(&self, output: &mut Vec<u8>, plane_count: usize) {
        let put_steps = |output: &mut Vec<u8>, steps: QuantizerSteps| {
            for &step in &steps[..plane_count] {
                mipwave_container::put_varint(output, step as u32);
            }
        };
        output.extend(match self.predictor {
            Predictor::Linear { gain, cross } => [gain, 0, cross],
            Predictor::Limited { gain, scale, slack } => [gain, scale, slack],
        });
        put_steps(output, self.steps);

        // Trailing repeats of the last offset are implied.
        let last_change =
            self.offsets.array_windows().rposition(|[previous, next]| previous != next);
        let offset_count = last_change.map_or(0, |index| index + 1);
        output.push(offset_count as u8);
        output.extend(self.offsets[1..=offset_count].iter().map(|&offset| offset as u8));

        output.push(self.to_flags());
        if let Some(CorrectionParams { steps, bias, .. }) = self.correction {
            put_steps(output, steps);
            for &bias in &bias[..plane_count] {
                mipwave_coefficients::put_signed_varint(output, bias);
            }
        }
        if let Some(steps) = self.fine_steps {
            put_steps(output, steps);
        }
        if self.max_fill_count > 0 {
            mipwave_container::put_varint(output, self.max_fill_count.into());
        }
    }
}

fn read_per_plane(
    plane_count: usize,
    mut read_value: impl FnMut() -> Result<i16, MetadataError>,
) -> Result<[i16; 4], MetadataError> {
    let mut values = [0; 4];
    for value in &mut values[..plane_count] {
        *value = read_value()?;
    }
    Ok(values)
}
