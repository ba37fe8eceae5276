//! The area (box) filter: each output texel is the mean of the source area that it covers.

use mipwave_types::Extent;

/// Four channels in a space where averaging is valid.
pub type FloatTexel = [f32; 4];

pub struct FloatImage {
    pub extent: Extent,
    pub texels: Vec<FloatTexel>,
}

/// A source row or column, and its weight in one output row or column.
#[derive(Clone, Copy)]
struct Tap {
    index: u32,
    weight: f32,
}

/// Filters `source` to `extent`, vertically and then horizontally.
pub fn resample<T: Copy>(
    source_extent: Extent,
    source: &[T],
    extent: Extent,
    to_float: impl Fn(T) -> FloatTexel,
) -> FloatImage {
    let source_width = source_extent.width as usize;
    let (column_taps, taps_per_column) = compute_taps(source_extent.width, extent.width);
    let (row_taps, taps_per_row) = compute_taps(source_extent.height, extent.height);
    let mut texels = Vec::with_capacity(extent.area() as usize);
    let mut sums = vec![[0.0; 4]; source_width];
    for taps in row_taps.chunks_exact(taps_per_row) {
        sums.fill([0.0; 4]);
        for tap in taps.iter().filter(|tap| tap.weight > 0.0) {
            let row = &source[tap.index as usize * source_width..][..source_width];
            for (sum, &texel) in sums.iter_mut().zip(row) {
                *sum = add_scaled(*sum, to_float(texel), tap.weight);
            }
        }
        match taps_per_column {
            // Halving an even width is the usual case, so its loop is unrolled.
            2 => filter_row(&sums, &column_taps, 2, &mut texels),
            _ => filter_row(&sums, &column_taps, taps_per_column, &mut texels),
        }
    }
    FloatImage { extent, texels }
}

/// Appends a texel to `output` for each `tap_count` of `taps`.
#[inline(always)]
fn filter_row(row: &[FloatTexel], taps: &[Tap], tap_count: usize, output: &mut Vec<FloatTexel>) {
    let start = output.len();
    output.resize(start + taps.len() / tap_count, [0.0; 4]);
    for (sum, taps) in output[start..].iter_mut().zip(taps.chunks_exact(tap_count)) {
        let add_tap = |sum, tap: &Tap| add_scaled(sum, row[tap.index as usize], tap.weight);
        *sum = taps.iter().fold([0.0; 4], add_tap);
    }
}

#[inline]
pub fn add_scaled(sum: FloatTexel, texel: FloatTexel, weight: f32) -> FloatTexel {
    std::array::from_fn(|channel| sum[channel] + texel[channel] * weight)
}

/// The taps of each of `output_len` outputs, and how many each has. Unused taps have weight 0.
fn compute_taps(source_len: u32, output_len: u32) -> (Vec<Tap>, usize) {
    // On a line of `source_len * output_len` units, every boundary is an integer.
    let output_span = u64::from(source_len);
    let source_span = u64::from(output_len);
    let spans = (0..source_span).map(|output| output * output_span..(output + 1) * output_span);
    let tap_counts =
        spans.clone().map(|span| span.end.div_ceil(source_span) - span.start / source_span);
    let tap_count = tap_counts.max().unwrap_or(1) as usize;
    let taps = spans.flat_map(|span| {
        (span.start / source_span..).take(tap_count).map(move |index| {
            let start = span.start.max(index * source_span);
            let end = span.end.min((index + 1) * source_span);
            let weight = end.saturating_sub(start) as f32 / output_span as f32;
            Tap { index: (index as u32).min(source_len - 1), weight }
        })
    });
    (taps.collect(), tap_count)
}
