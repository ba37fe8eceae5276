//! TGA, whose attribute bits are alpha unless the file's extension area says otherwise.

use std::io::{self, SeekFrom};

use image::ImageFormat;
use mipwave_types::Channels;

use super::generic;
use super::raster::{ExtentLimit, Raster, Samples};
use crate::Error;
use crate::memory::allocate_zeroed;
use crate::patched::Patched;
use crate::sample::unpremultiply;
use crate::source::Source;

const HEADER_LEN: usize = 18;
const IMAGE_TYPE_OFFSET: usize = 2;
const COLOR_MAP_DEPTH_OFFSET: usize = 7;
const DEPTH_OFFSET: usize = 16;
const DESCRIPTOR_OFFSET: usize = 17;
/// The part of the descriptor that counts a texel's attribute bits.
const ATTRIBUTE_COUNT_MASK: u8 = 0x0f;

const FOOTER_LEN: usize = 26;
const FOOTER_SIGNATURE: &[u8] = b"TRUEVISION-XFILE.\0";
const EXTENSION_AREA_LEN: usize = 495;

type Header = [u8; HEADER_LEN];

/// The extension area's statement of what the attribute bits hold.
#[derive(Clone, Copy, PartialEq)]
enum AttributesType {
    Unspecified,
    NoAlpha,
    Alpha,
    PremultipliedAlpha,
}

pub(super) fn decode(mut source: impl Source, limit: ExtentLimit) -> Result<Raster, Error> {
    let header = read_header(&mut source)?;
    let attributes_type = read_attributes_type(&mut source).unwrap_or(AttributesType::Unspecified);
    let mut raster =
        generic::decode(replace_header(&mut source, header)?, ImageFormat::Tga, limit)?;
    let Samples::U8(samples) = &mut raster.samples else { return Ok(raster) };

    // Programs disagree on the polarity of a 16-bit texel's top bit unless it is declared as alpha.
    let attribute_count = header[DESCRIPTOR_OFFSET] & ATTRIBUTE_COUNT_MASK;
    let is_alpha_declared =
        matches!(attributes_type, AttributesType::Alpha | AttributesType::PremultipliedAlpha);
    let layout = (header[IMAGE_TYPE_OFFSET], header[DEPTH_OFFSET], attribute_count);
    if is_alpha_declared && matches!(layout, (2 | 10, 16, 1)) {
        *samples = append_alpha_bit(samples, source, header, limit)?;
        raster.channels = Channels::Rgba;
    }
    if raster.channels.has_alpha() {
        let stride = raster.channels.count();
        let is_padding = attributes_type == AttributesType::Unspecified
            && attribute_count == 0
            && samples.chunks_exact(stride).all(|texel| texel[stride - 1] == 0);
        let texels = samples.chunks_exact_mut(stride);
        if attributes_type == AttributesType::NoAlpha || is_padding {
            texels.for_each(|texel| texel[stride - 1] = u8::MAX);
        } else if attributes_type == AttributesType::PremultipliedAlpha {
            texels.for_each(unpremultiply);
        }
    }
    Ok(raster)
}

/// `source` with a header that the `image` crate accepts.
pub(super) fn normalize<S: Source>(mut source: S) -> Result<impl Source, Error> {
    let header = read_header(&mut source)?;
    replace_header(source, header)
}

/// Reads the header, and corrects an attribute count that contradicts the depth.
fn read_header(source: &mut impl Source) -> Result<Header, Error> {
    let mut header = [0; HEADER_LEN];
    source.read_exact(&mut header)?;
    let declared_count = header[DESCRIPTOR_OFFSET] & ATTRIBUTE_COUNT_MASK;
    let color_depth = match header[IMAGE_TYPE_OFFSET] {
        1 | 9 => header[COLOR_MAP_DEPTH_OFFSET],
        2 | 10 => header[DEPTH_OFFSET],
        _ => return Ok(header),
    };
    let attribute_count = match color_depth {
        32 if declared_count > 0 => 8,
        16 if declared_count > 0 => 1,
        _ => 0,
    };
    Ok(with_attribute_count(header, attribute_count))
}

fn with_attribute_count(mut header: Header, count: u8) -> Header {
    header[DESCRIPTOR_OFFSET] = header[DESCRIPTOR_OFFSET] & !ATTRIBUTE_COUNT_MASK | count;
    header
}

fn replace_header<S: Source>(source: S, header: Header) -> Result<impl Source, Error> {
    Ok(io::BufReader::new(Patched::new(source, vec![(0, header.to_vec())])?))
}

fn read_attributes_type(source: &mut impl Source) -> io::Result<AttributesType> {
    let mut footer = [0; FOOTER_LEN];
    source.seek(SeekFrom::End(-(FOOTER_LEN as i64)))?;
    source.read_exact(&mut footer)?;
    let offset = u32::from_le_bytes(std::array::from_fn(|index| footer[index]));
    if offset == 0 || !footer.ends_with(FOOTER_SIGNATURE) {
        return Ok(AttributesType::Unspecified);
    }
    let mut extension_area = [0; EXTENSION_AREA_LEN];
    source.seek(SeekFrom::Start(offset.into()))?;
    source.read_exact(&mut extension_area)?;
    Ok(match extension_area[EXTENSION_AREA_LEN - 1] {
        0 | 1 => AttributesType::NoAlpha,
        3 => AttributesType::Alpha,
        4 => AttributesType::PremultipliedAlpha,
        _ => AttributesType::Unspecified,
    })
}

/// Returns `rgb` as RGBA. The `image` crate drops the top bit of a 16-bit color texel, so the file
/// is decoded again as gray with alpha, which yields both bytes of each texel.
fn append_alpha_bit(
    rgb: &[u8],
    source: impl Source,
    header: Header,
    limit: ExtentLimit,
) -> Result<Vec<u8>, Error> {
    let mut gray_header = with_attribute_count(header, 8);
    gray_header[IMAGE_TYPE_OFFSET] |= 1;
    let gray = generic::decode(replace_header(source, gray_header)?, ImageFormat::Tga, limit)?;
    let mut rgba = allocate_zeroed(gray.extent, 4)?;
    if let Samples::U8(words) = gray.samples {
        let texels = rgb.as_chunks().0.iter().zip(words.as_chunks().0);
        for (target, (&[r, g, b], &[_, high])) in rgba.as_chunks_mut().0.iter_mut().zip(texels) {
            *target = [r, g, b, (high >> 7) * 255];
        }
    }
    Ok(rgba)
}
