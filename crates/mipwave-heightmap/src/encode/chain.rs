//! Encoding of a whole map: its parameters, then each level of its mip chain.

use mipwave_types::Heights;

use super::context::LevelContext;
use super::level::encode_level;
use super::options::Options;
use super::sea_level::select_sea;
use super::{classic, scale};
use crate::dense::FixedPointScale;
use crate::grid::SampleGrid;
use crate::mips::{downsample, expand_bounds};
use crate::{Error, ErrorStats, Extent, Format, Heightmap, Layout, Rect};

/// Compresses a map and builds its mips.
///
/// # Errors
/// If a side of `source` exceeds 65536, `options` has an invalid height range or sea level, or the
/// format is classic and `source` has a hole.
pub fn encode(source: Heights<impl AsRef<[f32]>>, options: &Options) -> Result<Heightmap, Error> {
    encode_padded(SampleGrid::new(&source)?, source.extent, options)
}

/// Encodes in the smallest format whose error at mip 0 is at most `max_error` everywhere.
///
/// `options.format` is ignored. Each format is tried at [`Effort::Best`](crate::Effort::Best)
/// before it is rejected.
///
/// # Errors
/// As for [`encode`], and if no format meets `max_error`.
pub fn encode_with_max_error(
    source: Heights<impl AsRef<[f32]>>,
    max_error: f64,
    options: &Options,
) -> Result<Heightmap, Error> {
    let source = source.as_view();
    let measure = |trial: &Options| Ok(ErrorStats::measure(&encode(source, trial)?, source)?.max);
    encode(source, &options.select_format(max_error, measure)?)
}

/// Encodes `source`, with its last column and row replicated out to `extent`.
pub(super) fn encode_padded(
    source: SampleGrid<'_>,
    extent: Extent,
    options: &Options,
) -> Result<Heightmap, Error> {
    let Options { format, effort, simd, .. } = *options;
    let sea = select_sea(source, options.sea_level, format)?;
    let scale = if format == Format::Classic {
        classic::check_no_holes(source, (0, 0))?;
        FixedPointScale::default()
    } else {
        scale::select_scale(source, options.height_range)?
    };
    let filter = options.mip_filter.unwrap_or(format.default_mip_filter());
    let mut map = Heightmap::zeroed(Layout::new(extent, format, filter, scale), sea, simd);
    let mut mip = Vec::new();
    for index in 0..map.layout.levels.len() {
        let level = map.layout.levels[index];
        if index == 1 {
            mip = build_mip_1(&map, source);
        } else if index > 1 {
            let finer = SampleGrid::from_internal(map.layout.levels[index - 1].extent, &mip);
            mip = downsample(filter, finer, level.extent);
        }
        let heights =
            if index == 0 { source } else { SampleGrid::from_internal(level.extent, &mip) };
        let context = LevelContext::new(&map, level, effort);
        encode_level(&context, heights, &mut map.blocks[level.blocks()]);
    }
    Ok(map)
}

/// The heights of mip 1. Mip 0 of `map` must be encoded, as a conservative filter bounds it too.
fn build_mip_1(map: &Heightmap, source: SampleGrid<'_>) -> Vec<f32> {
    let filter = map.layout.mip_filter;
    let extent = map.layout.levels[1].extent;
    let mut mip = downsample(filter, source, extent);
    if filter.is_conservative() {
        map.level_view(&map.layout.levels[0]).for_each_strip(|strip, decoded| {
            let start = Rect::from(extent).index(0, strip.y / 2);
            expand_bounds(
                filter,
                &mut mip[start..],
                SampleGrid::from_internal(strip.extent(), decoded),
            );
        });
    }
    mip
}
