//! The metadata and tags of a `.mwh` header.

use mipwave_container::{Header, Tag, TagId};

use crate::dense::FixedPointScale;
use crate::sea::Sea;
use crate::{Error, Format, Layout, MipFilter};

/// The value of the format field in a file with wavelet storage.
const WAVELET_FORMAT: u8 = 4;

pub(super) fn read_layout(header: &Header) -> Result<Layout, Error> {
    let metadata = header.metadata();
    let invalid_length = || invalid_field("length", metadata.len() as i64);
    let (&[format, filter], scale) = metadata.split_first_chunk().ok_or_else(invalid_length)?;
    if format == WAVELET_FORMAT && header.version() >= 2 {
        return Err(Error::WaveletStorage);
    }
    let format = Format::from_repr(format.into()).ok_or(invalid_field("format", format))?;
    let filter = MipFilter::from_repr(filter.into()).ok_or(invalid_field("mip filter", filter))?;
    let scale = match (format, scale) {
        (Format::Classic, []) => FixedPointScale::default(),
        (_, &[shift, exponent, a, b, c, d]) if format != Format::Classic => {
            let scale =
                FixedPointScale { center: i32::from_le_bytes([a, b, c, d]), shift, exponent };
            if let Some((field, value)) = scale.find_invalid_field() {
                return Err(invalid_field(field, value));
            }
            scale
        }
        _ => return Err(invalid_length()),
    };
    Ok(Layout::new(header.extent(), format, filter, scale))
}

pub(super) fn write_layout(layout: &Layout) -> Vec<u8> {
    let mut metadata = vec![layout.format as u8, layout.mip_filter as u8];
    if layout.format != Format::Classic {
        let scale = layout.scale;
        metadata.extend([scale.shift, scale.exponent]);
        metadata.extend(scale.center.to_le_bytes());
    }
    metadata
}

pub(super) fn read_sea(header: &Header, format: Format) -> Result<Sea, Error> {
    let Some(value) = header.tag(TagId::SEA_LEVEL) else { return Ok(Sea::default()) };
    let &[a, b, c, d, band] = value else {
        return Err(invalid_field("sea level tag length", value.len() as i64));
    };
    if format == Format::Classic {
        return Err(invalid_field("format for a sea level", format as u8));
    }
    if band == 0 {
        return Err(invalid_field("sea band", band));
    }
    let level_bits = u32::from_le_bytes([a, b, c, d]);
    Sea::new(f32::from_bits(level_bits), band)
        .filter(|sea| sea.level().to_bits() == level_bits)
        .ok_or(invalid_field("sea level bit pattern", level_bits))
}

pub(super) fn write_sea(sea: Sea) -> Option<Tag> {
    let [a, b, c, d] = sea.level().to_le_bytes();
    sea.is_present()
        .then(|| Tag { id: TagId::SEA_LEVEL, value: vec![a, b, c, d, sea.band() as u8] })
}

fn invalid_field(field: &'static str, value: impl Into<i64>) -> Error {
    Error::InvalidMetadata { field, value: value.into() }
}
