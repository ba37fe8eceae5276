//! Heights from OpenEXR, block by block.

use exr::block::lines::LineRef;
use exr::block::reader::ChunksReader;
use exr::meta::attribute::{IntegerBounds, SampleType as ExrSampleType};
use exr::meta::header::Header;
use exr::prelude::Vec2;
use mipwave_types::{Channels, Extent};

use super::exr_channels::{self, Selection};
use super::grid::Grid;
use super::options::HeightOptions;
use super::sample_type::{ByteOrder, SampleType};
use crate::Error;
use crate::memory::{allocate_zeroed, check_available_memory};
use crate::source::Source;

/// The decompressor holds about this many copies of a block.
const BLOCK_COPY_COUNT: u64 = 4;

/// Reads the display window. Where the data window does not cover it, there are holes.
pub(super) fn read(source: impl Source, options: &HeightOptions) -> Result<Grid, Error> {
    let reader = exr::block::read(source, false)?;
    let selection = exr_channels::select(reader.headers(), options.channel.as_deref())?;
    let header = reader.headers()[selection.part].clone();
    let data_extent = to_extent(header.data_window());
    let display_window = header.shared_attributes.display_window;
    let extent = to_extent(display_window);
    options.extent_limit().check(data_extent)?;
    let sample_type = get_sample_type(&header, selection.height);
    let mut grid = Grid::new(extent, sample_type, Channels::Gray, options)?;
    let alpha_count = usize::from(selection.alpha.is_some());
    let mut is_transparent = allocate_zeroed::<bool>(extent, alpha_count)?;
    let block_bytes = header.max_block_byte_size() as u64;
    check_available_memory(extent, block_bytes.saturating_mul(BLOCK_COPY_COUNT))?;
    if !header.data_window().contains(display_window) {
        grid.samples.fill(f32::NAN);
    }

    let is_selected = |part, level| part == selection.part && level == Vec2(0, 0);
    let chunks =
        reader.filter_chunks(false, |_, _, block| is_selected(block.layer, block.level))?;
    let mut decoded_count = 0;
    let mut buffer = Vec::new();
    for block in chunks.sequential_decompressor(true) {
        let block = block?;
        if !is_selected(block.index.layer, block.index.level) {
            continue;
        }
        decoded_count += block.index.pixel_size.area() as u64;
        let Selection { height, ref green_and_blue, alpha, .. } = selection;
        // The heights come first, because the other channels are compared with them.
        for channel in [height].into_iter().chain(green_and_blue.iter().copied()).chain(alpha) {
            for line in
                block.lines(&header.channels).filter(|line| line.location.channel == channel)
            {
                let Some((x, y, values)) = decode_visible_part(line, &header, &mut buffer) else {
                    continue;
                };
                let heights = grid.run_mut(x, y, values.len());
                if channel == height {
                    heights.copy_from_slice(values);
                } else if Some(channel) == alpha {
                    let flags = &mut is_transparent[y * extent.width as usize + x..];
                    flags.iter_mut().zip(values).for_each(|(flag, &alpha)| *flag = alpha == 0.0);
                } else if let Some(offset) = find_color(heights, values) {
                    return Err(Error::NotGrayscale { x: x + offset, y });
                }
            }
        }
    }
    if decoded_count != data_extent.area() {
        let reason = format_args!("its blocks hold {decoded_count} samples of {data_extent}");
        return Err(Error::invalid_data("EXR", reason));
    }
    // Some exporters leave alpha at 0 throughout. Naming the channel reads such a file.
    if options.channel.is_none() || is_transparent.contains(&false) {
        for (sample, _) in grid.samples.iter_mut().zip(is_transparent).filter(|&(_, flag)| flag) {
            *sample = f32::NAN;
        }
    }
    Ok(grid)
}

fn to_extent(window: IntegerBounds) -> Extent {
    let to_dimension = |side| u32::try_from(side).unwrap_or(u32::MAX);
    Extent::new(to_dimension(window.size.width()), to_dimension(window.size.height()))
}

fn get_sample_type(header: &Header, channel: usize) -> SampleType {
    match header.channels.list[channel].sample_type {
        ExrSampleType::U32 => SampleType::U32,
        ExrSampleType::F16 => SampleType::F16,
        ExrSampleType::F32 => SampleType::F32,
    }
}

/// Decodes `line` into `buffer`. Returns the part that is within the display window, after its
/// column and row in that window.
fn decode_visible_part<'a>(
    line: LineRef,
    header: &Header,
    buffer: &'a mut Vec<f32>,
) -> Option<(usize, usize, &'a [f32])> {
    let display = header.shared_attributes.display_window;
    let data = header.data_window();
    let position = line.location.position;
    let left = position.x() as i64 + i64::from(data.position.x()) - i64::from(display.position.x());
    let top = position.y() as i64 + i64::from(data.position.y()) - i64::from(display.position.y());
    let y = usize::try_from(top).ok().filter(|&y| y < display.size.height())?;
    let start = left.max(0);
    let end = (left + line.location.sample_count as i64).min(display.size.width() as i64);
    if start >= end {
        return None;
    }
    buffer.resize(line.location.sample_count, 0.0);
    get_sample_type(header, line.location.channel).decode(ByteOrder::NATIVE, line.value, buffer);
    Some((start as usize, y, &buffer[(start - left) as usize..(end - left) as usize]))
}

/// The first index at which `other` is neither 0 nor close to `red`. Engines export a red texture
/// with zeros in G and B, and renderers leave rounding errors in gray.
fn find_color(red: &[f32], other: &[f32]) -> Option<usize> {
    let differs = |red: f32, other: f32| (red - other).abs() > red.abs() / 512.0 + 1e-6;
    red.iter().zip(other).position(|(&red, &other)| other != 0.0 && differs(red, other))
}
