//! Headerless samples: RAW, R16, R32 and the Shuttle Radar Topography Mission's HGT.

mod extent;
mod layout;

use std::io::SeekFrom;
use std::path::Path;

use mipwave_types::{Channels, Extent};

use self::layout::Layout;
use super::grid::Grid;
use super::options::HeightOptions;
use super::raster::{Georeference, HorizontalUnit};
use super::sample_type::{ByteOrder, SampleType};
use crate::source::Source;
use crate::{Error, extension};

const HGT_NODATA: f32 = -32768.0;
/// The EPSG code of the geographic system that HGT files use.
const WGS_84: u16 = 4326;
const SAMPLES_PER_READ: usize = 1 << 15;

#[derive(Clone, Copy)]
pub(super) struct RawFormat {
    layout: Layout,
    is_hgt: bool,
}

impl RawFormat {
    /// The layout that `options` give, completed by the convention for the extension of `path`.
    /// `None` if neither gives a sample type.
    pub fn select(path: &Path, options: &HeightOptions) -> Option<Self> {
        let extension = extension::to_lowercase(path);
        let conventional_type = match extension.as_str() {
            "r8" => Some(SampleType::U8),
            "r16" | "raw" => Some(SampleType::U16),
            "r32" | "f32" => Some(SampleType::F32),
            "hgt" => Some(SampleType::I16),
            _ => None,
        };
        let is_hgt = extension == "hgt";
        let conventional_order = if is_hgt { ByteOrder::Big } else { ByteOrder::Little };
        let layout = Layout {
            sample_type: options.sample_type.or(conventional_type)?,
            byte_order: options.byte_order.unwrap_or(conventional_order),
        };
        Some(Self { layout, is_hgt })
    }
}

/// An open raw file whose size and layout have been checked.
pub(super) struct RawFile<S> {
    source: S,
    pub extent: Extent,
    format: RawFormat,
    buffer: Vec<u8>,
}

impl<S: Source> RawFile<S> {
    /// Checks `source`, the file of `file_len` bytes that was opened at `path`.
    pub fn open(
        mut source: S,
        file_len: u64,
        path: &Path,
        format: RawFormat,
        options: &HeightOptions,
    ) -> Result<Self, Error> {
        let extent = extent::find_extent(file_len, path, format.layout.sample_type, options.size)?;
        options.extent_limit().check(extent)?;
        if !format.is_hgt {
            layout::verify_layout(&mut source, extent, format.layout, options)?;
        }
        Ok(Self { source, extent, format, buffer: Vec::new() })
    }

    /// A grid of `extent` with what the format declares.
    pub fn create_grid(&self, extent: Extent, options: &HeightOptions) -> Result<Grid, Error> {
        let mut grid = Grid::new(extent, self.format.layout.sample_type, Channels::Gray, options)?;
        grid.nodata = self.format.is_hgt.then_some(HGT_NODATA);
        Ok(grid)
    }

    pub fn read_grid(mut self, options: &HeightOptions) -> Result<Grid, Error> {
        let mut grid = self.create_grid(self.extent, options)?;
        self.read_run([0, 0], &mut grid.samples)?;
        Ok(grid)
    }

    /// Fills `values` with the stored values from column `x` of row `y` on.
    pub fn read_run(&mut self, [x, y]: [u32; 2], values: &mut [f32]) -> Result<(), Error> {
        let Layout { sample_type, byte_order } = self.format.layout;
        let index = u64::from(y) * u64::from(self.extent.width) + u64::from(x);
        self.source.seek(SeekFrom::Start(index * sample_type.byte_count() as u64))?;
        for run in values.chunks_mut(SAMPLES_PER_READ) {
            self.buffer.resize(run.len() * sample_type.byte_count(), 0);
            self.source.read_exact(&mut self.buffer)?;
            sample_type.decode(byte_order, &self.buffer, run);
        }
        Ok(())
    }

    /// The position that an HGT file's name, such as `N44W072`, gives for its southwest sample.
    pub fn find_georeference(&self, path: &Path) -> Option<Georeference> {
        let name = path.file_name()?.to_str().filter(|_| self.format.is_hgt)?.to_ascii_uppercase();
        let parse_degrees = |text: &str, positive: char, negative: char| {
            let degrees = f64::from(text.get(1..)?.parse::<u8>().ok()?);
            let negated = text.starts_with(negative).then_some(-degrees);
            negated.or(text.starts_with(positive).then_some(degrees))
        };
        let georeference = Georeference {
            west: parse_degrees(name.get(3..7)?, 'E', 'W')?,
            north: parse_degrees(name.get(..3)?, 'N', 'S')? + 1.0,
            spacing: [self.extent.width, self.extent.height].map(|len| f64::from(len - 1).recip()),
            unit: HorizontalUnit::Degree,
            crs: Some(WGS_84),
        };
        georeference.is_valid().then_some(georeference)
    }
}
