//! Comparison of maps and mip chains, a strip of rows at a time.

use mipwave_types::Heights;

use super::ErrorStats;
use super::accumulator::ErrorAccumulator;
use crate::grid::SampleGrid;
use crate::layout::to_coarser_level;
use crate::mips::downsample;
use crate::{Error, Extent, Heightmap, MipFilter, MipLevel, Rect, SimdLevel};

impl ErrorStats {
    /// Compares two uncompressed maps.
    ///
    /// # Errors
    /// If the maps differ in size.
    pub fn compare(
        reference: Heights<impl AsRef<[f32]>>,
        actual: Heights<impl AsRef<[f32]>>,
    ) -> Result<Self, Error> {
        let reference = SampleGrid::new(&reference)?;
        let actual = SampleGrid::new(&actual)?;
        check_same_extent(reference.extent, actual.extent)?;
        let mut accumulator = ErrorAccumulator::new(actual.extent.width);
        accumulator.add_rows(SimdLevel::new(), reference, 0, actual);
        Ok(accumulator.finish())
    }

    /// Compares mip 0 of `map` with `source`, decoding only a few rows at a time.
    ///
    /// # Errors
    /// If `map` and `source` differ in size.
    pub fn measure(map: &Heightmap, source: Heights<impl AsRef<[f32]>>) -> Result<Self, Error> {
        Ok(measure_map(map, SampleGrid::new(&source)?, 1)?.remove(0))
    }

    /// Compares each mip of `map`, from mip 0, with its reference: `source`, downsampled with the
    /// map's filter and not compressed.
    ///
    /// # Errors
    /// If `map` and `source` differ in size.
    pub fn measure_mips(
        map: &Heightmap,
        source: Heights<impl AsRef<[f32]>>,
    ) -> Result<Vec<Self>, Error> {
        measure_map(map, SampleGrid::new(&source)?, map.layout.level_count())
    }
}

fn measure_map(
    map: &Heightmap,
    source: SampleGrid<'_>,
    level_count: u8,
) -> Result<Vec<ErrorStats>, Error> {
    check_same_extent(map.extent(), source.extent)?;
    let decode_rect = |level, rect, out: &mut [f32]| map.decode_rect(level, rect, out);
    measure_mip_chain(source, source.extent, map.layout.mip_filter, level_count, decode_rect)
}

/// Compares the first `level_count` mips that `decode_rect` gives with those of `source`.
///
/// The reference mips are filtered from `source` with its edge replicated out to `padded_extent`,
/// as the encoder's are. The padding itself is not compared.
pub(crate) fn measure_mip_chain(
    source: SampleGrid<'_>,
    mut padded_extent: Extent,
    filter: MipFilter,
    level_count: u8,
    decode_rect: impl Fn(MipLevel, Rect, &mut [f32]) -> Result<(), Error>,
) -> Result<Vec<ErrorStats>, Error> {
    let mut stats = Vec::new();
    let mut extent = source.extent;
    let mut mip: Option<Vec<f32>> = None;
    let mut decoded = Vec::new();
    for level in (0..level_count).map(MipLevel) {
        let reference =
            mip.as_ref().map_or(source, |mip| SampleGrid::from_internal(padded_extent, mip));
        let mut accumulator = ErrorAccumulator::new(extent.width);
        for strip in Rect::strips(extent) {
            decoded.resize(strip.extent().area() as usize, 0.0);
            decode_rect(level, strip, &mut decoded)?;
            let actual = SampleGrid::from_internal(strip.extent(), &decoded);
            accumulator.add_rows(SimdLevel::new(), reference, strip.y, actual);
        }
        stats.push(accumulator.finish());
        if level.0 + 1 < level_count {
            extent = to_coarser_level(extent.into()).extent();
            padded_extent = to_coarser_level(padded_extent.into()).extent();
            mip = Some(downsample(filter, reference, padded_extent));
        }
    }
    Ok(stats)
}

fn check_same_extent(first: Extent, second: Extent) -> Result<(), Error> {
    if first == second { Ok(()) } else { Err(Error::SizeMismatch(first, second)) }
}
