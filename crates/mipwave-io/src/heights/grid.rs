//! The values of a height file as stored, and their conversion to meters and holes.

use mipwave_types::{Channels, Extent, Heights};

use super::options::{HeightOptions, RgbEncoding};
use super::sample_type::SampleType;
use crate::Error;
use crate::memory::allocate_zeroed;
use crate::orientation::Orientation;

/// Olympus Mons is 22 km high. Either RGB encoding, read as the other, gives over 31 km.
const MAX_PLAUSIBLE_METERS: f32 = 25_000.0;

/// Meters are `offset + scale * stored`.
#[derive(Clone, Copy)]
pub(super) struct LinearScale {
    pub scale: f64,
    pub offset: f64,
}

/// Converts stored values to meters and holes.
#[derive(Clone, Copy)]
pub(super) struct Conversion {
    /// The declared and the specified no-data value, or NaN.
    nodata: [f32; 2],
    /// The stored value that becomes `offset`, and the scale.
    scale: Option<(f64, LinearScale)>,
}

impl Conversion {
    pub fn apply(&self, samples: &mut [f32]) {
        // Holes are marked first, before a scale can disguise them.
        for sample in &mut *samples {
            let is_nodata = *sample == self.nodata[0] || *sample == self.nodata[1];
            *sample = if is_nodata { f32::NAN } else { fill_value_to_nan(*sample) };
        }
        if let Some((base, LinearScale { scale, offset })) = self.scale {
            for sample in samples {
                *sample = fill_value_to_nan((offset + (f64::from(*sample) - base) * scale) as f32);
            }
        }
    }
}

pub(super) struct Grid {
    pub extent: Extent,
    pub samples: Vec<f32>,
    /// The stored value that the file declares for holes.
    pub nodata: Option<f32>,
    /// The conversion to meters that the file declares.
    pub scale: Option<LinearScale>,
    pub orientation: Orientation,
    /// The stored values that the two ends of a range stand for.
    pub full_scale: [f64; 2],
    sample_type: SampleType,
    channels: Channels,
    rgb_encoding: Option<RgbEncoding>,
}

impl Grid {
    /// Checks a file's header against `options`, and only then allocates its samples.
    pub fn new(
        extent: Extent,
        sample_type: SampleType,
        channels: Channels,
        options: &HeightOptions,
    ) -> Result<Self, Error> {
        options.extent_limit().check(extent)?;
        let is_rgb8 = sample_type == SampleType::U8 && channels.has_color();
        if let Some(encoding) = options.rgb_encoding
            && (!is_rgb8 || options.range.is_some())
        {
            return Err(Error::NotRgbEncoded { encoding: encoding.into() });
        }
        Ok(Self {
            extent,
            samples: allocate_zeroed(extent, 1)?,
            nodata: None,
            scale: None,
            orientation: Orientation::default(),
            full_scale: sample_type.full_scale(),
            sample_type,
            channels,
            rgb_encoding: options.rgb_encoding,
        })
    }

    pub fn is_unscaled_float(&self) -> bool {
        self.sample_type.is_float() && self.scale.is_none()
    }

    /// `len` samples of row `y`, from column `x`. Rows wrap, so a grid of one row can be a buffer.
    pub fn run_mut(&mut self, x: usize, y: usize, len: usize) -> &mut [f32] {
        let y = y % self.extent.height as usize;
        &mut self.samples[y * self.extent.width as usize + x..][..len]
    }

    /// Stores a run of interleaved texels, which must be gray or RGB-encoded. Alpha 0 is a hole.
    pub fn store_texels(&mut self, x: usize, y: usize, texels: &[f32]) -> Result<(), Error> {
        let channel_count = self.channels.count();
        let rgb_encoding = self.rgb_encoding;
        let run = self.run_mut(x, y, texels.len() / channel_count);
        if channel_count == 1 {
            run.copy_from_slice(texels);
            return Ok(());
        }
        for ((x, sample), texel) in (x..).zip(run).zip(texels.chunks_exact(channel_count)) {
            *sample = match (texel, rgb_encoding) {
                ([_, 0.0] | [_, _, _, 0.0], _) => f32::NAN,
                (&[r, g, b, ..], Some(encoding)) => encoding.decode([r, g, b]),
                (&[r, g, b, ..], None) if !r.is_nan() && (r != g || r != b) => {
                    return Err(Error::NotGrayscale { x, y });
                }
                _ => texel[0],
            };
        }
        Ok(())
    }

    /// The conversion that the file's declarations and `options` together give.
    pub fn conversion(&self, options: &HeightOptions) -> Conversion {
        let [least, greatest] = self.full_scale;
        let from_range = options.range.map(|range| {
            let scale = (range.high - range.low) / (greatest - least);
            (least, LinearScale { scale, offset: range.low })
        });
        let declared = self.scale.filter(|_| self.rgb_encoding.is_none()).map(|scale| (0.0, scale));
        let nodata = [self.nodata, options.nodata.map(|value| value as f32)];
        Conversion {
            nodata: nodata.map(|value| value.unwrap_or(f32::NAN)),
            scale: from_range.or(declared),
        }
    }

    pub fn into_heights(mut self, options: &HeightOptions) -> Result<Heights, Error> {
        self.conversion(options).apply(&mut self.samples);
        if let Some(encoding) = self.rgb_encoding {
            self.check_plausible(encoding)?;
        }
        if self.samples.iter().all(|sample| sample.is_nan()) {
            return Err(Error::AllHoles);
        }
        let extent = self.orientation.apply(self.extent, &mut self.samples)?;
        options.check_extent(extent)?;
        Ok(Heights::new(extent, self.samples)?)
    }

    fn check_plausible(&self, encoding: RgbEncoding) -> Result<(), Error> {
        let width = self.extent.width as usize;
        match self.samples.iter().position(|height| height.abs() > MAX_PLAUSIBLE_METERS) {
            None => Ok(()),
            Some(index) => Err(Error::ImplausibleHeight {
                encoding: encoding.into(),
                x: index % width,
                y: index / width,
                height: self.samples[index],
            }),
        }
    }
}

/// Infinity, `FLT_MAX` however it was rounded, and netCDF's 9.97e36 all become NaN.
fn fill_value_to_nan(value: f32) -> f32 {
    if value.abs() < Heights::HOLE_MAGNITUDE { value } else { f32::NAN }
}
