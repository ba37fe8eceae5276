//! Checks an assumed sample type and byte order against a raw file's content.
//!
//! A file is refused only when another layout explains its bytes much better. So terrain in the
//! assumed layout passes however rough it is.

use std::fmt;
use std::io::SeekFrom;

use mipwave_types::{Extent, Heights};

use crate::Error;
use crate::heights::options::HeightOptions;
use crate::heights::sample_type::{ByteOrder, SampleType};
use crate::source::Source;

/// At most this many evenly spaced rows are examined.
const MAX_ROW_COUNT: u32 = 64;
/// With fewer pairs of neighbors than this, noise can look smooth by chance.
const MIN_PAIR_COUNT: usize = 48;
/// How many times smoother an alternative must be.
const MIN_SMOOTHNESS_RATIO: f64 = 2.0;
/// White noise has a relative roughness of 1.41.
const NOISE_ROUGHNESS: f64 = 0.7;
/// The nonzero magnitudes of heights in any unit. A quarter of random `f32` patterns are in it.
const PLAUSIBLE_MAGNITUDES: std::ops::Range<f32> = 1e-12..1e9;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    pub sample_type: SampleType,
    pub byte_order: ByteOrder,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-endian {}", self.byte_order, self.sample_type)
    }
}

/// Compares `assumed` with every layout that `options` leave open.
pub(super) fn verify_layout(
    source: &mut impl Source,
    extent: Extent,
    assumed: Layout,
    options: &HeightOptions,
) -> Result<(), Error> {
    use SampleType::{F32, F64, I8, I16, I32, U8, U16};

    let rows = read_sparse_rows(source, extent, assumed.sample_type)?;
    let baseline = Statistics::measure(&rows, assumed, options.nodata);
    let sample_types: &[_] = match assumed.sample_type {
        sample_type if options.sample_type.is_some() => &[sample_type],
        U8 => &[U8, I8, F32, F64],
        U16 => &[U16, I16, F32, F64],
        _ => &[F32, F64, I32],
    };
    let byte_orders =
        options.byte_order.map_or(vec![ByteOrder::Little, ByteOrder::Big], |order| vec![order]);
    let likely = sample_types
        .iter()
        .flat_map(|&sample_type| {
            byte_orders.iter().map(move |&byte_order| Layout { sample_type, byte_order })
        })
        .filter(|&layout| layout != assumed)
        .map(|layout| Statistics::measure(&rows, layout, options.nodata))
        .filter(|alternative| alternative.is_better_than(&baseline))
        .min_by(|a, b| a.relative_roughness.total_cmp(&b.relative_roughness));
    match likely {
        None => Ok(()),
        Some(Statistics { layout, .. }) => {
            Err(Error::WrongRawLayout { assumed: assumed.to_string(), likely: layout.to_string() })
        }
    }
}

/// Reads rows spread over the file, each cut to the 8-byte boundaries within it so that it can be
/// decoded as any sample type.
fn read_sparse_rows(
    source: &mut impl Source,
    extent: Extent,
    sample_type: SampleType,
) -> Result<Vec<Vec<u8>>, Error> {
    let row_len = u64::from(extent.width) * sample_type.byte_count() as u64;
    let mut rows = Vec::new();
    for y in (0..u64::from(extent.height)).step_by(extent.height.div_ceil(MAX_ROW_COUNT) as usize) {
        let start = (y * row_len).next_multiple_of(8);
        let mut row = vec![0; ((y + 1) * row_len).saturating_sub(start) as usize];
        source.seek(SeekFrom::Start(start))?;
        source.read_exact(&mut row)?;
        rows.push(row);
    }
    Ok(rows)
}

/// What the rows look like when they are decoded in one layout.
struct Statistics {
    layout: Layout,
    pair_count: usize,
    /// The RMS difference between horizontal neighbors.
    roughness: f64,
    /// `roughness` over the samples' standard deviation, which does not depend on their scale.
    relative_roughness: f64,
    /// The share of nonzero samples within [`PLAUSIBLE_MAGNITUDES`].
    plausible_share: f64,
    /// The share of nonzero samples that are subnormal, as small integers are when read as floats.
    subnormal_share: f64,
    minimum: f32,
}

impl Statistics {
    fn measure(rows: &[Vec<u8>], layout: Layout, nodata: Option<f64>) -> Self {
        let Layout { sample_type, byte_order } = layout;
        // The no-data value of 16-bit elevation models is 0x8000, whatever the sign.
        let is_hole = |value: f32| {
            value.is_nan()
                || value.abs() >= Heights::HOLE_MAGNITUDE
                || Some(value.into()) == nodata
                || (sample_type.byte_count() == 2 && value.abs() == 32768.0)
        };
        let mut samples = Vec::new();
        let mut pair_count = 0;
        let mut squared_differences = 0.0;
        for row in rows {
            let mut values = vec![0.0; row.len() / sample_type.byte_count()];
            sample_type.decode(byte_order, row, &mut values);
            for &[a, b] in values.array_windows().filter(|&&[a, b]| !is_hole(a) && !is_hole(b)) {
                pair_count += 1;
                squared_differences += (f64::from(a) - f64::from(b)).powi(2);
            }
            samples.extend(values.into_iter().filter(|&value| !is_hole(value)));
        }

        let average = |term: &dyn Fn(f64) -> f64| {
            samples.iter().map(|&value| term(value.into())).sum::<f64>() / samples.len() as f64
        };
        let mean = average(&|value| value);
        let deviation = average(&|value| (value - mean).powi(2)).sqrt();
        let roughness = (squared_differences / pair_count as f64).sqrt();
        let nonzero = || samples.iter().filter(|&&value| value != 0.0);
        let share = |predicate: fn(&&f32) -> bool| {
            nonzero().filter(predicate).count() as f64 / nonzero().count() as f64
        };
        Self {
            layout,
            pair_count,
            roughness,
            relative_roughness: roughness / deviation,
            plausible_share: share(|value| PLAUSIBLE_MAGNITUDES.contains(&value.abs())),
            subnormal_share: share(|value| value.is_subnormal()),
            minimum: samples.iter().copied().fold(f32::INFINITY, f32::min),
        }
    }

    /// Whether this is much more like terrain than `assumed`. A ratio without samples is NaN, which
    /// fails every comparison.
    fn is_better_than(&self, assumed: &Self) -> bool {
        let is_smoother = MIN_SMOOTHNESS_RATIO * self.roughness < assumed.roughness;
        let is_relatively_smoother =
            MIN_SMOOTHNESS_RATIO * self.relative_roughness < assumed.relative_roughness;
        let is_plausible = self.plausible_share > 0.95;
        match (assumed.layout.sample_type.is_float(), self.layout.sample_type.is_float()) {
            _ if self.pair_count < MIN_PAIR_COUNT => false,
            (true, true) => is_plausible && assumed.plausible_share < 0.8,
            (true, false) => is_plausible && assumed.subnormal_share > 0.5,
            (false, true) => {
                is_plausible
                    && is_relatively_smoother
                    && assumed.relative_roughness > NOISE_ROUGHNESS
            }
            // Only the sign differs. -1 alone is more likely an unsigned no-data value.
            (false, false) if self.layout.byte_order == assumed.layout.byte_order => {
                is_smoother && self.minimum < -1.0
            }
            // Swapping the bytes of multiples of 256 makes them smoother, but not relatively so.
            (false, false) => is_smoother && is_relatively_smoother,
        }
    }
}
