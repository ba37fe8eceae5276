//! PNG, through the `png` crate directly: `image` hides the chunks that declare a color space.

use mipwave_types::Extent;
use png::{BitDepth, Decoder, Reader, Transformations};

use super::raster::{ExtentLimit, Raster, Samples, to_channels};
use crate::Error;
use crate::color::ColorSpace;
use crate::memory::allocate_zeroed;
use crate::orientation::Orientation;
use crate::source::Source;

/// The most memory for a row and the metadata. Editors can leave very large XMP chunks.
const DECODER_MEMORY_BYTES: usize = 512 << 20;

/// Reads the chunks before the image data. Palettes, `tRNS` and depths below 8 will be expanded.
pub(crate) fn open<S: Source>(source: S, limit: ExtentLimit) -> Result<(Reader<S>, Extent), Error> {
    let mut decoder = Decoder::new_with_limits(source, png::Limits { bytes: DECODER_MEMORY_BYTES });
    decoder.set_transformations(Transformations::EXPAND);
    let header = decoder.read_header_info()?;
    let extent = Extent::new(header.width, header.height);
    limit.check(extent)?;
    Ok((decoder.read_info()?, extent))
}

pub(super) fn decode(source: impl Source, limit: ExtentLimit) -> Result<Raster, Error> {
    let (mut reader, extent) = open(source, limit)?;
    let (color_type, depth) = reader.output_color_type();
    let channels = to_channels(color_type.samples() as u8)?;
    let orientation = Orientation::from_exif(reader.info().exif_metadata.as_deref());
    let color_space = ColorSpace::from_png(reader.info());
    let samples = if depth == BitDepth::Sixteen {
        let mut samples = allocate_zeroed::<u16>(extent, channels.count())?;
        reader.next_frame(bytemuck::cast_slice_mut(&mut samples))?;
        samples.iter_mut().for_each(|sample| *sample = u16::from_be(*sample));
        Samples::U16(samples)
    } else {
        let mut samples = allocate_zeroed(extent, channels.count())?;
        reader.next_frame(&mut samples)?;
        Samples::U8(samples)
    };
    Ok(Raster { extent, channels, samples, orientation, color_space })
}
