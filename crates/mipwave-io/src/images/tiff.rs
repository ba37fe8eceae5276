//! TIFF's color models, converted to gray or RGB with straight alpha.

use tiff::tags::{CompressionMethod, PhotometricInterpretation as Photometric, SampleFormat, Tag};

use super::raster::{ExtentLimit, Raster, Samples, to_channels};
use crate::Error;
use crate::color::ColorSpace;
use crate::memory::allocate_zeroed;
use crate::sample::{Sample, unpremultiply};
use crate::source::Source;
use crate::tiff_file::TiffFile;

pub(super) fn decode(source: impl Source, limit: ExtentLimit) -> Result<Raster, Error> {
    let mut file = TiffFile::open(source)?;
    let extent = file.extent;
    limit.check(extent)?;
    let model = ColorModel::detect(&mut file)?;
    let has_alpha = file.find_alpha().is_some();
    let channels = to_channels((model.channel_count() + usize::from(has_alpha)) as u8)?;
    let orientation = file.orientation();
    let color_space = ColorSpace::from_icc(file.get_bytes(Tag::IccProfile));
    let samples = if file.bits_per_sample == 16 {
        Samples::U16(read_samples(file, &model)?)
    } else {
        Samples::U8(read_samples(file, &model)?)
    };
    Ok(Raster { extent, channels, samples, orientation, color_space })
}

fn read_samples<T: Sample>(
    mut file: TiffFile<impl Source>,
    model: &ColorModel,
) -> Result<Vec<T>, Error> {
    let TiffFile { extent, band_count, .. } = file;
    let alpha = file.find_alpha();
    let color_count = model.channel_count();
    let channel_count = color_count + usize::from(alpha.is_some());
    let needs_no_conversion = matches!(model, ColorModel::Rgb)
        && band_count == channel_count
        && alpha.is_none_or(|alpha| !alpha.is_premultiplied);

    let mut samples = allocate_zeroed::<T>(extent, channel_count)?;
    let mut stored = Vec::new();
    file.for_each_run(|run| {
        let Some(bytes) = run.bytes else { return Ok(()) };
        let start = (run.y * extent.width as usize + run.x) * channel_count;
        let target = &mut samples[start..][..run.len * channel_count];
        if needs_no_conversion {
            bytemuck::cast_slice_mut(target).copy_from_slice(bytes);
            return Ok(());
        }
        stored.resize(run.len * band_count, T::zeroed());
        bytemuck::cast_slice_mut(&mut stored).copy_from_slice(bytes);
        let texels = target.chunks_exact_mut(channel_count);
        for (texel, bands) in texels.zip(stored.chunks_exact(band_count)) {
            model.convert(bands, &mut texel[..color_count]);
            if let Some(alpha) = alpha {
                texel[color_count] = bands[alpha.band];
                if alpha.is_premultiplied {
                    unpremultiply(texel);
                }
            }
        }
        Ok(())
    })?;
    Ok(samples)
}

enum ColorModel {
    /// `scale` takes the greatest stored value to the greatest sample value.
    Gray {
        scale: u32,
        is_inverted: bool,
    },
    /// All the red entries, then the green, then the blue.
    Palette(Vec<u16>),
    Rgb,
    /// JFIF's: BT.601 coefficients at full range, already upsampled by the JPEG decoder.
    YCbCr,
    Cmyk,
}

impl ColorModel {
    fn detect(file: &mut TiffFile<impl Source>) -> Result<Self, Error> {
        let bits = file.bits_per_sample;
        if file.sample_format == SampleFormat::IEEEFP {
            return Err(Error::Hdr);
        }
        let palette = file.get_shorts(Tag::ColorMap);
        let scale = if bits < 8 { 255 / ((1 << bits) - 1) } else { 1 };
        let is_jpeg = file.compression == CompressionMethod::ModernJPEG;
        let model = match (file.photometric, file.band_count) {
            _ if file.sample_format != SampleFormat::Uint || bits > 16 => None,
            (Photometric::BlackIsZero, _) => Some(Self::Gray { scale, is_inverted: false }),
            (Photometric::WhiteIsZero, _) => Some(Self::Gray { scale, is_inverted: true }),
            (Photometric::RGBPalette, _) if bits <= 8 && palette.len() == 3 << bits => {
                Some(Self::Palette(palette))
            }
            (Photometric::RGB, 3..) => Some(Self::Rgb),
            (Photometric::YCbCr, 3) if is_jpeg && bits == 8 => Some(Self::YCbCr),
            (Photometric::CMYK, 4..) => Some(Self::Cmyk),
            _ => None,
        };
        model.ok_or_else(|| file.unsupported_layout("unsigned 8-bit or 16-bit RGB or gray"))
    }

    /// The number of color channels after conversion.
    fn channel_count(&self) -> usize {
        if matches!(self, Self::Gray { .. }) { 1 } else { 3 }
    }

    fn convert<T: Sample>(&self, bands: &[T], color: &mut [T]) {
        let band = |index: usize| -> u32 { bands[index].into() };
        for (channel, value) in color.iter_mut().enumerate() {
            *value = T::saturate(match *self {
                Self::Gray { scale, is_inverted: false } => band(0) * scale,
                Self::Gray { scale, is_inverted: true } => T::MAX - band(0) * scale,
                Self::Palette(ref palette) => {
                    (palette[palette.len() / 3 * channel + band(0) as usize] >> 8).into()
                }
                Self::Rgb => band(channel),
                Self::YCbCr => {
                    const CHROMA_WEIGHTS: [[f32; 2]; 3] =
                        [[0.0, 1.402], [-0.344_136, -0.714_136], [1.772, 0.0]];
                    let [cb_weight, cr_weight] = CHROMA_WEIGHTS[channel];
                    let [cb, cr] = [1, 2].map(|index| band(index) as f32 - 128.0);
                    (band(0) as f32 + cb_weight * cb + cr_weight * cr + 0.5) as u32
                }
                Self::Cmyk => ((T::MAX - band(channel)) * (T::MAX - band(3)) + T::MAX / 2) / T::MAX,
            });
        }
    }
}
