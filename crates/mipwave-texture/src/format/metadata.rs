//! The texture's metadata in the container's header.

use mipwave_container::{Header, TagId};
use mipwave_types::{Channels, MipLevel};

use super::field_reader::FieldReader;
use super::grid::SUBBAND_COUNT;
use super::level_params::LevelParams;
use super::strips::StripLayout;
use crate::description::{Alpha, Cutoff, Description, Kind};
use crate::error::MetadataError;

/// The fractional bits of a sample in a lossy file.
pub const LOSSY_FRACTION_BITS: u32 = 4;

/// In the order of their values in the file.
const KINDS: [Kind; 3] = [Kind::Color, Kind::Data, Kind::Normal];

/// The bits of the flags byte.
const WRAP: u8 = 1;
const ALPHA_IS_DATA: u8 = 2;
const LOSSLESS: u8 = 4;

/// The inverse color transform as `[component][plane]`, negated, in 128ths.
///
/// It is negated because Q15 can represent -1 but not 1, and lossless coding needs exactly 1.
pub type ColorWeights = [[i8; 4]; 4];

#[derive(Clone, Debug, PartialEq)]
pub struct Metadata {
    /// The channels of the source image.
    pub channels: Channels,
    /// The channels that are coded: gray stored as RGB has one, and opaque alpha is omitted.
    pub planes: Channels,
    pub description: Description,
    pub is_lossless: bool,
    /// The bound on the error of mip 0, in a lossy file that has one.
    pub max_error: Option<u8>,
    pub color_weights: ColorWeights,
    /// From mip 0, without the 1x1 level, which is stored raw.
    pub levels: Vec<LevelParams>,
    /// The estimated error of mip 0 in 8-bit values, which `Texture::parse` derives. It is not stored.
    pub rms_error: f32,
}

impl Metadata {
    /// The fractional bits of a sample, whose integer part is an 8-bit value.
    pub fn fraction_bits(&self) -> u32 {
        if self.is_lossless { 0 } else { LOSSY_FRACTION_BITS }
    }

    /// The step of each subband for a component's `step`. The diagonal has twice the gain.
    pub fn subband_steps(&self, step: i16) -> [i16; SUBBAND_COUNT] {
        [step, step, if self.is_lossless { step } else { 2 * step }]
    }

    pub fn parse(header: &Header) -> Result<Self, MetadataError> {
        check_index(header)?;
        let mut reader = FieldReader::new(header.metadata());
        let channels = read_channels(&mut reader, "channel count")?;
        let planes = read_channels(&mut reader, "plane count")?;
        if planes.has_color() && !channels.has_color()
            || planes.has_alpha() && !channels.has_alpha()
        {
            return Err(MetadataError::ExcessPlanes { planes, channels });
        }
        let kind = reader.read_u8("kind", 0..=KINDS.len() as i16 - 1)?;
        let flags = reader.read_u8("flags", 0..=(WRAP | ALPHA_IS_DATA | LOSSLESS).into())?;
        let cutoff = reader.read_u8("cutoff", 0..=255)?;
        let description = Description {
            kind: KINDS[usize::from(kind)],
            alpha: if flags & ALPHA_IS_DATA == 0 { Alpha::Transparency } else { Alpha::Data },
            cutoff: (cutoff > 0).then_some(Cutoff(cutoff)),
            wrap: flags & WRAP != 0,
            samples_rgb: header.tag(TagId::SAMPLES_RGB).is_some(),
        };

        let plane_count = planes.count();
        let mut color_weights = ColorWeights::default();
        for weights in &mut color_weights[..plane_count] {
            let bytes = reader.read_bytes("color transform", plane_count)?;
            weights[..plane_count].copy_from_slice(bytemuck::cast_slice(bytes));
        }
        let has_extended_flags = header.tag(TagId::LEVEL_FLAGS).is_some();
        let mut levels = Vec::with_capacity(header.level_count().into());
        for level in (0..header.coarsest().0).map(MipLevel) {
            reader.level = Some(level);
            levels.push(LevelParams::read(&mut reader, plane_count, has_extended_flags)?);
        }
        reader.finish()?;
        let is_lossless = flags & LOSSLESS != 0;
        let max_error = header.tag(TagId::MAX_ERROR).and_then(|value| value.first().copied());
        Ok(Self {
            channels,
            planes,
            description,
            is_lossless,
            max_error,
            color_weights,
            levels,
            rms_error: 0.0,
        })
    }

    /// The settings that version 1 of the format has no field for.
    #[cfg(feature = "encoder")]
    pub fn to_tags(&self) -> Vec<mipwave_container::Tag> {
        let has_extended_flags = self.levels.iter().any(LevelParams::has_extended_flags);
        let tags = [
            (TagId::SAMPLES_RGB, self.description.samples_rgb.then(Vec::new)),
            (TagId::MAX_ERROR, self.max_error.map(|max_error| vec![max_error])),
            (TagId::LEVEL_FLAGS, has_extended_flags.then(Vec::new)),
        ];
        let create_tag =
            |(id, value): (_, Option<_>)| Some(mipwave_container::Tag { id, value: value? });
        tags.into_iter().filter_map(create_tag).collect()
    }

    #[cfg(feature = "encoder")]
    pub fn to_bytes(&self) -> Vec<u8> {
        let Description { kind, alpha, cutoff, wrap, .. } = self.description;
        let flags = u8::from(wrap) * WRAP
            + u8::from(alpha == Alpha::Data) * ALPHA_IS_DATA
            + u8::from(self.is_lossless) * LOSSLESS;
        let cutoff = cutoff.map_or(0, Cutoff::to_u8);
        let plane_count = self.planes.count();
        let mut output = vec![self.channels as u8, plane_count as u8, kind as u8, flags, cutoff];
        for weights in &self.color_weights[..plane_count] {
            output.extend_from_slice(bytemuck::cast_slice(&weights[..plane_count]));
        }
        self.levels.iter().for_each(|level| level.write(&mut output, plane_count));
        output
    }
}

fn read_channels(reader: &mut FieldReader, field: &'static str) -> Result<Channels, MetadataError> {
    let count = reader.read_u8(field, 1..=4)?;
    Ok(Channels::from_count(count).expect("the count is in 1..=4"))
}

/// Checks that the index has every level down to 1x1, and a chunk for each strip.
fn check_index(header: &Header) -> Result<(), MetadataError> {
    let extent = header.extent();
    if header.level_count() != extent.mip_count() {
        return Err(MetadataError::WrongLevelCount { extent, found: header.level_count() });
    }
    for level in extent.mip_levels() {
        let expected = StripLayout::new(extent.mip(level)).strip_count();
        let found = header.chunks(level).map_or(0, <[_]>::len);
        if found != expected {
            return Err(MetadataError::WrongStripCount { level, expected, found });
        }
    }
    Ok(())
}
