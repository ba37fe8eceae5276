//! Conversion of the heights in a file with wavelet storage to GPU blocks.

use mipwave_wavelet::{HeightBounds, Metadata, WorldInfo};

use super::context::LevelContext;
use super::level::encode_level;
use super::options::{Effort, SeaLevel};
use super::scale::select_scale;
use super::sea_level::select_sea;
use crate::dense::FixedPointScale;
use crate::grid::{HOLE_MAGNITUDE, SampleGrid};
use crate::sea::Sea;
use crate::{Error, Extent, Format, Heightmap, Layout, Limits, MipFilter, MipLevel, SimdLevel};

/// Encodes a world's decoded heights as blocks, with parameters that follow from its header alone.
///
/// Every machine gets the same blocks, and maps of one size have the same shader constants.
#[derive(Clone, Copy, Debug)]
pub struct Transcoder {
    format: Format,
    scale: FixedPointScale,
    sea: Sea,
}

impl Transcoder {
    /// The transcoder for a world with `metadata`, whose source heights span `bounds`.
    pub fn new(metadata: &Metadata, bounds: HeightBounds) -> Self {
        let format = Format::from_dense_bits(metadata.block_bits.into()).unwrap_or_default();
        let limit = HOLE_MAGNITUDE.next_down();
        let range = if bounds.is_empty() { [0.0; 2] } else { [bounds.min, bounds.max] };
        let range = range.map(|height| height.max(-limit).min(limit));
        // With an explicit range and sea level, neither selection reads the samples.
        let unused = SampleGrid::from_internal(Extent::new(1, 1), &[0.0]);
        let sea_level = metadata.sea_level.map_or(SeaLevel::Off, SeaLevel::At);
        Self {
            format,
            scale: select_scale(unused, Some(range)).expect("the range is ordered and finite"),
            sea: select_sea(unused, sea_level, format).unwrap_or_default(),
        }
    }

    /// The layout of a map of `extent` without mips.
    pub fn layout(&self, extent: Extent) -> Layout {
        Layout::new(extent, self.format, MipFilter::None, self.scale)
    }

    /// A map without mips, whose heights are unspecified until
    /// [`encode_rows`](Self::encode_rows) has covered them. Each side must be from 1 to 65536.
    pub fn create_map(&self, extent: Extent) -> Heightmap {
        Heightmap::zeroed(self.layout(extent), self.sea, SimdLevel::new())
    }

    /// Encodes `heights` as whole rows of `map`, from `first_row`. NaN is a hole.
    ///
    /// # Panics
    /// Unless the rows lie within `map`, and start and end at a multiple of 8 or at its last row.
    pub fn encode_rows(&self, map: &mut Heightmap, first_row: u32, heights: &[f32]) {
        encode_level_rows(map, MipLevel::FULL, first_row, heights);
    }
}

fn encode_level_rows(map: &mut Heightmap, level: MipLevel, first_row: u32, heights: &[f32]) {
    let mut strip = map.layout.levels[level.index()];
    let Extent { width, height } = strip.extent;
    let row_count = (heights.len() / width as usize) as u32;
    let end_row = first_row + row_count;
    assert!(
        heights.len().is_multiple_of(width as usize)
            && first_row.is_multiple_of(8)
            && (end_row == height || end_row < height && end_row.is_multiple_of(8)),
        "rows {first_row}..{end_row} are not aligned within {}",
        strip.extent
    );
    let blocks = strip.block_index(0, first_row / strip.block.height)
        ..strip.block_index(0, end_row.div_ceil(strip.block.height));
    strip.extent.height = row_count;
    let context = LevelContext::new(map, strip, Effort::Fast);
    let source = SampleGrid::from_internal(strip.extent, heights);
    encode_level(&context, source, &mut map.blocks[blocks]);
}

/// Decodes a whole file with wavelet storage to blocks with `point` mips.
pub(crate) fn transcode_file(file: &[u8], limits: &Limits) -> Result<Heightmap, Error> {
    let info = WorldInfo::parse(file, limits)?;
    // Decoding first verifies the file, and fails cleanly if the map does not fit in memory.
    let mut heights = info.decode(file, MipLevel::FULL)?;
    let Transcoder { format, scale, sea } =
        Transcoder::new(info.metadata(), info.source_bounds().total());
    let layout = Layout::new(info.grid().extent(), format, MipFilter::Point, scale);
    let mut map = Heightmap::zeroed(layout, sea, SimdLevel::new());
    for level in (0..map.layout.level_count()).map(MipLevel) {
        if let Some(finer) = level.finer() {
            let finer = SampleGrid::from_internal(map.layout.level_extent(finer)?, &heights);
            heights =
                crate::mips::downsample(MipFilter::Point, finer, map.layout.level_extent(level)?);
        }
        encode_level_rows(&mut map, level, 0, &heights);
    }
    Ok(map)
}
