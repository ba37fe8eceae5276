//! The mip filters. A reference mip is filtered from the source, never from a lossy mip.

use crate::grid::SampleGrid;
use crate::{Extent, MipFilter};

/// Filters each 2x2 of `finer` into one sample of a mip of size `extent`, replicating the edge.
///
/// All filters but `Point` ignore holes, unless all four samples are holes.
pub(crate) fn downsample(filter: MipFilter, finer: SampleGrid<'_>, extent: Extent) -> Vec<f32> {
    match filter {
        MipFilter::None | MipFilter::Point => downsample_with(finer, extent, |[first, ..]| first),
        MipFilter::Max => downsample_with(finer, extent, |[a, b, c, d]| a.max(b).max(c.max(d))),
        MipFilter::Min => downsample_with(finer, extent, |[a, b, c, d]| a.min(b).min(c.min(d))),
        MipFilter::Mean => downsample_with(finer, extent, |quad| {
            let heights = quad.into_iter().filter(|height| !height.is_nan());
            (heights.clone().map(f64::from).sum::<f64>() / heights.count() as f64) as f32
        }),
    }
}

/// Expands the first rows of `mip`, a `Max` or `Min` mip, so that they also bound `finer`.
#[cfg(feature = "encoder")]
pub(crate) fn expand_bounds(filter: MipFilter, mip: &mut [f32], finer: SampleGrid<'_>) {
    let extent = crate::layout::to_coarser_level(finer.extent.into()).extent();
    for (bound, other) in mip.iter_mut().zip(downsample(filter, finer, extent)) {
        *bound = if filter == MipFilter::Max { bound.max(other) } else { bound.min(other) };
    }
}

fn downsample_with(
    finer: SampleGrid<'_>,
    extent: Extent,
    filter: impl Fn([f32; 4]) -> f32,
) -> Vec<f32> {
    let filter_raw = |quad: [f32; 4]| filter(quad.map(|raw| finer.normalize_hole(raw)));
    let mut mip = Vec::with_capacity(extent.area() as usize);
    for y in 0..extent.height {
        let top = finer.raw_row(2 * y);
        let bottom = finer.raw_row(2 * y + 1);
        let quads = top.as_chunks().0.iter().zip(bottom.as_chunks().0);
        mip.extend(quads.map(|(&[a, b], &[c, d])| filter_raw([a, b, c, d])));
        let last = top.len() - 1;
        let edge = filter_raw([top[last], top[last], bottom[last], bottom[last]]);
        mip.resize((y as usize + 1) * extent.width as usize, edge);
    }
    mip
}
