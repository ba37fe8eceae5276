//! Heights from PNG, row by row, and from the image formats that have only 8-bit samples.

use png::BitDepth;

use super::grid::Grid;
use super::options::HeightOptions;
use super::sample_type::{ByteOrder, SampleType};
use crate::Error;
use crate::images::formats::decode_raster;
use crate::images::raster::{Samples, to_channels};
use crate::memory::allocate_zeroed;
use crate::source::Source;

pub(super) fn read_png(source: impl Source, options: &HeightOptions) -> Result<Grid, Error> {
    let (mut reader, extent) = crate::images::png::open(source, options.extent_limit())?;
    let (color_type, depth) = reader.output_color_type();
    let channels = to_channels(color_type.samples() as u8)?;
    let sample_type = if depth == BitDepth::Sixteen { SampleType::U16 } else { SampleType::U8 };
    let mut grid = Grid::new(extent, sample_type, channels, options)?;

    if reader.info().interlaced {
        let mut frame = allocate_zeroed(extent, channels.count() * sample_type.byte_count())?;
        reader.next_frame(&mut frame)?;
        store_frame(&mut grid, &frame, sample_type, ByteOrder::Big)?;
    } else {
        let mut texels = vec![0.0; extent.width as usize * channels.count()];
        for y in 0..extent.height as usize {
            let row = reader.next_row()?.ok_or(Error::Truncated)?;
            sample_type.decode(ByteOrder::Big, row.data(), &mut texels);
            grid.store_texels(0, y, &texels)?;
        }
    }
    // This verifies the checksum of the last rows.
    reader.finish()?;
    Ok(grid)
}

pub(super) fn read_8_bit(source: impl Source, options: &HeightOptions) -> Result<Grid, Error> {
    let raster = decode_raster(source, options.extent_limit())?;
    let (frame, sample_type): (&[u8], _) = match &raster.samples {
        Samples::U8(samples) => (samples, SampleType::U8),
        Samples::U16(samples) => (bytemuck::cast_slice(samples), SampleType::U16),
    };
    let mut grid = Grid::new(raster.extent, sample_type, raster.channels, options)?;
    grid.orientation = raster.orientation;
    store_frame(&mut grid, frame, sample_type, ByteOrder::NATIVE)?;
    Ok(grid)
}

fn store_frame(
    grid: &mut Grid,
    frame: &[u8],
    sample_type: SampleType,
    order: ByteOrder,
) -> Result<(), Error> {
    let row_len = frame.len() / grid.extent.height as usize;
    let mut texels = vec![0.0; row_len / sample_type.byte_count()];
    for (y, row) in frame.chunks_exact(row_len).enumerate() {
        sample_type.decode(order, row, &mut texels);
        grid.store_texels(0, y, &texels)?;
    }
    Ok(())
}
