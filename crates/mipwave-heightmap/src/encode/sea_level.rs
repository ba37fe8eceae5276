//! Selection of a map's sea level, from the options or from the samples.

use std::collections::BTreeMap;

use super::options::SeaLevel;
use crate::grid::SampleGrid;
use crate::sea::Sea;
use crate::{Error, Format};

/// Detection reads at least this many rows, or all of a smaller map, and at least every 16th row.
const MIN_SCANNED_ROWS: u32 = 32;
/// The largest ratio of the map's area to the flat area of its sea.
const MAX_MAP_TO_SEA_RATIO: u64 = 1000;
/// A sea level is this many times as frequent as the next height above and below it. That rejects
/// the terraces of quantized heights, which are about as frequent as their neighbors.
const MIN_FREQUENCY_RATIO: usize = 3;
/// The largest ratio of the area below a sea level to the area at it. That rejects plateaus.
const MAX_LOWLAND_TO_SEA_RATIO: usize = 4;

pub(super) fn select_sea(
    source: SampleGrid<'_>,
    option: SeaLevel,
    format: Format,
) -> Result<Sea, Error> {
    // About 8 times the RMS error of a block: wide enough to absorb the error of every sea
    // sample. A wider dead zone adds error to blocks with land both above and below it.
    let band = match format {
        Format::Classic => return Ok(Sea::default()),
        Format::Dense8 => 10,
        Format::Dense4 => 16,
        Format::Dense2 => 24,
    };
    match option {
        SeaLevel::Off => Ok(Sea::default()),
        SeaLevel::At(level) => Sea::new(level, band).ok_or(Error::InvalidSeaLevel(level)),
        SeaLevel::Detect => {
            Ok(detect_sea_level(source).and_then(|level| Sea::new(level, band)).unwrap_or_default())
        }
    }
}

impl SeaLevel {
    /// The sea level that this option selects for `source` in a dense format.
    ///
    /// # Errors
    /// If `source` exceeds the size limit, or the option holds an invalid height.
    pub fn resolve(self, source: crate::Heights<'_>) -> Result<Option<f32>, Error> {
        let sea = select_sea(SampleGrid::new(&source)?, self, Format::default())?;
        Ok(sea.is_present().then_some(sea.level()))
    }
}

/// Tests the level with the most flat area, and then the lowest one.
fn detect_sea_level(source: SampleGrid<'_>) -> Option<f32> {
    let row_step = (source.extent.height / MIN_SCANNED_ROWS).clamp(1, 16);
    let rows = (0..source.extent.height).step_by(row_step as usize);
    let cell_count = rows.len() as u64 * u64::from(source.extent.width / 4);
    let min_count = (cell_count / MAX_MAP_TO_SEA_RATIO).max(2);
    let levels = count_flat_cells(source, rows.clone());
    let levels = levels.filter(|&(_, count)| count >= min_count).collect::<Vec<_>>();
    let largest = levels.iter().max_by_key(|(_, count)| count)?.0;
    let lowest = levels.iter().map(|&(level, _)| level).fold(largest, f32::min);
    let mut candidates = [largest].into_iter().chain((lowest < largest).then_some(lowest));
    let level = candidates.find(|&level| is_plausible_sea(source, rows.clone(), level))?;
    // A constant map needs no sea: its blocks are exact.
    let mut samples = (0..source.extent.height).flat_map(|y| source.raw_row(y));
    samples.any(|&raw| raw != level && !source.is_hole(raw)).then_some(level)
}

/// For each height, the number of 4x2 cells that start in `rows` and have only that height.
fn count_flat_cells(
    source: SampleGrid<'_>,
    rows: impl Iterator<Item = u32>,
) -> impl Iterator<Item = (f32, u64)> {
    let mut counts = BTreeMap::new();
    for y in rows {
        let upper_cells = source.raw_row(y).as_chunks::<4>().0;
        let lower_cells = source.raw_row(y + 1).as_chunks::<4>().0;
        for (upper, lower) in upper_cells.iter().zip(lower_cells) {
            let is_flat = upper[0] == upper[3] && *upper == [upper[0]; 4] && upper == lower;
            if is_flat && !source.is_hole(upper[0]) {
                // Adding 0 merges -0 with 0.
                *counts.entry((upper[0] + 0.0).to_bits()).or_default() += 1;
            }
        }
    }
    counts.into_iter().map(|(bits, count)| (f32::from_bits(bits), count))
}

/// Whether the heights in `rows` are distributed as those of a map with a sea at `level`.
fn is_plausible_sea(source: SampleGrid<'_>, rows: impl Iterator<Item = u32>, level: f32) -> bool {
    // The distance from `level` and the frequency of the nearest height below, at and above it.
    let mut nearest = [(f32::INFINITY, 0); 3];
    let mut lower_count = 0;
    for &height in rows.flat_map(|y| source.raw_row(y)).filter(|&&raw| !source.is_hole(raw)) {
        let (min_distance, count) =
            &mut nearest[usize::from(height >= level) + usize::from(height > level)];
        let distance = (height - level).abs();
        if distance < *min_distance {
            *min_distance = distance;
            *count = 0;
        }
        *count += usize::from(distance == *min_distance);
        lower_count += usize::from(height < level);
    }
    let [below_count, sea_count, above_count] = nearest.map(|(_, count)| count);
    sea_count >= MIN_FREQUENCY_RATIO * below_count.max(above_count)
        && lower_count <= MAX_LOWLAND_TO_SEA_RATIO * sea_count
}
